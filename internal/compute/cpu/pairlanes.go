//go:build (amd64 || arm64) && !purego

package cpu

import (
	"bytes"
	"math"
	"slices"

	"tensormorph/internal/compute"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

const (
	// Squares that underflow float32 are too small to matter to a sum of at least this.
	leastSafeSquares = 0x1p-80
	// Products that underflow are too small to matter to a sum of at least this magnitude.
	leastSafeProducts = 0x1p-110
	// float32Steps is how many multiples of a power of two float32 holds without a gap.
	float32Steps = 1 << 24
)

// pairLanes is the running state of one tile of a pair. Its sums round as those of lanes do.
type pairLanes struct {
	aa, ad, d, absD, dd, dddd [laneCount]float32

	// A quick accumulator fills these two. The second is the least magnitude on either side, with its 15 bits inverted.
	identicalHalves, nearestZero [2 * laneCount]uint16
	// A thorough one fills these five.
	bb, ab                      [laneCount]float32
	identical, equal, collapsed [laneCount]int32

	rowLargest [tileSide]uint32 // the pattern of the largest |d| in each row's strip
}

// add accumulates the first tile in l, and any others in the lanes that follow l in its panel. The assembly checks no
// bounds, but cutting the blocks has.
func (l *pairLanes) add(accumulate pairAccumulator, a, b compute.Block) {
	accumulate(l, &a.Data[0], &b.Data[0], a.Rows, a.Cols, a.Pitch, b.Pitch, leadOf(a), leadOf(b))
}

func (l *pairLanes) changeSums(count int) stats.Pair {
	return stats.Pair{
		Finite: int64(count), SumAA: sumOf(&l.aa), SumAD: sumOf(&l.ad),
		SumD: sumOf(&l.d), SumAbsD: sumOf(&l.absD), SumDD: sumOf(&l.dd), SumDDDD: sumOf(&l.dddd),
	}
}

// finishThorough takes the tile as it was accumulated, of which the columns past width are padding.
func (l *pairLanes) finishThorough(kernels comparer, a, b compute.Block, width int) (pair stats.Pair, trusted bool) {
	pair = l.changeSums(a.Rows * width)
	read := int64(a.Rows * a.Cols)
	pair.Changed = read - countOf(l.equal[:])
	pair.Identical = countOf(l.identical[:]) - (read - pair.Finite)
	pair.Collapsed = countOf(l.collapsed[:])
	pair.SumBB, pair.SumAB = sumOf(&l.bb), sumOf(&l.ab)
	pair.MaxAbsD = l.findLargest(kernels, a, b, 0)
	squaresSafe := areSquaresSafe(pair.SumAA, a) && areSquaresSafe(pair.SumBB, b)
	return pair, squaresSafe && isChangeSafe(&pair) && areProductsSafe(&pair)
}

// finishQuick infers what a quick accumulator leaves out. Without zeros, nothing has collapsed, and values are
// equal only if their bits are. And B's sums follow from B = A + d, as long as that at most doubles their rounding.
func (l *pairLanes) finishQuick(kernels comparer, a, b compute.Block) (pair stats.Pair, trusted bool) {
	least := slices.Max(l.nearestZero[:]) ^ math.MaxInt16
	if least == 0 {
		return pair, false
	}
	pair = l.changeSums(a.Rows * a.Cols)
	pair.Identical = countOf(l.identicalHalves[:])
	pair.Changed = pair.Finite - pair.Identical
	pair.SumAB = pair.SumAA + pair.SumAD
	pair.SumBB = pair.SumAA + 2*pair.SumAD + pair.SumDD
	terms := math.Sqrt(pair.SumAA) + math.Sqrt(pair.SumDD)
	if isSafe := terms*terms <= 2*pair.SumBB && areSquaresSafe(pair.SumAA, a); !isSafe {
		return pair, false
	}
	pair.MaxAbsD = l.findLargest(kernels, a, b, float32Steps*lastPlaceOf(a.DType, least))
	return pair, isChangeSafe(&pair) && areProductsSafe(&pair)
}

// lastPlaceOf is the spacing of a 16-bit type at a magnitude. Every larger value is a multiple of it.
func lastPlaceOf(dtype tensor.DType, magnitude uint16) float64 {
	fractionBits, bias := 7, exponentBias
	if dtype == tensor.F16 {
		fractionBits, bias = 10, 15
	}
	return math.Ldexp(1, max(int(magnitude>>fractionBits), 1)-bias-fractionBits)
}

// findLargest returns the largest |d| exactly. The caller knows that those below exactBelow were not rounded.
func (l *pairLanes) findLargest(kernels comparer, a, b compute.Block, exactBelow float64) (exact float64) {
	rounded := l.largestOfRows()
	if largest := float64(math.Float32frombits(rounded)); largest == 0 || largest < exactBelow {
		return largest
	}
	// The difference of two float32 values may need more digits than one has. Rounding keeps their order, so the
	// largest lies in a row that has the largest rounded one.
	for row, largest := range l.rowLargest[:a.Rows] {
		if largest == rounded {
			exact = max(exact, kernels.largestChange(&a.Data[row*a.Pitch], &b.Data[row*b.Pitch], a.Cols))
		}
	}
	return exact
}

// largestOfRows keeps four maxima, since one would wait for itself at each step. Rows past the tile's last add nothing.
func (l *pairLanes) largestOfRows() uint32 {
	var first, second, third, fourth uint32
	for row := 0; row < tileSide; row += 4 {
		first, second = max(first, l.rowLargest[row]), max(second, l.rowLargest[row+1])
		third, fourth = max(third, l.rowLargest[row+2]), max(fourth, l.rowLargest[row+3])
	}
	return max(first, second, third, fourth)
}

// isChangeSafe reports whether float32 could hold the powers of d.
func isChangeSafe(pair *stats.Pair) bool {
	return pair.Changed == 0 || (pair.MaxAbsD >= leastSafeMax && pair.MaxAbsD <= greatestSafeMax)
}

// areProductsSafe finds the tiles whose large values meet only zeros, so that a sum may be all of terms that underflow.
func areProductsSafe(pair *stats.Pair) bool {
	safeAB := pair.SumBB == 0 || math.Abs(pair.SumAB) >= leastSafeProducts
	safeAD := pair.Changed == 0 || math.Abs(pair.SumAD) >= leastSafeProducts
	return pair.SumAA == 0 || safeAB && safeAD
}

// areSquaresSafe also finds NaN and Inf, which spoil the sum.
func areSquaresSafe(sum float64, tile compute.Block) bool {
	if sum == 0 {
		return isAllZeros(tile)
	}
	return sum >= leastSafeSquares && sum <= math.MaxFloat32
}

func isAllZeros(tile compute.Block) bool {
	rowBytes := tile.Cols * tile.DType.Bits() / 8
	for row := range tile.Rows {
		if bytes.Count(tile.Data[row*tile.Pitch:][:rowBytes], []byte{0}) != rowBytes {
			return false
		}
	}
	return true
}

// sumOf adds the lanes in fours, which the processor can do side by side.
func sumOf(lanes *[laneCount]float32) (sum float64) {
	for lane := 0; lane < laneCount; lane += 4 {
		front := float64(lanes[lane]) + float64(lanes[lane+1])
		back := float64(lanes[lane+2]) + float64(lanes[lane+3])
		sum += front + back
	}
	return sum
}

func countOf[T int32 | uint16](lanes []T) (count int64) {
	for _, lane := range lanes {
		count += int64(lane)
	}
	return count
}
