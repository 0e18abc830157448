//go:build !purego

package cpu

import (
	"maps"

	"tensormorph/internal/tensor"
)

var comparersAVX2 = map[typePair]comparer{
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

// comparersAVX512 widens only those of equal types, which are what large checkpoints bring.
func comparersAVX512() map[typePair]comparer {
	comparers := maps.Clone(comparersAVX2)
	comparers[typePair{tensor.BF16, tensor.BF16}] = comparer{compareBF16ToBF16AVX512, largestChangeBF16ToBF16AVX2}
	comparers[typePair{tensor.F16, tensor.F16}] = comparer{compareF16ToF16AVX512, largestChangeF16ToF16AVX2}
	comparers[typePair{tensor.F32, tensor.F32}] = comparer{compareF32ToF32AVX512, largestChangeF32ToF32AVX2}
	return comparers
}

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
func compareBF16ToBF16AVX512(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareF16ToF16AVX512(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareF32ToF32AVX512(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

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
