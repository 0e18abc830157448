//go:build amd64 && !purego

package cpu

import (
	"bytes"
	"math"

	"tensormorph/internal/stats"
)

const (
	laneCount      = 8
	octavesPerPass = 8
	// exponentBatch is the number of exponents that an octaveCounter takes in one step.
	exponentBatch = 512
	exponentBias  = 127

	// While the largest magnitude lies between these, no sum of fourth powers overflows float32, and those that
	// underflow are too small to matter.
	leastSafeMax    = 0x1p-28
	greatestSafeMax = 0x1p28
	// The square of anything smaller underflows, which would matter to a row or column that holds nothing larger.
	leastSafeValue = 0x1p-63
)

// octaveCounter sets counts[k] to the number of exponents that equal top − k. None may exceed top + octavesPerPass.
type octaveCounter func(exponents []byte, top int, counts *[octavesPerPass]int64)

// lanes is the running state of one tile; the assembly takes the offsets of its fields from go_asm.h.
//
// No value passes through more than 16 additions within its row and 128 down the tile, each of which rounds by at
// most 2^−24, so the sums are within 1e-5 whatever the values.
type lanes struct {
	sum, sumAbs, fourths [laneCount]float32
	highest, lowest      [laneCount]float32 // with zero taken in
	smallest             [laneCount]uint32  // least pattern of a magnitude, minus one so that zero wraps round
	colSquares           [tileSide]float32
	rowSquares           [tileSide]float32
	exponents            [tileSide * tileSide]byte // the float32 exponent field of each value, in any order
}

func (l *lanes) reset() {
	for lane := range laneCount {
		l.sum[lane], l.sumAbs[lane], l.fourths[lane] = 0, 0, 0
		l.highest[lane], l.lowest[lane] = 0, 0
		l.smallest[lane] = math.MaxUint32
	}
	clear(l.colSquares[:])
}

// add accumulates the first tile of r in l, and any others in the lanes that follow l in its panel.
func (l *lanes) add(r region, accumulate accumulator) {
	rowBytes := r.Cols * r.valueSize
	// The assembly checks no bounds.
	data := r.Data[: (r.Rows-1)*r.Pitch+rowBytes : len(r.Data)]
	accumulate(l, &data[0], r.Rows, r.Cols, r.Pitch, leadOf(r.Block))
}

// finish writes the results of a tile, or nothing if they cannot be trusted, and reports which.
func (l *lanes) finish(tile region, countOctaves octaveCounter) bool {
	s := &tile.Tiles[0]
	*s = stats.Summary{Finite: int64(tile.Rows * tile.Cols)}
	smallest := l.reduce(s)
	if s.SumAbs == 0 {
		*s = stats.Summary{Finite: s.Finite, Zero: s.Finite}
		return true
	}
	largest := s.AbsMax()
	if math.IsNaN(s.SumAbs) || largest < leastSafeMax || largest > greatestSafeMax || smallest < leastSafeValue {
		return false
	}
	l.count(s, tile.Rows*roundUp(tile.Cols, groupSize), countOctaves)
	s.Min, s.Max = positiveZero(s.Min), positiveZero(s.Max)
	// An extreme of zero in a tile without zeros means that all values have one sign.
	if s.Zero == 0 && s.Min == 0 {
		s.Min = smallest
	}
	if s.Zero == 0 && s.Max == 0 {
		s.Max = -smallest
	}
	s.SumSquares = addSquares(tile.RowSquares, &l.rowSquares)
	addSquares(tile.ColSquares, &l.colSquares)
	return true
}

// reduce merges the lanes into s, and returns the smallest magnitude other than zero.
func (l *lanes) reduce(s *stats.Summary) float64 {
	smallest := uint32(math.MaxUint32)
	for lane := range laneCount {
		s.Sum += float64(l.sum[lane])
		s.SumAbs += float64(l.sumAbs[lane])
		s.SumFourths += float64(l.fourths[lane])
		s.Min = min(s.Min, float64(l.lowest[lane]))
		s.Max = max(s.Max, float64(l.highest[lane]))
		smallest = min(smallest, l.smallest[lane])
	}
	return float64(math.Float32frombits(smallest + 1))
}

// count sets the octaves and the zeros of s from the first length exponents, which include those of any padding.
// The tile holds no subnormals, so an exponent of 0 is a zero.
func (l *lanes) count(s *stats.Summary, length int, countOctaves octaveCounter) {
	exponents := l.exponents[:roundUp(length, exponentBatch)]
	clear(exponents[length:])
	nonZero := len(exponents) - bytes.Count(exponents, []byte{0})
	s.Zero = s.Finite - int64(nonZero)
	s.Octaves.Top = math.Ilogb(s.AbsMax())
	for first := 0; first < stats.OctaveCount; first += octavesPerPass {
		countOctaves(exponents, s.Octaves.Top+exponentBias-first, (*[octavesPerPass]int64)(s.Octaves.Counts[first:]))
	}
}

// addSquares adds a tile's part to the sums of its rows or columns, and returns what it added in all.
func addSquares(sums []float64, parts *[tileSide]float32) (total float64) {
	for index, part := range parts[:len(sums)] {
		sums[index] += float64(part)
		total += float64(part)
	}
	return total
}
