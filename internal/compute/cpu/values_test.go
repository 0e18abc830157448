package cpu

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"tensormorph/internal/compute"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// awkwardValues are made from ordinary weights. Each has a place in the matrix, and a chance between 0 and 1.
var awkwardValues = []struct {
	name  string
	value func(weight float64, row, col int, chance float64) float64
}{
	{"positive", func(w float64, _, _ int, _ float64) float64 { return 1 + math.Abs(w) }},
	{"negative", func(w float64, _, _ int, _ float64) float64 { return -1 - math.Abs(w) }},
	{"positive or −0", func(w float64, _, _ int, _ float64) float64 { return when(w < 0, negativeZero, w) }},
	{"negative or +0", func(w float64, _, _ int, _ float64) float64 { return when(w > 0, 0, w) }},
	{"negative or −0", func(w float64, _, _ int, _ float64) float64 { return when(w > 0, negativeZero, w) }},
	{"constant", func(float64, int, int, float64) float64 { return 0.1 }},
	{"−0", func(float64, int, int, float64) float64 { return negativeZero }},
	{"NaN", func(float64, int, int, float64) float64 { return math.NaN() }},
	{"zeros and NaN", func(_ float64, _, _ int, p float64) float64 { return when(p < 0.01, math.NaN(), 0) }},
	{"causal mask", func(_ float64, row, col int, _ float64) float64 { return when(col > row, math.Inf(-1), 0) }},
	{"rare NaN", func(w float64, _, _ int, p float64) float64 { return when(p < 2e-4, -math.NaN(), w) }},
	{"rare ±Inf", func(w float64, _, _ int, p float64) float64 { return when(p < 2e-4, w*math.Inf(1), w) }},
	{"rare outliers", func(w float64, _, _ int, p float64) float64 { return when(p < 2e-4, w*1e6, w) }},
	{"rare giants", func(w float64, _, _ int, p float64) float64 { return when(p < 2e-4, w*1e38, w) }},
	{"rare subnormals", func(w float64, _, _ int, p float64) float64 { return when(p < 2e-4, w*1e-37, w) }},
	{"least subnormals", func(w float64, _, _ int, p float64) float64 { return when(p < 2e-4, 0x1p-149, w) }},
	{"a tiny row", func(w float64, row, _ int, _ float64) float64 { return when(row == 3, w*1e-25, w) }},
	{"a tiny column", func(w float64, _, col int, _ float64) float64 { return when(col == 131, w*1e-25, w) }},
	{"a small row", func(w float64, row, _ int, _ float64) float64 { return when(row == 3, 0x1.8p-63, w) }},
	{"40 octaves", func(w float64, _, _ int, p float64) float64 { return math.Ldexp(w, 15-int(40*p)) }},
	{"F64 subnormals", func(w float64, _, _ int, p float64) float64 { return math.Ldexp(w, -1010-int(60*p)) }},
	{"least F64 values", func(w float64, _, _ int, _ float64) float64 { return math.Ldexp(w, -1066) }},
	{"F64 giants", func(w float64, _, _ int, _ float64) float64 { return w * 1e300 }},
	// Float32 drops every later value from a sum that starts with one this much larger.
	{"absorbed values", func(_ float64, row, _ int, _ float64) float64 { return when(row == 0, 1, 0x1.fep-25) }},
	{"absorbed squares", func(_ float64, row, _ int, _ float64) float64 { return when(row == 0, 1, 0x1.fep-13) }},
	{"absorbed fourths", func(_ float64, row, _ int, _ float64) float64 { return when(row == 0, 1, 0x1.fep-7) }},
}

var negativeZero = math.Copysign(0, -1)

func when(condition bool, then, otherwise float64) float64 {
	if condition {
		return then
	}
	return otherwise
}

func TestAwkwardValues(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	forEachDType(t, func(t *testing.T, dtype tensor.DType, random *rand.Rand) {
		weight := weights(random)
		for _, awkward := range awkwardValues {
			s := shape{rows: 131, cols: 132 + random.IntN(40), gap: random.IntN(9), lead: random.IntN(64)}
			check(t, awkward.name, newBlock(dtype, s, func(row, col int) float64 {
				return awkward.value(weight(row, col), row, col, random.Float64())
			}))
		}
	})
}

func TestSparseValues(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	forEachDType(t, func(t *testing.T, dtype tensor.DType, random *rand.Rand) {
		for _, zeros := range []float64{0.5, 0.999, 0.9999, 1} {
			check(t, fmt.Sprint(zeros, " zeros"), newBlock(dtype, shape{rows: 130, cols: 270}, sparse(random, zeros)))
		}
	})
}

func TestEveryScale(t *testing.T) {
	forEachDType(t, func(t *testing.T, dtype tensor.DType, random *rand.Rand) {
		for exponent := -155; exponent <= 130; exponent++ {
			check(t, fmt.Sprint("scale 2^", exponent), newBlock(dtype, shape{rows: 3, cols: 70}, func(int, int) float64 {
				return math.Ldexp(random.NormFloat64(), exponent)
			}))
		}
	})
}

// A full tile of one large value is the nearest that the fourth powers come to overflowing float32.
func TestFullTilesOfLargeValues(t *testing.T) {
	for exponent := 26; exponent <= 33; exponent++ {
		value := func(int, int) float64 { return math.Ldexp(1, exponent) }
		check(t, fmt.Sprint("2^", exponent), newBlock(tensor.F32, shape{rows: tileSide, cols: tileSide}, value))
	}
}

func TestOneValueInEveryPlace(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	s := shape{rows: 2, cols: tileSide + 35}
	forEachDType(t, func(t *testing.T, dtype tensor.DType, _ *rand.Rand) {
		for _, odd := range []float64{-3, 3, 0.25, 0, math.NaN()} {
			for place := 0; place < s.rows*s.cols; place += stride(5) {
				check(t, fmt.Sprint(odd, " at ", place), newBlock(dtype, s, func(row, col int) float64 {
					return when(row*s.cols+col == place, odd, 1)
				}))
			}
		}
	})
}

// Zeros are counted only once the assembly has seen one, and this tile has no padding that it could see instead.
func TestALoneZeroIsSeenInEveryVector(t *testing.T) {
	block := newBlock(tensor.BF16, shape{rows: 16, cols: tileSide}, func(int, int) float64 { return 1 })
	for place := 0; place < block.Rows*block.Cols; place += 15 {
		store(block.DType, block.Data[2*place:], 0)
		for _, backend := range backends() {
			if zeros := summarise(backend, block).Tiles[0].Zero; zeros != 1 {
				t.Fatalf("%s counts %d zeros for one at %d", backend.Name(), zeros, place)
			}
		}
		store(block.DType, block.Data[2*place:], 1)
	}
}

func TestEvery16BitPattern(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	var patterns []byte
	for pattern := range 1 << 16 {
		patterns = binary.LittleEndian.AppendUint16(patterns, uint16(pattern))
	}
	for _, dtype := range []tensor.DType{tensor.BF16, tensor.F16} {
		// Alone in its tile, a pattern cannot hide behind the others, nor be sent down the slow path by them.
		for pattern := 0; pattern < 1<<16; pattern += stride(61) {
			alone := compute.Block{DType: dtype, Data: patterns[2*pattern:][:2], Rows: 1, Cols: 1, Pitch: 2}
			check(t, fmt.Sprintf("%s %#04x", dtype, pattern), alone)
		}
		for _, rows := range []int{1, 16, 256} {
			cols := 1 << 16 / rows
			check(t, string(dtype), compute.Block{DType: dtype, Data: patterns, Rows: rows, Cols: cols, Pitch: 2 * cols})
		}
	}
}

// Each tile has a kind and a scale of its own, so that tiles on the fast and the slow path share rows and columns.
func TestRandomPatchworks(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	forEachDType(t, func(t *testing.T, dtype tensor.DType, random *rand.Rand) {
		weight := weights(random)
		for trial := 0; trial < 30; trial += stride(7) {
			cols := 1 + random.IntN(1<<random.IntN(14))
			rows := 1 + random.IntN(min(300, 1<<16/cols))
			kinds, scales := random.Perm(len(awkwardValues)), random.Perm(40)
			s := shape{rows: rows, cols: cols, gap: random.IntN(9), lead: random.IntN(64)}
			check(t, fmt.Sprint("patchwork ", trial), newBlock(dtype, s, func(row, col int) float64 {
				tile := row/tileSide*tilesIn(cols) + col/tileSide
				scaled := math.Ldexp(weight(row, col), 2*scales[tile%len(scales)]-40)
				return awkwardValues[kinds[tile%len(kinds)]].value(scaled, row, col, random.Float64())
			}))
		}
	})
}
