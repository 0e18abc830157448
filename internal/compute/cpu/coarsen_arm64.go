//go:build !purego

package cpu

import "tensormorph/internal/tensor"

var coarsenerNEON = &coarsener{
	addColumns: map[tensor.DType]columnAdder{
		tensor.BF16: addColumnsBF16NEON, tensor.F16: addColumnsF16NEON, tensor.F32: addColumnsF32NEON,
	},
	mergePairs: mergePairsNEON, average: averageNEON,
}

//go:noescape
func addColumnsBF16NEON(t *totals, data *byte, rows, cols, pitch, lead int)

//go:noescape
func addColumnsF16NEON(t *totals, data *byte, rows, cols, pitch, lead int)

//go:noescape
func addColumnsF32NEON(t *totals, data *byte, rows, cols, pitch, lead int)

//go:noescape
func mergePairsNEON(t *totals, count int)

//go:noescape
func averageNEON(t *totals, count int, area float32) bool
