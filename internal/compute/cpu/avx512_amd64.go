//go:build !purego

package cpu

import (
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// avx512 needs the subsets F, DQ, BW and VL, and borrows from AVX2 what takes little time.
var avx512 = &vectorised{
	name: "cpu (AVX-512)",
	accumulators: map[tensor.DType]accumulator{
		tensor.BF16: accumulateBF16AVX512,
		tensor.F16:  accumulateF16AVX512,
		tensor.F32:  accumulateF32AVX512,
	},
	countOctaves:  countOctavesAVX512,
	exponentBatch: 2048,
	addSquares:    addSquaresAVX512,
	comparers: map[typePair]comparer{
		{tensor.BF16, tensor.BF16}: {compareBF16ToBF16AVX512, largestChangeBF16ToBF16AVX2},
		{tensor.BF16, tensor.F16}:  {compareBF16ToF16AVX512, largestChangeBF16ToF16AVX2},
		{tensor.BF16, tensor.F32}:  {compareBF16ToF32AVX512, largestChangeBF16ToF32AVX2},
		{tensor.F16, tensor.BF16}:  {compareF16ToBF16AVX512, largestChangeF16ToBF16AVX2},
		{tensor.F16, tensor.F16}:   {compareF16ToF16AVX512, largestChangeF16ToF16AVX2},
		{tensor.F16, tensor.F32}:   {compareF16ToF32AVX512, largestChangeF16ToF32AVX2},
		{tensor.F32, tensor.BF16}:  {compareF32ToBF16AVX512, largestChangeF32ToBF16AVX2},
		{tensor.F32, tensor.F16}:   {compareF32ToF16AVX512, largestChangeF32ToF16AVX2},
		{tensor.F32, tensor.F32}:   {compareF32ToF32AVX512, largestChangeF32ToF32AVX2},
	},
	quick: map[typePair]pairAccumulator{
		{tensor.BF16, tensor.BF16}: compareQuicklyBF16AVX512,
		{tensor.F16, tensor.F16}:   compareQuicklyF16AVX512,
	},
	products:  productsAVX512,
	coarsener: coarsenerAVX512,
}

//go:noescape
func accumulateBF16AVX512(tiles *lanes, data *byte, rows, cols, pitch, lead int)

//go:noescape
func accumulateF16AVX512(tiles *lanes, data *byte, rows, cols, pitch, lead int)

//go:noescape
func accumulateF32AVX512(tiles *lanes, data *byte, rows, cols, pitch, lead int)

//go:noescape
func countOctavesAVX512(exponents []byte, top int, counts *[stats.OctaveCount]int64) (least byte)

//go:noescape
func addSquaresAVX512(sums *[tileSide]float64, parts *[tileSide]float32) (total float64)

//go:noescape
func compareQuicklyBF16AVX512(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareQuicklyF16AVX512(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareBF16ToBF16AVX512(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareBF16ToF16AVX512(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareBF16ToF32AVX512(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareF16ToBF16AVX512(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareF16ToF16AVX512(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareF16ToF32AVX512(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareF32ToBF16AVX512(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareF32ToF16AVX512(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareF32ToF32AVX512(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)
