package cpu

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"testing"

	"tensormorph/internal/compute"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

var dtypes = []tensor.DType{tensor.BF16, tensor.F16, tensor.F32, tensor.F64}

// testedTypes leaves out F64, which has no assembly, from the short run that an emulator gets.
func testedTypes() []tensor.DType {
	if testing.Short() {
		return dtypes[:3]
	}
	return dtypes
}

// stride thins the cases of an exhaustive test in a short run. An odd one leaves cases in every lane.
func stride(short int) int {
	if testing.Short() {
		return short
	}
	return 1
}

func forEachDType(t *testing.T, test func(t *testing.T, dtype tensor.DType, random *rand.Rand)) {
	for index, dtype := range testedTypes() {
		t.Run(string(dtype), func(t *testing.T) { test(t, dtype, rand.New(rand.NewPCG(1, uint64(index)))) })
	}
}

// store writes a value of the type that is close to value.
func store(dtype tensor.DType, dst []byte, value float64) {
	switch dtype {
	case tensor.BF16:
		binary.LittleEndian.PutUint16(dst, uint16(math.Float32bits(float32(value))>>16))
	case tensor.F16:
		binary.LittleEndian.PutUint16(dst, halfBits(value))
	case tensor.F32:
		binary.LittleEndian.PutUint32(dst, math.Float32bits(float32(value)))
	default:
		binary.LittleEndian.PutUint64(dst, math.Float64bits(value))
	}
}

func halfBits(value float64) uint16 {
	sign := uint16(math.Float64bits(value)>>48) & 0x8000
	magnitude := math.Abs(value)
	switch {
	case math.IsNaN(value):
		return sign | 0x7E00
	case magnitude >= 0x1p16:
		return sign | 0x7C00
	case magnitude < 0x1p-14:
		return sign | uint16(magnitude*0x1p24)
	}
	return sign | uint16(math.Float64bits(magnitude*0x1p-1008)>>42)
}

// shape places a matrix in memory: gap bytes lie between its rows, and lead bytes before it.
type shape struct{ rows, cols, gap, lead int }

// newBlock fills the bytes between rows with NaN, which shows if a kernel reads them.
func newBlock(dtype tensor.DType, s shape, value func(row, col int) float64) compute.Block {
	size := dtype.Bits() / 8
	pitch := s.cols*size + s.gap
	data := slices.Repeat([]byte{0xFF}, s.lead+max(s.rows*pitch-s.gap, 0))[s.lead:]
	for row := range s.rows {
		for col := range s.cols {
			store(dtype, data[row*pitch+col*size:], value(row, col))
		}
	}
	return compute.Block{DType: dtype, Data: slices.Clip(data), Rows: s.rows, Cols: s.cols, Pitch: pitch}
}

func weights(random *rand.Rand) func(row, col int) float64 {
	return func(int, int) float64 { return 0.02 * random.NormFloat64() }
}

// sparse replaces a share of the weights with zeros of either sign.
func sparse(random *rand.Rand, zeros float64) func(row, col int) float64 {
	return func(row, col int) float64 {
		value := weights(random)(row, col)
		if random.Float64() < zeros {
			return math.Copysign(0, value)
		}
		return value
	}
}

func newStats(block compute.Block) compute.BlockStats {
	return compute.BlockStats{
		Tiles:      make([]stats.Summary, tilesIn(block.Rows)*tilesIn(block.Cols)),
		RowSquares: make([]float64, block.Rows),
		ColSquares: make([]float64, block.Cols),
	}
}

// summarise hands the backend a result full of rubbish, which it has to overwrite.
func summarise(backend compute.Backend, block compute.Block) compute.BlockStats {
	out := newStats(block)
	for index := range out.Tiles {
		out.Tiles[index].Add(math.NaN())
		out.Tiles[index].Add(7)
	}
	for _, squares := range [][]float64{out.RowSquares, out.ColSquares} {
		for index := range squares {
			squares[index] = 7
		}
	}
	backend.Summarise(block, out)
	return out
}

// byDefinition adds the values one at a time.
func byDefinition(block compute.Block) compute.BlockStats {
	out := newStats(block)
	values := make([]float64, block.Cols)
	for row := range block.Rows {
		tensor.Decode(block.DType, block.Data[row*block.Pitch:], values)
		for col, value := range values {
			out.Tiles[row/tileSide*tilesIn(block.Cols)+col/tileSide].Add(value)
			if !math.IsNaN(value) && !math.IsInf(value, 0) {
				out.RowSquares[row] += value * value
				out.ColSquares[col] += value * value
			}
		}
	}
	return out
}

func near(got, want, scale float64) bool { return got == want || math.Abs(got-want)/scale <= 1e-5 }

func sameSummary(got, want stats.Summary) bool {
	// Once the magnitudes overflow float64, the signed sum depends on the order of adding.
	overflowed := math.IsInf(want.SumAbs, 1)
	sumsAgree := (overflowed || near(got.Sum, want.Sum, want.SumAbs)) &&
		near(got.SumAbs, want.SumAbs, want.SumAbs) &&
		near(got.SumSquares, want.SumSquares, want.SumSquares) &&
		near(got.SumFourths, want.SumFourths, want.SumFourths)
	signsAgree := math.Signbit(got.Min) == math.Signbit(want.Min) && math.Signbit(got.Max) == math.Signbit(want.Max)
	return sumsAgree && signsAgree && withoutSums(got) == withoutSums(want)
}

func withoutSums(s stats.Summary) stats.Summary {
	s.Sum, s.SumAbs, s.SumSquares, s.SumFourths = 0, 0, 0, 0
	return s
}

func compare(got, want compute.BlockStats) error {
	for index, tile := range want.Tiles {
		if !sameSummary(got.Tiles[index], tile) {
			return fmt.Errorf("tile %d is\n%+v, want\n%+v", index, got.Tiles[index], tile)
		}
	}
	for row, squares := range want.RowSquares {
		if !near(got.RowSquares[row], squares, squares) {
			return fmt.Errorf("row %d has squares %g, want %g", row, got.RowSquares[row], squares)
		}
	}
	for col, squares := range want.ColSquares {
		if !near(got.ColSquares[col], squares, squares) {
			return fmt.Errorf("column %d has squares %g, want %g", col, got.ColSquares[col], squares)
		}
	}
	return nil
}

// check holds every backend to the definition, and the assembly to its twin.
func check(t *testing.T, what string, block compute.Block) {
	t.Helper()
	wants := []compute.BlockStats{byDefinition(block)}
	for _, backend := range backends() {
		got := summarise(backend, block)
		for _, want := range wants {
			if err := compare(got, want); err != nil {
				t.Fatalf("%s on %s, %d×%d, pitch %d: %v", backend.Name(), what, block.Rows, block.Cols, block.Pitch, err)
			}
		}
		wants = append(wants, got)
	}
}

func TestShapes(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	shapes := []shape{
		{rows: 0, cols: 5}, {rows: 5, cols: 0}, {rows: 1, cols: 1}, {rows: 300, cols: 1}, {rows: 257, cols: 3},
		{rows: 128, cols: 128}, {rows: 130, cols: 576}, {rows: 9, cols: 4544, gap: 64}, {rows: 2, cols: 50257, lead: 1},
		{rows: 1, cols: 32768},
	}
	forEachDType(t, func(t *testing.T, dtype tensor.DType, random *rand.Rand) {
		for _, s := range shapes {
			check(t, "weights", newBlock(dtype, s, weights(random)))
		}
		for cols := 1; cols <= 2*tileSide+1; cols += stride(3) {
			s := shape{rows: 1 + random.IntN(5), cols: cols, gap: random.IntN(3) * 7, lead: random.IntN(64)}
			check(t, "weights", newBlock(dtype, s, weights(random)))
		}
	})
}

func TestSameBlockGivesSameBitsOnAnyGoroutine(t *testing.T) {
	forEachDType(t, func(t *testing.T, dtype tensor.DType, random *rand.Rand) {
		block := newBlock(dtype, shape{rows: 130, cols: 150}, weights(random))
		other := newBlock(dtype, shape{rows: 40, cols: 255}, func(int, int) float64 { return 1000 })
		for _, backend := range backends() {
			first := summarise(backend, block)
			var group sync.WaitGroup
			for range 4 {
				group.Go(func() {
					summarise(backend, other)
					if !reflect.DeepEqual(summarise(backend, block), first) {
						t.Errorf("%s gave two results for one block", backend.Name())
					}
				})
			}
			group.Wait()
		}
	})
}

func TestSummariseAllocatesNothing(t *testing.T) {
	forEachDType(t, func(t *testing.T, dtype tensor.DType, random *rand.Rand) {
		block := newBlock(dtype, shape{rows: 4, cols: 300}, weights(random))
		store(dtype, block.Data, math.NaN())
		out := newStats(block)
		for _, backend := range backends() {
			if count := testing.AllocsPerRun(100, func() { backend.Summarise(block, out) }); count != 0 {
				t.Errorf("%s allocates %v times a call", backend.Name(), count)
			}
		}
	})
}
