package cpu

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"

	"golang.org/x/sys/unix"

	"tensormorph/internal/tensor"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestNothingOutsideTheBlockIsTouched(t *testing.T) {
	const room = 1 << 20
	page := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, page+room+page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	must(t, err)
	defer func() { must(t, unix.Munmap(memory)) }()
	fenced := memory[page:][:room]

	forEachDType(t, func(t *testing.T, dtype tensor.DType, random *rand.Rand) {
		for _, cols := range []int{1, 3, 31, 32, 33, 64, 127, 128, 129, 160, 576, 2048, 2049, 4544} {
			block := newBlock(dtype, shape{rows: 1 + random.IntN(9), cols: cols, gap: random.IntN(5)}, weights(random))
			data := block.Data
			for _, start := range []int{0, room - len(data)} {
				block.Data = fenced[start:][:len(data)]
				must(t, unix.Mprotect(fenced, unix.PROT_READ|unix.PROT_WRITE))
				copy(block.Data, data)
				must(t, unix.Mprotect(fenced, unix.PROT_READ))
				check(t, "fenced weights", block)
				for _, otherType := range dtypes {
					other := newBlock(otherType, shape{rows: block.Rows, cols: cols}, weights(random))
					checkPair(t, "a fenced A", block, other)
					checkPair(t, "a fenced B", other, block)
				}
			}
		}
	})
}

// panicOf returns what work panics with while memory faults are panics, or nil.
func panicOf(work func()) (recovered any) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { recovered = recover() }()
	work()
	return nil
}

func TestFileCutShortUnderItsMappingIsRecoverable(t *testing.T) {
	forEachDType(t, func(t *testing.T, dtype tensor.DType, random *rand.Rand) {
		// The first width is read in place, and the second is copied first.
		for _, cols := range []int{256, 125} {
			whole := newBlock(dtype, shape{rows: 600, cols: cols}, weights(random))
			path := filepath.Join(t.TempDir(), "weights")
			must(t, os.WriteFile(path, whole.Data, 0o600))
			file, err := os.Open(path)
			must(t, err)
			cut := whole
			cut.Data, err = unix.Mmap(int(file.Fd()), 0, len(whole.Data), unix.PROT_READ, unix.MAP_SHARED)
			must(t, err)
			must(t, file.Close())
			must(t, os.Truncate(path, int64(len(whole.Data)/3)))

			for _, backend := range backends() {
				recovered := panicOf(func() { summarise(backend, cut) })
				if _, isFault := recovered.(interface{ Addr() uintptr }); !isFault {
					t.Errorf("%s ended in %v, want a memory fault", backend.Name(), recovered)
				}
			}
			check(t, "the call after a fault", whole)
			must(t, unix.Munmap(cut.Data))
		}
	})
}
