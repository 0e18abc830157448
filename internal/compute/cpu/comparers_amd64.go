//go:build !purego

package cpu

import "tensormorph/internal/tensor"

var (
	comparers = map[typePair]comparer{
		{tensor.BF16, tensor.BF16}: {compareBF16ToBF16AVX2, largestChangeBF16ToBF16AVX2},
		{tensor.BF16, tensor.F16}:  {compareBF16ToF16AVX2, largestChangeBF16ToF16AVX2},
		{tensor.BF16, tensor.F32}:  {compareBF16ToF32AVX2, largestChangeBF16ToF32AVX2},
		{tensor.F16, tensor.BF16}:  {compareF16ToBF16AVX2, largestChangeF16ToBF16AVX2},
		{tensor.F16, tensor.F16}:   {compareF16ToF16AVX2, largestChangeF16ToF16AVX2},
		{tensor.F16, tensor.F32}:   {compareF16ToF32AVX2, largestChangeF16ToF32AVX2},
		{tensor.F32, tensor.BF16}:  {compareF32ToBF16AVX2, largestChangeF32ToBF16AVX2},
		{tensor.F32, tensor.F16}:   {compareF32ToF16AVX2, largestChangeF32ToF16AVX2},
		{tensor.F32, tensor.F32}:   {compareF32ToF32AVX2, largestChangeF32ToF32AVX2},
	}
	quickAVX2 = map[typePair]pairAccumulator{
		{tensor.BF16, tensor.BF16}: compareQuicklyBF16AVX2,
		{tensor.F16, tensor.F16}:   compareQuicklyF16AVX2,
	}
	quickAVX512 = map[typePair]pairAccumulator{
		{tensor.BF16, tensor.BF16}: compareQuicklyBF16AVX512,
		{tensor.F16, tensor.F16}:   compareQuicklyF16AVX512,
	}
)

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
func compareQuicklyBF16AVX2(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareQuicklyF16AVX2(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareQuicklyBF16AVX512(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareQuicklyF16AVX512(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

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
