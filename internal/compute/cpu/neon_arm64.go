//go:build !purego

package cpu

import (
	"golang.org/x/sys/cpu"

	"tensormorph/internal/compute"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// stripRows is how many rows the assembly takes at a time.
const stripRows = 1

var (
	// hasNEON is true of every arm64 processor that Go supports, unless GODEBUG says cpu.asimd=off.
	hasNEON    = cpu.ARM64.HasASIMD
	canReflect = hasNEON
)

// backends lists those that this processor can run, fastest first.
func backends() []compute.Backend {
	if hasNEON {
		return []compute.Backend{neon, portable{}}
	}
	return []compute.Backend{portable{}}
}

var neon = &vectorised{
	name:      "cpu (NEON)",
	coarsener: coarsenerNEON,
	accumulators: map[tensor.DType]accumulator{
		tensor.BF16: accumulateBF16NEON,
		tensor.F16:  accumulateF16NEON,
		tensor.F32:  accumulateF32NEON,
	},
	countOctaves:  countOctavesNEON,
	exponentBatch: 512,
	addSquares:    addSquaresNEON,
	comparers: map[typePair]comparer{
		{tensor.BF16, tensor.BF16}: {compareBF16ToBF16NEON, largestChangeBF16ToBF16NEON},
		{tensor.BF16, tensor.F16}:  {compareBF16ToF16NEON, largestChangeBF16ToF16NEON},
		{tensor.BF16, tensor.F32}:  {compareBF16ToF32NEON, largestChangeBF16ToF32NEON},
		{tensor.F16, tensor.BF16}:  {compareF16ToBF16NEON, largestChangeF16ToBF16NEON},
		{tensor.F16, tensor.F16}:   {compareF16ToF16NEON, largestChangeF16ToF16NEON},
		{tensor.F16, tensor.F32}:   {compareF16ToF32NEON, largestChangeF16ToF32NEON},
		{tensor.F32, tensor.BF16}:  {compareF32ToBF16NEON, largestChangeF32ToBF16NEON},
		{tensor.F32, tensor.F16}:   {compareF32ToF16NEON, largestChangeF32ToF16NEON},
		{tensor.F32, tensor.F32}:   {compareF32ToF32NEON, largestChangeF32ToF32NEON},
	},
	quick: map[typePair]pairAccumulator{
		{tensor.BF16, tensor.BF16}: compareQuicklyBF16NEON,
		{tensor.F16, tensor.F16}:   compareQuicklyF16NEON,
	},
	products: products{
		narrow: tileKernel[float32]{rows: 6, cols: 16, multiply: multiplyTile32NEON},
		wide:   tileKernel[float64]{rows: 6, cols: 8, multiply: multiplyTile64NEON},
	},
}

//go:noescape
func accumulateBF16NEON(tiles *lanes, data *byte, rows, cols, pitch, lead int)

//go:noescape
func accumulateF16NEON(tiles *lanes, data *byte, rows, cols, pitch, lead int)

//go:noescape
func accumulateF32NEON(tiles *lanes, data *byte, rows, cols, pitch, lead int)

//go:noescape
func countOctavesNEON(exponents []byte, top int, counts *[stats.OctaveCount]int64) byte

//go:noescape
func addSquaresNEON(sums *[tileSide]float64, parts *[tileSide]float32) float64

//go:noescape
func compareBF16ToBF16NEON(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareBF16ToF16NEON(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareBF16ToF32NEON(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareF16ToBF16NEON(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareF16ToF16NEON(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareF16ToF32NEON(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareF32ToBF16NEON(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareF32ToF16NEON(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareF32ToF32NEON(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareQuicklyBF16NEON(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func compareQuicklyF16NEON(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

//go:noescape
func largestChangeBF16ToBF16NEON(a, b *byte, count int) float64

//go:noescape
func largestChangeBF16ToF16NEON(a, b *byte, count int) float64

//go:noescape
func largestChangeBF16ToF32NEON(a, b *byte, count int) float64

//go:noescape
func largestChangeF16ToBF16NEON(a, b *byte, count int) float64

//go:noescape
func largestChangeF16ToF16NEON(a, b *byte, count int) float64

//go:noescape
func largestChangeF16ToF32NEON(a, b *byte, count int) float64

//go:noescape
func largestChangeF32ToBF16NEON(a, b *byte, count int) float64

//go:noescape
func largestChangeF32ToF16NEON(a, b *byte, count int) float64

//go:noescape
func largestChangeF32ToF32NEON(a, b *byte, count int) float64

//go:noescape
func multiplyTile32NEON(sum *float32, pitch int, left, right *float32, depth int)

//go:noescape
func multiplyTile64NEON(sum *float64, pitch int, left, right *float64, depth int)

//go:noescape
func reflectRow(row, v, w, next, product *float64, count int, weights *[3]float64, dots *[8]float64)
