package cpu

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"tensormorph/internal/compute"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func forEachTypePair(t *testing.T, test func(t *testing.T, a, b tensor.DType, random *rand.Rand)) {
	forEachDType(t, func(t *testing.T, a tensor.DType, random *rand.Rand) {
		for _, b := range testedTypes() {
			t.Run(string(b), func(t *testing.T) { test(t, a, b, random) })
		}
	})
}

// newPair fills two blocks, and places the second differently in memory.
func newPair(typeA, typeB tensor.DType, s shape, values func(row, col int) (a, b float64)) (a, b compute.Block) {
	var seconds []float64
	a = newBlock(typeA, s, func(row, col int) float64 {
		first, second := values(row, col)
		seconds = append(seconds, second)
		return first
	})
	s.gap, s.lead = s.lead, s.gap
	return a, newBlock(typeB, s, func(row, col int) float64 { return seconds[row*s.cols+col] })
}

func fineTuned(random *rand.Rand, step float64) func(row, col int) (a, b float64) {
	return func(row, col int) (a, b float64) {
		a = weights(random)(row, col)
		return a, a + step*random.NormFloat64()
	}
}

// checkPair holds every backend to the definition.
func checkPair(t *testing.T, what string, a, b compute.Block) {
	t.Helper()
	want := make([]stats.Pair, tilesIn(a.Rows)*tilesIn(a.Cols))
	rowA, rowB := make([]float64, a.Cols), make([]float64, a.Cols)
	for row := range a.Rows {
		tensor.Decode(a.DType, a.Data[row*a.Pitch:], rowA)
		tensor.Decode(b.DType, b.Data[row*b.Pitch:], rowB)
		for col := range a.Cols {
			want[row/tileSide*tilesIn(a.Cols)+col/tileSide].Add(rowA[col], rowB[col])
		}
	}
	for _, backend := range backends() {
		got := slices.Repeat([]stats.Pair{{Finite: 7, MaxAbsD: 7}}, len(want))
		backend.Compare(a, b, got)
		for index := range want {
			if !testkit.SamePair(got[index], want[index]) {
				t.Fatalf("%s on %s, %d×%d: tile %d is\n%+v, want\n%+v", backend.Name(), what, a.Rows, a.Cols, index, got[index], want[index])
			}
		}
	}
}

func TestComparisonOfEveryShape(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	shapes := []shape{
		{rows: 0, cols: 5}, {rows: 5, cols: 0}, {rows: 1, cols: 1}, {rows: 257, cols: 3}, {rows: 130, cols: 160, lead: 1},
		{rows: 2, cols: 4544, gap: 64}, {rows: 2, cols: 8193, lead: 3},
	}
	forEachTypePair(t, func(t *testing.T, typeA, typeB tensor.DType, random *rand.Rand) {
		all := slices.Clone(shapes)
		for range 20 {
			all = append(all, shape{rows: 1 + random.IntN(5), cols: 1 + random.IntN(300), gap: random.IntN(9), lead: random.IntN(64)})
		}
		for _, s := range all {
			a, b := newPair(typeA, typeB, s, fineTuned(random, 1e-3))
			checkPair(t, "a fine-tune", a, b)
		}
	})
}

func TestComparisonOfAwkwardValues(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	forEachTypePair(t, func(t *testing.T, typeA, typeB tensor.DType, random *rand.Rand) {
		for _, awkward := range awkwardValues {
			a, b := newPair(typeA, typeB, shape{rows: 5, cols: 150}, func(row, col int) (a, b float64) {
				weight := weights(random)(row, col)
				// The chances are squeezed, so that the rare values occur in a small block.
				return weight, awkward.value(weight, row, col, math.Pow(random.Float64(), 2))
			})
			checkPair(t, "weights to "+awkward.name, a, b)
			checkPair(t, awkward.name+" to weights", b, a)
			checkPair(t, awkward.name+" on both sides", b, b)
		}
	})
}

func TestComparisonAtEveryScale(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for exponent := -150; exponent <= 135; exponent += 3 {
		for _, step := range []float64{1e-8, 1e-4, 1} {
			for _, dtype := range dtypes[:3] {
				a, b := newPair(dtype, dtype, shape{rows: 4, cols: 64}, func(row, col int) (a, b float64) {
					a, b = fineTuned(random, step)(row, col)
					return math.Ldexp(a, exponent), math.Ldexp(b, exponent)
				})
				checkPair(t, fmt.Sprint(dtype, " with a step of ", step, " at 2^", exponent), a, b)
			}
		}
	}
}

// Float32 drops every later term from a sum that starts with one so much larger.
func TestComparisonOfFullTilesThatAbsorbTerms(t *testing.T) {
	for _, small := range []float64{0x1.fep-25, 0x1.fep-13, 0x1.fep-7, 0.1} {
		for _, dtype := range []tensor.DType{tensor.BF16, tensor.F32} {
			a, b := newPair(dtype, dtype, shape{rows: tileSide, cols: tileSide}, func(row, _ int) (a, b float64) {
				return when(row == 0, 1, small), when(row == 0, 2, 2*small)
			})
			checkPair(t, fmt.Sprint("ones above ", small), a, b)
		}
	}
}

func TestSumsOfProductsThatAllUnderflow(t *testing.T) {
	const tiny, small = 0x1p-120, 0x1p-40
	for name, pairs := range map[string][3][2]float64{
		"A × B": {{1, 0}, {0, 1}, {tiny, small}},
		"A × d": {{1, 1}, {0, 1}, {tiny, small}},
	} {
		var want stats.Pair
		a, b := newPair(tensor.F32, tensor.F32, shape{rows: 1, cols: 3}, func(_, col int) (a, b float64) {
			want.Add(pairs[col][0], pairs[col][1])
			return pairs[col][0], pairs[col][1]
		})
		for _, backend := range backends() {
			got := make([]stats.Pair, 1)
			if backend.Compare(a, b, got); got[0].SumAB != want.SumAB || got[0].SumAD != want.SumAD {
				t.Errorf("%s on a tiny %s gives\n%+v, want\n%+v", backend.Name(), name, got[0], want)
			}
		}
	}
}

func TestLargestChangeIsExactWhereFloat32Ties(t *testing.T) {
	forEachTypePair(t, func(t *testing.T, typeA, typeB tensor.DType, _ *rand.Rand) {
		const rows, cols = 3, 64
		for place := range rows * cols {
			// The small value has all its digits, and passes through each size at which the last stops fitting.
			small := math.Ldexp(1+0x1p-7+0x1p-10, -place%24)
			a, b := newPair(typeA, typeB, shape{rows: rows, cols: cols}, func(row, col int) (a, b float64) {
				if row*cols+col == place {
					return -small, 1024
				}
				return 1024, 2048
			})
			checkPair(t, fmt.Sprint("a change of 1024 + ", small, " at ", place), a, b)
		}
	})
}

func TestOneOddPairInEveryPlace(t *testing.T) {
	const rows, cols = 2, 64
	forEachDType(t, func(t *testing.T, dtype tensor.DType, random *rand.Rand) {
		for _, odd := range [][2]float64{{0, 0}, {0, negativeZero}, {negativeZero, 0}, {0.01, negativeZero}, {0.01, math.NaN()}} {
			for place := range rows * cols {
				a, b := newPair(dtype, dtype, shape{rows: rows, cols: cols}, func(row, col int) (a, b float64) {
					if row*cols+col == place {
						return odd[0], odd[1]
					}
					return fineTuned(random, 1e-4)(row, col)
				})
				checkPair(t, fmt.Sprint(odd, " at ", place), a, b)
			}
		}
	})
}

func TestCompareAllocatesNothing(t *testing.T) {
	a, b := newPair(tensor.BF16, tensor.F32, shape{rows: 4, cols: 300}, fineTuned(rand.New(rand.NewPCG(1, 2)), 1e-3))
	store(a.DType, a.Data, math.NaN())
	tiles := make([]stats.Pair, tilesIn(a.Cols))
	for _, backend := range backends() {
		if count := testing.AllocsPerRun(100, func() { backend.Compare(a, b, tiles) }); count != 0 {
			t.Errorf("%s allocates %v times a call", backend.Name(), count)
		}
	}
}

// benchmarkComparison counts the bytes of both sides.
func benchmarkComparison(b *testing.B, backend compute.Backend, typeA, typeB tensor.DType, cols int, step float64) {
	bandA, bandB := newPair(typeA, typeB, shape{rows: tileSide, cols: cols}, fineTuned(rand.New(rand.NewPCG(1, 2)), step))
	bands := max(benchmarkBytes/len(bandA.Data), 1)
	repeated := func(band compute.Block) compute.Block {
		band.Rows, band.Data = bands*band.Rows, slices.Repeat(band.Data, bands)
		return band
	}
	blockA, blockB := repeated(bandA), repeated(bandB)
	tiles := make([]stats.Pair, bands*tilesIn(cols))
	b.SetBytes(int64(len(blockA.Data) + len(blockB.Data)))
	for b.Loop() {
		backend.Compare(blockA, blockB, tiles)
	}
}

func BenchmarkComparedTypes(b *testing.B) {
	for _, backend := range backends() {
		for _, types := range [][2]tensor.DType{{tensor.BF16, tensor.BF16}, {tensor.F32, tensor.F32}, {tensor.BF16, tensor.F32}} {
			b.Run(fmt.Sprintf("%s/%s to %s", backend.Name(), types[0], types[1]), func(b *testing.B) {
				benchmarkComparison(b, backend, types[0], types[1], 2048, 2e-4)
			})
		}
	}
}

// A small step changes BF16 values by one place at most, so that many rows tie for the largest change.
func BenchmarkComparedSteps(b *testing.B) {
	for _, cols := range []int{576, 2048, 5632} {
		for _, step := range []float64{0, 2e-5, 2e-4} {
			b.Run(fmt.Sprintf("%d/%g", cols, step), func(b *testing.B) {
				benchmarkComparison(b, New(), tensor.BF16, tensor.BF16, cols, step)
			})
		}
	}
}
