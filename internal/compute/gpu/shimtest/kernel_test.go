//go:build !nogpu

package shimtest

import (
	"encoding/binary"
	"math"
	"testing"

	"tensormorph/internal/compute/device"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// The mistakes of testdata/mistakes.cu.
const (
	noMistake = iota
	noBarrier
	unsetShared
	pastBuffer
	beforeBuffer
	pastShared
	earlyReturn
	loneShuffle
)

// reverses reports whether the kernel got it right.
func reverses(t *testing.T, driver device.Driver, mistake uint32, groups int) (bool, error) {
	out := make([]byte, groups*device.Threads*4)
	buffer := alloc(t, driver, len(out))
	launch := device.Launch{Kernel: "mistakes", Groups: groups, Outputs: []device.Buffer{buffer}}
	launch.Params[0] = mistake
	if err := driver.Launch(launch); err != nil {
		return false, err
	}
	if err := driver.Read(buffer, 0, out); err != nil {
		return false, err
	}
	for i := range groups * device.Threads {
		if binary.LittleEndian.Uint32(out[4*i:]) != uint32(device.Threads-1-i%device.Threads) {
			return false, nil
		}
	}
	return true, nil
}

func TestMissingBarrierAndUnsetMemoryChangeTheResult(t *testing.T) {
	onBoth(t, func(t *testing.T, v vendor) {
		driver := v.open(t, testKernels(t))
		// The right one runs first, and would leave the right values in the group's memory.
		for _, mistake := range []uint32{noMistake, noBarrier, noMistake, unsetShared} {
			right, err := reverses(t, driver, mistake, 3)
			testkit.Check(t, err)
			if right != (mistake == noMistake) {
				t.Errorf("with mistake %d, the result is right: %v", mistake, right)
			}
		}
	})
}

func TestUndefinedBehaviourFailsTheLaunch(t *testing.T) {
	onBoth(t, func(t *testing.T, v vendor) {
		kernels := testKernels(t)
		for _, mistake := range []uint32{pastBuffer, beforeBuffer, pastShared, earlyReturn, loneShuffle} {
			_, err := reverses(t, v.open(t, kernels), mistake, 1)
			wantFailure(t, err, v.illegalAddress)
		}
	})
}

func TestGoStillRecoversFromItsOwnFaults(t *testing.T) {
	_, err := reverses(t, vendor{openLibrary: openCUDA}.open(t, testKernels(t)), noMistake, 1)
	testkit.Check(t, err)
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	var nowhere *int
	t.Log(*nowhere)
}

func TestPreludeLoadsWidensAndReduces(t *testing.T) {
	const rows, cols, paddedCols = 4, 2501, 2504
	// These are exact in every type, and so are their sums.
	values := []float32{1.5, -3, 0.75, 12, -0.375}
	patterns := map[tensor.DType]any{
		tensor.BF16: []uint16{0x3fc0, 0xc040, 0x3f40, 0x4140, 0xbec0},
		tensor.F16:  []uint16{0x3e00, 0xc200, 0x3a00, 0x4a00, 0xb600},
		tensor.F32:  values,
	}
	type record struct {
		Sum                float32
		Largest, Negatives uint32
	}
	choice := func(row, col int) int { return (col*col/7 + row) % (row + 2) }
	onBoth(t, func(t *testing.T, v vendor) {
		driver := v.open(t, testKernels(t))
		for dtype, bits := range patterns {
			encoded, err := binary.Append(nil, binary.LittleEndian, bits)
			testkit.Check(t, err)
			size := dtype.Bits() / 8
			var data []byte
			var want, got [rows - 1]record
			for i := range rows * paddedCols {
				row, col := i/paddedCols, i%paddedCols
				data = append(data, encoded[choice(row, col)*size:][:size]...)
				if value := values[choice(row, col)]; row > 0 && col < cols {
					want[row-1].Sum += value + 1
					want[row-1].Largest = max(want[row-1].Largest, math.Float32bits(max(value, -value)))
					want[row-1].Negatives += math.Float32bits(value) >> 31
				}
			}
			out, pitch := make([]byte, binary.Size(got)), uint32(paddedCols*size/16)
			block, records := alloc(t, driver, len(data)), alloc(t, driver, len(out))
			testkit.Check(t, driver.Write(block, 0, data))
			testkit.Check(t, driver.Launch(device.Launch{
				Kernel: "rows", Types: []tensor.DType{dtype}, Groups: rows - 1, Params: [device.ParamWords]uint32{pitch, pitch, rows - 1, cols},
				Inputs: []device.Buffer{block}, Outputs: []device.Buffer{records},
			}))
			testkit.Check(t, driver.Read(records, 0, out))
			_, err = binary.Decode(out, binary.LittleEndian, &got)
			testkit.Check(t, err)
			if got != want {
				t.Errorf("%s: got %v, want %v", dtype, got, want)
			}
		}
	})
}
