//go:build !purego

package cpu

import "tensormorph/internal/tensor"

//go:generate go run -C asmgen . -for coarsen -out ../coarsen_amd64.s

var (
	coarsenerAVX2 = &coarsener{
		addColumns: map[tensor.DType]columnAdder{
			tensor.BF16: addColumnsBF16AVX2, tensor.F16: addColumnsF16AVX2, tensor.F32: addColumnsF32AVX2,
		},
		mergePairs: mergePairsAVX2, average: averageAVX2,
	}
	// coarsenerAVX512 widens only the pass over the values. Its results have the bits of AVX2's.
	coarsenerAVX512 = &coarsener{
		addColumns: map[tensor.DType]columnAdder{
			tensor.BF16: addColumnsBF16AVX512, tensor.F16: addColumnsF16AVX512, tensor.F32: addColumnsF32AVX512,
		},
		mergePairs: mergePairsAVX2, average: averageAVX2,
	}
)

//go:noescape
func addColumnsBF16AVX2(t *totals, data *byte, rows, cols, pitch, lead int)

//go:noescape
func addColumnsF16AVX2(t *totals, data *byte, rows, cols, pitch, lead int)

//go:noescape
func addColumnsF32AVX2(t *totals, data *byte, rows, cols, pitch, lead int)

//go:noescape
func addColumnsBF16AVX512(t *totals, data *byte, rows, cols, pitch, lead int)

//go:noescape
func addColumnsF16AVX512(t *totals, data *byte, rows, cols, pitch, lead int)

//go:noescape
func addColumnsF32AVX512(t *totals, data *byte, rows, cols, pitch, lead int)

//go:noescape
func mergePairsAVX2(t *totals, count int)

//go:noescape
func averageAVX2(t *totals, count int, area float32) (doubtful bool)
