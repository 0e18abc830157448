//go:build !purego

package cpu

import (
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

var avx2 = &vectorised{
	name: "cpu (AVX2)",
	accumulators: map[tensor.DType]accumulator{
		tensor.BF16: accumulateBF16AVX2,
		tensor.F16:  accumulateF16AVX2,
		tensor.F32:  accumulateF32AVX2,
	},
	countOctaves:  countOctavesAVX2,
	exponentBatch: 1024,
	addSquares:    addSquaresAVX2,
	comparers: map[typePair]comparer{
		{tensor.BF16, tensor.BF16}: {compareBF16ToBF16AVX2, largestChangeBF16ToBF16AVX2},
		{tensor.BF16, tensor.F16}:  {compareBF16ToF16AVX2, largestChangeBF16ToF16AVX2},
		{tensor.BF16, tensor.F32}:  {compareBF16ToF32AVX2, largestChangeBF16ToF32AVX2},
		{tensor.F16, tensor.BF16}:  {compareF16ToBF16AVX2, largestChangeF16ToBF16AVX2},
		{tensor.F16, tensor.F16}:   {compareF16ToF16AVX2, largestChangeF16ToF16AVX2},
		{tensor.F16, tensor.F32}:   {compareF16ToF32AVX2, largestChangeF16ToF32AVX2},
		{tensor.F32, tensor.BF16}:  {compareF32ToBF16AVX2, largestChangeF32ToBF16AVX2},
		{tensor.F32, tensor.F16}:   {compareF32ToF16AVX2, largestChangeF32ToF16AVX2},
		{tensor.F32, tensor.F32}:   {compareF32ToF32AVX2, largestChangeF32ToF32AVX2},
	},
	quick: map[typePair]pairAccumulator{
		{tensor.BF16, tensor.BF16}: compareQuicklyBF16AVX2,
		{tensor.F16, tensor.F16}:   compareQuicklyF16AVX2,
	},
	products:  productsAVX2,
	coarsener: coarsenerAVX2,
}

//go:noescape
func accumulateBF16AVX2(tiles *lanes, data *byte, rows, cols, pitch, lead int)

//go:noescape
func accumulateF16AVX2(tiles *lanes, data *byte, rows, cols, pitch, lead int)

//go:noescape
func accumulateF32AVX2(tiles *lanes, data *byte, rows, cols, pitch, lead int)

//go:noescape
func countOctavesAVX2(exponents []byte, top int, counts *[stats.OctaveCount]int64) (least byte)

//go:noescape
func addSquaresAVX2(sums *[tileSide]float64, parts *[tileSide]float32) (total float64)

//go:noescape
func compareQuicklyBF16AVX2(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareQuicklyF16AVX2(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareBF16ToBF16AVX2(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareBF16ToF16AVX2(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareBF16ToF32AVX2(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareF16ToBF16AVX2(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareF16ToF16AVX2(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareF16ToF32AVX2(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareF32ToBF16AVX2(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareF32ToF16AVX2(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareF32ToF32AVX2(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func largestChangeBF16ToBF16AVX2(a, b *byte, count int) float64

//go:noescape
func largestChangeBF16ToF16AVX2(a, b *byte, count int) float64

//go:noescape
func largestChangeBF16ToF32AVX2(a, b *byte, count int) float64

//go:noescape
func largestChangeF16ToBF16AVX2(a, b *byte, count int) float64

//go:noescape
func largestChangeF16ToF16AVX2(a, b *byte, count int) float64

//go:noescape
func largestChangeF16ToF32AVX2(a, b *byte, count int) float64

//go:noescape
func largestChangeF32ToBF16AVX2(a, b *byte, count int) float64

//go:noescape
func largestChangeF32ToF16AVX2(a, b *byte, count int) float64

//go:noescape
func largestChangeF32ToF32AVX2(a, b *byte, count int) float64
