//go:build !purego

package cpu

import (
	"math"
	"math/rand/v2"
	"testing"

	"tensormorph/internal/compute"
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
					if stays := work.panel[0].finish(tile, backend.countOctaves); stays != c.stays {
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
	for _, c := range []struct {
		name   string
		change func(weight float64) (a, b float64)
		stays  bool
	}{
		{"unchanged", func(w float64) (a, b float64) { return w, w }, true},
		{"fine-tuned", func(w float64) (a, b float64) { return w, w + 1e-5*random.NormFloat64() }, true},
		{"unrelated", func(w float64) (a, b float64) { return w, random.NormFloat64() }, true},
		{"pruned", func(w float64) (a, b float64) { return w, when(math.Abs(w) < 0.02, 0*w, w) }, true},
		{"zeroed", func(w float64) (a, b float64) { return w, 0 }, true},
		{"trained from zeros", func(w float64) (a, b float64) { return 0, w }, true},
		{"diverged", func(w float64) (a, b float64) { return w, when(w > 0.04, math.Inf(1), w) }, false},
	} {
		for types, kernels := range backend.comparers {
			a, b := newPair(types.a, types.b, shape{rows: 8, cols: 228}, func(row, col int) (a, b float64) {
				return c.change(weights(random)(row, col))
			})
			stays := true
			new(pairWorkspace).compare(kernels, a, b, make([]stats.Pair, 2), func(_, _ compute.Block) stats.Pair {
				stays = false
				return stats.Pair{}
			})
			if stays != c.stays {
				t.Errorf("%s, %v: stays in assembly = %v", c.name, types, stays)
			}
		}
	}
}
