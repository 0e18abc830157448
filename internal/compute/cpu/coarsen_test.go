package cpu

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/compute"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

var narrowTypes = []tensor.DType{tensor.BF16, tensor.F16, tensor.F32}

// newLevel is full of what no figure is, so that one left unwritten shows.
func newLevel(block compute.Block, rowLevel, colLevel int) compute.Level {
	count := rectanglesIn(block.Rows, rowLevel) * rectanglesIn(block.Cols, colLevel)
	return compute.LevelIn(slices.Repeat([]float32{-12345}, compute.LevelWords*count))
}

// coarseningFault holds every backend to stats.Summary, value by value.
func coarseningFault(block compute.Block, rowLevel, colLevel int) error {
	across := rectanglesIn(block.Cols, colLevel)
	wanted := make([]stats.Summary, rectanglesIn(block.Rows, rowLevel)*across)
	values := make([]float64, block.Rows*block.Cols)
	for row := range block.Rows {
		line := values[row*block.Cols:][:block.Cols]
		tensor.Decode(block.DType, block.Data[row*block.Pitch:][:block.Cols*block.DType.Bits()/8], line)
		for col, value := range line {
			wanted[row>>rowLevel*across+col>>colLevel].Add(value)
		}
	}
	near := func(got float32, want, scale float64) bool {
		return math.Abs(float64(got)-want) <= testkit.Tolerance*scale+math.SmallestNonzeroFloat32
	}
	same := func(got float32, want float64) bool {
		return math.Float64bits(float64(got)) == math.Float64bits(want) || got != got && math.IsNaN(want)
	}
	for _, backend := range backends() {
		got := newLevel(block, rowLevel, colLevel)
		backend.Coarsen(block, rowLevel, colLevel, got)
		for at := range wanted {
			want := &wanted[at]
			count := float64(max(want.Finite, 1))
			rms, low, high := math.Sqrt(want.SumSquares/count), positiveZero(min(want.Min, 0)), max(want.Max, 0)
			if rowLevel+colLevel == 0 && want.Finite == 0 {
				low, high = values[at], values[at]
			}
			if int64(got.NonFinite[at]) != want.NaN+want.Inf || !same(got.Min[at], low) || !same(got.Max[at], high) ||
				!near(got.Mean[at], want.Sum/count, want.SumAbs/count) || !near(got.RMS[at], rms, rms) {
				return fmt.Errorf("%s, %s %d × %d at levels %d and %d: rectangle %d is %+v, want %+v",
					backend.Name(), block.DType, block.Rows, block.Cols, rowLevel, colLevel, at, got.Part(at, 1), *want)
			}
		}
	}
	return nil
}

func TestCoarsenAnyShapeAndValues(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	rapid.Check(t, func(t *rapid.T) {
		levels := rapid.IntRange(0, compute.CoarsestLevel)
		rowLevel, colLevel := levels.Draw(t, "rowLevel"), levels.Draw(t, "colLevel")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		s := shape{cols: 1 + random.IntN(40<<random.IntN(7)), gap: random.IntN(9), lead: random.IntN(64)}
		s.rows = 1 + random.IntN(min(140, 1<<14/s.cols))
		awkward, weight := awkwardValues[random.IntN(len(awkwardValues))], weights(random)
		// Only the later columns are awkward, so that both paths meet in a strip.
		plain := random.IntN(s.cols)
		block := newBlock(rapid.SampledFrom(narrowTypes).Draw(t, "dtype"), s, func(row, col int) float64 {
			return when(col < plain, weight(row, col), awkward.value(weight(row, col), row, col, random.Float64()))
		})
		if err := coarseningFault(block, rowLevel, colLevel); err != nil {
			t.Fatal(awkward.name, err)
		}
	})
}

func TestCoarsenAtEveryScale(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, dtype := range narrowTypes {
		for exponent := -155; exponent <= 130; exponent++ {
			block := newBlock(dtype, shape{rows: 2, cols: 64}, func(int, int) float64 {
				return math.Ldexp(random.NormFloat64(), exponent)
			})
			if err := coarseningFault(block, exponent&1, random.IntN(compute.CoarsestLevel+1)); err != nil {
				t.Fatalf("scale 2^%d: %v", exponent, err)
			}
		}
	}
}

// The largest rectangles have the longest sums, and the most zeros to divide one tiny square among.
func TestCoarsenTheLargestRectangles(t *testing.T) {
	cases := map[string]func(row, col int) float64{}
	for _, awkward := range awkwardValues {
		cases[awkward.name] = func(row, col int) float64 { return awkward.value(0.03, row, col, 0.5) }
	}
	for exponent := -72; exponent <= -48; exponent += 4 {
		cases[fmt.Sprint("one of 2^", exponent)] = func(row, col int) float64 { return when(row+col == 0, math.Ldexp(1.1, exponent), 0) }
	}
	for name, value := range cases {
		if err := coarseningFault(newBlock(tensor.F32, shape{rows: 64, cols: 64}, value), 6, 6); err != nil {
			t.Error(name, err)
		}
	}
}

func TestCoarsenFindsOneValueInAnyColumn(t *testing.T) {
	const cols = 96
	for place := range cols {
		for level, odd := range []float64{math.Inf(-1), math.NaN(), -3, 3} {
			block := newBlock(narrowTypes[place%3], shape{rows: 2, cols: cols}, func(row, col int) float64 {
				return when(row == place%2 && col == place, odd, 1)
			})
			if err := coarseningFault(block, level, level); err != nil {
				t.Fatalf("%v in column %d: %v", odd, place, err)
			}
		}
	}
}

// BenchmarkCoarsen times the values of one patch of 256 × 256 rectangles, or its first 8 MiB.
func BenchmarkCoarsen(b *testing.B) {
	for _, dtype := range narrowTypes {
		for _, level := range []int{1, 3, 6} {
			block := newBlock(dtype, shape{rows: 64, cols: 256 << level}, weights(rand.New(rand.NewPCG(1, 2))))
			copies := min(4<<level, compute.StepBytes/len(block.Data))
			block.Rows, block.Data = copies*block.Rows, slices.Repeat(block.Data, copies)
			out := newLevel(block, level, level)
			for _, backend := range backends() {
				b.Run(fmt.Sprintf("%s/%[2]d×%[2]d/%s", dtype, 1<<level, backend.Name()), func(b *testing.B) {
					b.SetBytes(int64(len(block.Data)))
					for b.Loop() {
						backend.Coarsen(block, level, level, out)
					}
				})
			}
		}
	}
}
