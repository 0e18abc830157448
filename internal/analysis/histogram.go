package analysis

import (
	"math"

	"tensormorph/internal/stats"
)

// mostBins is about one for every two pixels of a panel.
const mostBins = 160

// Histogram counts finite values in equal bins. Bin k is [Start + k·Width, Start + (k+1)·Width).
type Histogram struct {
	Start, Width float64
	Counts       []int64
	Below, Above int64
}

// newHistogram covers low to high with bins at least finest wide. Their width is a power of two, so that every
// edge is exact and the coarse grid of a 16-bit float does not beat against the bins.
func newHistogram(low, high, finest float64, bins int) Histogram {
	// Dividing first keeps the span of huge values finite.
	width := max(high/float64(bins)-low/float64(bins), max(-low, high)*0x1p-40, finest, 0x1p-1000)
	if low == high {
		width = max(width, math.Abs(low)/8)
	}
	width = min(math.Exp2(math.Ceil(math.Log2(width))), 0x1p1023)
	first, last := max(binOf(low, 1/width), math.Ceil(-math.MaxFloat64/width)), binOf(high, 1/width)
	return Histogram{Start: first * width, Width: width, Counts: make([]int64, int(last-first)+1)}
}

// binOf numbers the bins from the one that begins at zero.
func binOf(value, perWidth float64) float64 {
	scaled := value * perWidth
	if scaled == 0 && value < 0 {
		return -1 // the product has underflowed
	}
	return math.Floor(scaled)
}

func (h *Histogram) emptyCopy() Histogram {
	return Histogram{Start: h.Start, Width: h.Width, Counts: make([]int64, len(h.Counts))}
}

func (h *Histogram) add(values []float64) {
	perWidth, first, bins := 1/h.Width, h.Start/h.Width, float64(len(h.Counts))
	for _, value := range values {
		switch bin := binOf(value, perWidth) - first; {
		case bin >= 0 && bin < bins:
			h.Counts[int(bin)]++
		case !stats.IsFinite(value):
		case bin < 0:
			h.Below++
		default:
			h.Above++
		}
	}
}

func (h *Histogram) merge(other *Histogram) {
	h.Below += other.Below
	h.Above += other.Above
	for bin, count := range other.Counts {
		h.Counts[bin] += count
	}
}
