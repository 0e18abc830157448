//go:build (amd64 || arm64) && !purego

package cpu

import (
	"math"
	"math/rand/v2"
	"testing"

	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// The slow path gives the same answers, so only this test would notice common tiles falling off the fast one.
func TestWhichTilesStayInAssembly(t *testing.T) {
	backend, ok := New().(*vectorised)
	if !ok {
		t.Skip("this processor lacks AVX2")
	}
	random := rand.New(rand.NewPCG(1, 2))
	weight := weights(random)
	cases := []struct {
		name  string
		value func(row, col int) float64
		stays bool
	}{
		{"weights", weight, true},
		{"half zeros", sparse(random, 0.5), true},
		{"nearly all zeros", sparse(random, 0.9995), true},
		{"zeros", sparse(random, 1), true},
		{"ones", func(int, int) float64 { return 1 }, true},
		{"pruned rows", func(row, col int) float64 { return when(row%2 == 0, 0, weight(row, col)) }, true},
		{"a small row", func(row, col int) float64 { return when(row == 5, 1e-15, weight(row, col)) }, true},
		{"one NaN", func(row, col int) float64 { return when(row+col == 0, math.NaN(), weight(row, col)) }, false},
	}
	work := new(workspace)
	for _, dtype := range []tensor.DType{tensor.BF16, tensor.F16, tensor.F32} {
		for _, c := range cases {
			for _, cols := range []int{tileSide, 100} {
				block := newBlock(dtype, shape{rows: tileSide, cols: cols}, c.value)
				forEachBand(block, newStats(block), func(tile region) {
					work.accumulate(tile, backend.accumulators[dtype])
					if stays := work.panel[0].finish(tile, backend); stays != c.stays {
						t.Errorf("%s, %s, %d wide: stays in assembly = %v", dtype, c.name, cols, stays)
					}
				})
			}
		}
	}
}

func TestWhichPairsStayInAssembly(t *testing.T) {
	backend, ok := New().(*vectorised)
	if !ok {
		t.Skip("this processor lacks AVX2")
	}
	random := rand.New(rand.NewPCG(1, 2))
	work, tiles := new(pairWorkspace), make([]stats.Pair, 2)
	for _, c := range []struct {
		name         string
		change       func(weight float64) (a, b float64)
		quick, stays bool
	}{
		{"unchanged", func(w float64) (a, b float64) { return w, w }, true, true},
		{"fine-tuned", func(w float64) (a, b float64) { return w, w + 1e-5*random.NormFloat64() }, true, true},
		{"trained far", func(w float64) (a, b float64) { return w, w + 5e-3*random.NormFloat64() }, true, true},
		{"trained from zeros", func(w float64) (a, b float64) { return 0, w }, false, true},
		{"unrelated", func(w float64) (a, b float64) { return w, 0.02 * random.NormFloat64() }, false, true},
		{"pruned", func(w float64) (a, b float64) { return w, when(math.Abs(w) < 0.002, 0*w, w) }, false, true},
		{"zeroed", func(w float64) (a, b float64) { return w, 0 }, false, true},
		{"diverged", func(w float64) (a, b float64) { return w, when(w > 0.04, math.Inf(1), w) }, false, false},
	} {
		for types, kernels := range backend.comparers {
			random = rand.New(rand.NewPCG(1, 2))
			a, b := newPair(types.a, types.b, shape{rows: 8, cols: 224}, func(row, col int) (a, b float64) {
				return c.change(weights(random)(row, col))
			})
			work.comparer = kernels
			if stays := work.compareThoroughly(a, b, tiles) == 0; stays != c.stays {
				t.Errorf("%s, %v: stays in assembly = %v", c.name, types, stays)
			}
			if quick := backend.quick[types]; quick != nil && (work.compareQuickly(quick, a, b, tiles) == 0) != c.quick {
				t.Errorf("%s, %v: stays in the quick assembly = %v", c.name, types, !c.quick)
			}
		}
	}
}
