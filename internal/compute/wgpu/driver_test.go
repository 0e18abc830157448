//go:build !nogpu && (linux || darwin || windows) && (amd64 || arm64)

package wgpu_test

import (
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/device"
	"tensormorph/internal/compute/wgpu"
	"tensormorph/internal/compute/wgpu/wgputest"
	"tensormorph/internal/tensor"
)

// rig is a driver with the kernels of testdata, whose failures end the test.
type rig struct {
	testing.TB
	driver device.Driver
}

func newRig(t testing.TB) rig {
	return rig{t, wgputest.OpenWith(t, wgpu.Options{Kernels: os.DirFS("testdata")})}
}

func (r rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r rig) upload(words []uint32) device.Buffer {
	r.Helper()
	buffer, err := r.driver.Alloc(int64(4 * len(words)))
	r.must(err)
	r.must(r.driver.Write(buffer, 0, bytesOf(words)))
	return buffer
}

func (r rig) expect(buffer device.Buffer, firstWord int, want []uint32) {
	r.Helper()
	got := make([]uint32, len(want))
	r.must(r.driver.Read(buffer, int64(4*firstWord), bytesOf(got)))
	for i := range want {
		if got[i] != want[i] {
			r.Fatalf("word %d is %#x, want %#x", firstWord+i, got[i], want[i])
		}
	}
}

func bytesOf(words []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 4*len(words))
}

func randomWords(seed uint64, count int) []uint32 {
	source, words := rand.NewPCG(seed, 0), make([]uint32, count)
	for i := range words {
		words[i] = uint32(source.Uint64())
	}
	return words
}

func mix(groups int, factor, last uint32, a, b, mixed device.Buffer) device.Launch {
	return device.Launch{
		Kernel: "mix", Groups: groups, Params: [device.ParamWords]uint32{0: factor, 31: last},
		Inputs: []device.Buffer{a, b}, Outputs: []device.Buffer{mixed},
	}
}

// widenedF16 follows IEEE 754's definition, in float64.
func widenedF16(bits uint32) uint32 {
	sign, exponent, fraction := bits>>15<<31, int(bits>>10&31), bits&1023
	switch exponent {
	case 31:
		return sign | 0x7f800000 | fraction<<13
	case 0:
		return sign | math.Float32bits(float32(math.Ldexp(float64(fraction), -24)))
	}
	return sign | math.Float32bits(float32(math.Ldexp(1+float64(fraction)/1024, exponent-15)))
}

func TestEveryHalfWidensExactly(t *testing.T) {
	r := newRig(t)
	const count = 1 << 16
	halves, bf16, f16 := make([]uint32, count/2), make([]uint32, count), make([]uint32, count)
	for bits := range uint32(count) {
		binary.LittleEndian.PutUint16(bytesOf(halves)[2*bits:], uint16(bits))
		bf16[bits], f16[bits] = bits<<16, widenedF16(bits)
	}
	block := r.upload(halves)
	for _, c := range []struct {
		types []tensor.DType
		want  []uint32
	}{{[]tensor.DType{tensor.BF16}, bf16}, {[]tensor.DType{tensor.BF16, tensor.F16}, f16}, {nil, halves}} {
		outputs := []device.Buffer{r.upload(make([]uint32, count)), r.upload(make([]uint32, count))}
		r.must(r.driver.Launch(device.Launch{
			Kernel: "widen", Types: c.types, Groups: len(c.want) / device.Threads, Inputs: []device.Buffer{block}, Outputs: outputs,
		}))
		r.expect(outputs[0], 0, c.want)
		r.expect(outputs[1], 0, c.want)
	}
}

func TestEachGroupOfALargeLaunchRunsOnce(t *testing.T) {
	r := newRig(t)
	const groups, spare = 2*65535 + 7, 100
	input, want := randomWords(1, groups+spare), randomWords(2, groups+spare)
	twice, mixed := r.upload(input), r.upload(want)
	launch := mix(groups, 5, 9, twice, twice, mixed)
	for len(launch.Inputs)+len(launch.Outputs) < device.MostBuffers {
		launch.Outputs = append(launch.Outputs, r.upload([]uint32{0})) // which the kernel does not declare
	}
	r.must(r.driver.Launch(launch))
	for i := range groups {
		want[i] = want[i]*5 + 3*input[i] + 9
	}
	r.expect(mixed, 0, want)
}

func TestWorkIsDoneInTheOrderOfTheCalls(t *testing.T) {
	r := newRig(t)
	const count = 16
	random := rand.New(rand.NewPCG(3, 0))
	var buffers [3]device.Buffer
	var want [3][]uint32
	for i := range buffers {
		want[i] = randomWords(uint64(i), count)
		buffers[i] = r.upload(want[i])
	}
	for step := range 500 {
		order := random.Perm(3)
		a, b, out := order[0], order[1], order[2]
		// The first steps are all launches, more than one batch holds.
		switch action := random.IntN(10); {
		case step < 150 || action < 6:
			factor, last := random.Uint32()|1, random.Uint32()
			r.must(r.driver.Launch(mix(count, factor, last, buffers[a], buffers[b], buffers[out])))
			for i := range count {
				want[out][i] = want[out][i]*factor + want[a][i] + 2*want[b][i] + last
			}
		case action == 6:
			first, words := random.IntN(count-1), randomWords(uint64(step), 2)
			r.must(r.driver.Write(buffers[a], int64(4*first), bytesOf(words)))
			copy(want[a][first:], words)
			clear(words)
		case action == 7:
			r.must(r.driver.Copy(buffers[a], buffers[b], 4*count/2))
			copy(want[a], want[b][:count/2])
		case action == 8:
			r.must(r.driver.Free(buffers[a]))
			buffers[a] = r.upload(want[a])
		default:
			r.expect(buffers[a], 1, want[a][1:])
		}
	}
	for i := range buffers {
		r.expect(buffers[i], 0, want[i])
	}
}

func TestATransferOfSeveralPiecesArrivesWhole(t *testing.T) {
	r := newRig(t)
	words := randomWords(4, wgpu.PieceBytes/4+5)
	buffer, err := r.driver.Alloc(int64(4*len(words) + 12))
	r.must(err)
	r.must(r.driver.Write(buffer, 12, bytesOf(words)))
	r.expect(buffer, 4, words[1:])
}

func TestRefusedCallsLeaveTheDriverUsable(t *testing.T) {
	r := newRig(t)
	buffer, freed := r.upload([]uint32{1, 2}), r.upload([]uint32{3})
	r.must(r.driver.Free(freed))
	_, tooLarge := r.driver.Alloc(r.driver.Info().LargestBuffer + 4)
	_, ragged := r.driver.Alloc(6)
	for name, c := range map[string]struct{ err, kind error }{
		"too large":     {tooLarge, accelerator.ErrFull},
		"no kernel":     {r.driver.Launch(device.Launch{Kernel: "absent", Groups: 1}), accelerator.ErrNoKernel},
		"no such type":  {r.driver.Launch(device.Launch{Kernel: "mix", Types: []tensor.DType{tensor.F64}}), accelerator.ErrNoKernel},
		"ragged size":   {err: ragged},
		"past the end":  {err: r.driver.Read(buffer, 4, make([]byte, 8))},
		"ragged offset": {err: r.driver.Write(buffer, 2, make([]byte, 4))},
		"freed twice":   {err: r.driver.Free(freed)},
		"freed input":   {err: r.driver.Launch(mix(1, 1, 1, freed, freed, buffer))},
		"many buffers":  {err: r.driver.Launch(device.Launch{Kernel: "mix", Inputs: slices.Repeat([]device.Buffer{buffer}, 7)})},
	} {
		if c.err == nil || c.kind != nil && !errors.Is(c.err, c.kind) {
			t.Errorf("%s: got %v", name, c.err)
		}
	}
	r.expect(buffer, 0, []uint32{1, 2})
}

func TestTheLibrarysFailuresAreErrorsThatLast(t *testing.T) {
	for want, provoke := range map[string]func(rig, device.Buffer) error{
		"THREDS": func(r rig, _ device.Buffer) error {
			return r.driver.Launch(device.Launch{Kernel: "misspelt", Groups: 1})
		},
		"conflicting usages": func(r rig, buffer device.Buffer) error {
			return r.driver.Launch(mix(1, 1, 1, buffer, buffer, buffer))
		},
		"lost":   func(r rig, _ device.Buffer) error { return wgpu.Lose(r.driver) },
		"closed": func(r rig, _ device.Buffer) error { return r.driver.Close() },
	} {
		r := newRig(t)
		buffer := r.upload([]uint32{1})
		provoked := provoke(r, buffer)
		for range 2 {
			err := r.driver.Read(buffer, 0, make([]byte, 4))
			if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, accelerator.ErrNoKernel) {
				t.Errorf("got %v and then %v, want %q", provoked, err, want)
			}
		}
		r.must(r.driver.Close())
	}
}

func TestALimitedDriverRefusesLargerBuffers(t *testing.T) {
	r := rig{t, wgputest.OpenLimited(t, 64)}
	if _, err := r.driver.Alloc(68); !errors.Is(err, accelerator.ErrFull) || r.driver.Info().LargestBuffer != 64 {
		t.Errorf("got %v from %+v", err, r.driver.Info())
	}
	r.must(r.driver.Close())
	info := wgputest.Open(t).Info()
	if info.LargestBuffer < 128<<20 || strings.Contains(info.Device, "llvmpipe") && !info.Software {
		t.Errorf("the next driver is %+v", info)
	}
}

func BenchmarkLaunchAndRead(b *testing.B) {
	r := newRig(b)
	input, mixed, word := r.upload([]uint32{1}), r.upload([]uint32{1}), make([]byte, 4)
	for b.Loop() {
		r.must(r.driver.Launch(mix(1, 1, 1, input, input, mixed)))
		r.must(r.driver.Read(mixed, 0, word))
	}
}
