package cpu

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"tensormorph/internal/tensor"
)

// The assembly takes rows in strips, out of their order, and a tile's last strips may lack some.
func TestEachRowOfEveryKindOfHeightCountsOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, dtype := range []tensor.DType{tensor.BF16, tensor.F16, tensor.F32} {
		for _, rows := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 125, 126, 127} {
			for _, marked := range []int{0, rows / 2, rows - 1} {
				// The marked row has the extremes, and a largest change that float32 cannot hold.
				a, b := newPair(dtype, dtype, shape{rows: rows, cols: 32, gap: 2}, func(row, col int) (a, b float64) {
					a, b = fineTuned(random, 1e-3)(row, col)
					return when(row == marked, 0x1.1p-14, 1000+a), when(row == marked, -1024, 1000+b)
				})
				what := fmt.Sprint(dtype, " marked in row ", marked)
				check(t, what, a)
				check(t, what, b)
				checkPair(t, what, a, b)
			}
		}
	}
}
