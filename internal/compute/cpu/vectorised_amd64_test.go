//go:build !purego

package cpu

import (
	"math"
	"math/rand/v2"
	"testing"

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
