//go:build (amd64 || arm64) && !purego

package cpu

import (
	"bytes"
	"math"

	"tensormorph/internal/stats"
)

const (
	// laneCount is those of AVX-512. Narrower kernels leave the rest as reset does.
	laneCount    = 16
	exponentBias = 127

	// While the largest magnitude lies between these, no sum of fourth powers overflows float32, and those that
	// underflow are too small to matter.
	leastSafeMax    = 0x1p-28
	greatestSafeMax = 0x1p28
	// The square of anything smaller underflows, which would matter to a row or column that holds nothing larger.
	leastSafeValue = 0x1p-63
)

// octaveCounter sets counts[k] to the number of exponents that equal top − k. None may exceed top. It returns 0 if any
// exponent is 0.
type octaveCounter func(exponents []byte, top int, counts *[stats.OctaveCount]int64) (least byte)

// squareAdder adds a tile's parts to the sums of its rows or columns, and returns what it added in all.
type squareAdder func(sums *[tileSide]float64, parts *[tileSide]float32) (total float64)

// lanes is the running state of one tile; the assembly takes the offsets of its fields from go_asm.h.
//
// No value passes through more than 160 additions, along its strip of rows and then down the tile, each of which rounds by at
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
	var zeros [laneCount]float32
	l.sum, l.sumAbs, l.fourths, l.highest, l.lowest = zeros, zeros, zeros, zeros, zeros
	for lane := range laneCount {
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
func (l *lanes) finish(tile region, v *vectorised) bool {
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
	l.count(s, roundUp(tile.Rows, stripRows)*roundUp(tile.Cols, groupSize), v)
	s.Min, s.Max = positiveZero(s.Min), positiveZero(s.Max)
	// An extreme of zero in a tile without zeros means that all values have one sign.
	if s.Zero == 0 && s.Min == 0 {
		s.Min = smallest
	}
	if s.Zero == 0 && s.Max == 0 {
		s.Max = -smallest
	}
	s.SumSquares = v.addSquares.add(tile.RowSquares, &l.rowSquares)
	v.addSquares.add(tile.ColSquares, &l.colSquares)
	return true
}

// reduce merges the lanes into s, and returns the smallest magnitude other than zero.
func (l *lanes) reduce(s *stats.Summary) float64 {
	s.Sum, s.SumAbs, s.SumFourths = sumOf(&l.sum), sumOf(&l.sumAbs), sumOf(&l.fourths)
	// Patterns of one sign are ordered as their magnitudes are, and much quicker to compare.
	const magnitudeBits = math.MaxInt32
	highest, lowest, smallest := uint32(0), uint32(0), uint32(math.MaxUint32)
	for lane := range laneCount {
		highest = max(highest, math.Float32bits(l.highest[lane])&magnitudeBits)
		lowest = max(lowest, math.Float32bits(l.lowest[lane])&magnitudeBits)
		smallest = min(smallest, l.smallest[lane])
	}
	s.Min, s.Max = -float64(math.Float32frombits(lowest)), float64(math.Float32frombits(highest))
	return float64(math.Float32frombits(smallest + 1))
}

// count sets the octaves and the zeros of s from the first length exponents, which include those of any padding.
// The tile holds no subnormals, so an exponent of 0 is a zero.
func (l *lanes) count(s *stats.Summary, length int, v *vectorised) {
	exponents := l.exponents[:roundUp(length, v.exponentBatch)]
	clear(exponents[length:])
	s.Octaves.Top = math.Ilogb(s.AbsMax())
	if least := v.countOctaves(exponents, s.Octaves.Top+exponentBias, &s.Octaves.Counts); least == 0 {
		nonZero := length - bytes.Count(exponents[:length], []byte{0})
		s.Zero = s.Finite - int64(nonZero)
	}
}

// add takes any number of sums up to a tile's side. The adder may be nil.
func (whole squareAdder) add(sums []float64, parts *[tileSide]float32) (total float64) {
	if whole != nil && len(sums) == tileSide {
		return whole((*[tileSide]float64)(sums), parts)
	}
	for index, part := range parts[:len(sums)] {
		sums[index] += float64(part)
		total += float64(part)
	}
	return total
}
