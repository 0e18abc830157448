package device

import (
	"math"

	"tensormorph/internal/stats"
)

const (
	// heightOfOne is the height of 1. Heights number float32's octaves from 1, which holds the least subnormal.
	heightOfOne = 150
	// scaledTop is the power of two that kernels scale a record's greatest magnitude to.
	scaledTop = 23
)

// summaryRecord is what the kernels know of a tile, or of a square of them. Magnitudes are the bits of a float32.
type summaryRecord struct {
	// top is the height of the greatest finite magnitude, and 0 if that is zero.
	top uint32
	// positive and negative are the greatest finite magnitudes of each sign. nearness is the least one but zero, times −2,
	// so that it too merges by a maximum. Each is 0 if there is none.
	positive, negative, nearness uint32
	// The sums are of values scaled so that the greatest is in the octave of 2^scaledTop.
	sum, sumAbs, sumSquares, sumFourths float32
	nonZero, nan, inf                   uint32
	octaves                             [stats.OctaveCount]uint32
}

// unpack overwrites a summary, given how many values the record covers.
func (r *summaryRecord) unpack(count int, into *stats.Summary) {
	finite := int64(count) - int64(r.nan) - int64(r.inf)
	*into = stats.Summary{Finite: finite, NaN: int64(r.nan), Inf: int64(r.inf), Zero: finite - int64(r.nonZero)}
	if r.nonZero == 0 {
		return
	}
	into.Min, into.Max = r.extremes(into.Zero > 0)
	into.Octaves.Top = int(r.top) - heightOfOne
	for octave, count := range &r.octaves {
		into.Octaves.Counts[octave] = int64(count)
	}
	scale := math.Float64frombits(uint64(1023+into.Octaves.Top-scaledTop) << 52)
	squared := scale * scale
	into.Sum, into.SumAbs = float64(r.sum)*scale, float64(r.sumAbs)*scale
	into.SumSquares, into.SumFourths = float64(r.sumSquares)*squared, float64(r.sumFourths)*squared*squared
}

// extremes finds them for a record with some value that is not zero. If all have one sign, the one nearest to zero is
// an extreme.
func (r *summaryRecord) extremes(hasZero bool) (least, greatest float64) {
	valueOf := func(magnitude uint32) float64 { return float64(math.Float32frombits(magnitude)) }
	if r.negative != 0 {
		least = -valueOf(r.negative)
	} else if !hasZero {
		least = valueOf(-r.nearness / 2)
	}
	if r.positive != 0 {
		greatest = valueOf(r.positive)
	} else if !hasZero {
		greatest = -valueOf(-r.nearness / 2)
	}
	return least, greatest
}

// wideFloat holds any sum of squares of float32 values in one word. It has no sign, 10 bits of exponent with a bias of
// 511, and 22 bits of fraction. Zero is 0.
type wideFloat uint32

func (w wideFloat) value() float64 {
	if w == 0 {
		return 0
	}
	return math.Float64frombits(uint64(w)<<30 + (1023-511)<<52)
}
