package analysis

import (
	"context"
	"math"

	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
)

const (
	// coarsestGrid is BF16's. Values on a coarser one, such as ternary weights, should stand as spikes.
	coarsestGrid = 45
	// bulkMargin is the share of its width by which the bulk reaches past the outer quantiles.
	bulkMargin = 0.2
	// deepestBulk is how far under the greatest magnitude the bulk may begin.
	deepestBulk = 0x1p-40
	fewestBins  = 48
)

// Bins counts values, or magnitudes, between edges. Bin k is [Edges[k], Edges[k+1]).
type Bins struct {
	Edges        []float64
	Counts       []int64
	Below, Above int64
}

// Bulk is the range of the values but for their far tails. Magnitudes keep the upper one, which a logarithm tames.
func (s *Survey) Bulk() (low, high float64) {
	if len(s.Quantiles) == 0 {
		return 0, 0
	}
	low, high = s.Quantiles[0], s.Quantiles[len(s.Quantiles)-1]
	if s.Magnitudes {
		return max(low/2, s.Min, s.Max*deepestBulk), s.Max
	}
	if low == high {
		return s.Min, s.Max
	}
	margin := bulkMargin*high - bulkMargin*low
	return max(low-margin, s.Min), min(high+margin, s.Max)
}

// Bin covers low to high with at most about that many bins. No bin is narrower than the grid that the values lie on,
// which would leave gaps. The range of magnitudes must be above zero.
func (v Values) Bin(
	ctx context.Context, scheduler *schedule.Scheduler, s *Survey, low, high float64, bins int,
) (Bins, error) {
	if low <= s.Quantiles[2] && high >= s.Quantiles[4] {
		// With most values in view, finer bins would show only noise. Whoever zooms further wants single values.
		bulkLow, bulkHigh := s.Bulk()
		reach := max(1, (high-low)/(bulkHigh-bulkLow))
		if useful := 3 * math.Sqrt(float64(s.Finite)) * reach; useful < float64(bins) {
			bins = min(bins, max(fewestBins, int(useful)))
		}
	}
	grid := 0
	if s.UnusedBits <= coarsestGrid {
		grid = s.UnusedBits
	}
	if s.Magnitudes {
		return v.binMagnitudes(ctx, scheduler, low, high, grid, bins)
	}
	_, exponent := math.Frexp(max(-low, high))
	finest := math.Ldexp(1, exponent-1-mantissaBits+grid)
	if v.Tensor.DType().IsInteger() || (low == 0 && high == 0) {
		finest = 1
	}
	return v.binSigned(ctx, scheduler, newHistogram(low, high, finest, bins))
}

func (v Values) binSigned(ctx context.Context, scheduler *schedule.Scheduler, whole Histogram) (Bins, error) {
	blank := whole.emptyCopy()
	err := foldValues(ctx, scheduler, v, func(_ int64, values []float64) *Histogram {
		part := blank.emptyCopy()
		part.add(values)
		return &part
	}, whole.merge)
	edges := make([]float64, len(whole.Counts)+1)
	for k := range edges {
		edges[k] = min((whole.Start/whole.Width+float64(k))*whole.Width, math.MaxFloat64)
	}
	return Bins{Edges: edges, Counts: whole.Counts, Below: whole.Below, Above: whole.Above}, err
}

// binMagnitudes bins by the leading bits of a float, which cut each octave into equal parts. That takes no logarithm,
// and puts the same number of BF16 values into every bin.
func (v Values) binMagnitudes(
	ctx context.Context, scheduler *schedule.Scheduler, low, high float64, shift, bins int,
) (Bins, error) {
	if low == high {
		shift = max(shift, mantissaBits-3)
	}
	for math.Float64bits(high)>>shift-math.Float64bits(low)>>shift >= uint64(bins) {
		shift++
	}
	first, last := math.Float64bits(low)>>shift, math.Float64bits(high)>>shift
	whole := Histogram{Counts: make([]int64, last-first+1)}
	err := foldValues(ctx, scheduler, v, func(_ int64, values []float64) *Histogram {
		part := Histogram{Counts: make([]int64, last-first+1)}
		for _, value := range values {
			switch bin := math.Float64bits(value) &^ signBit >> shift; {
			case value == 0 || !stats.IsFinite(value):
			case bin < first:
				part.Below++
			case bin > last:
				part.Above++
			default:
				part.Counts[bin-first]++
			}
		}
		return &part
	}, whole.merge)
	edges := make([]float64, len(whole.Counts)+1)
	for k := range edges {
		edges[k] = math.Float64frombits(min(max((first+uint64(k))<<shift, 1), math.Float64bits(math.MaxFloat64)))
	}
	return Bins{Edges: edges, Counts: whole.Counts, Below: whole.Below, Above: whole.Above}, err
}

// Heights returns what to draw for the bins, and the same for normal values, if there is a deviation to give them.
func (s *Survey) Heights(b Bins) (counted, normal []float64) {
	counted, normal = make([]float64, len(b.Counts)), []float64{}
	logWidth := func(from, to int) float64 { return math.Log(b.Edges[to]) - math.Log(b.Edges[from]) }
	for k, count := range b.Counts {
		evening, share := 1.0, s.normalShare(b.Edges[k], b.Edges[k+1])
		if s.Magnitudes {
			share += s.normalShare(-b.Edges[k+1], -b.Edges[k])
			if width := logWidth(k, k+1); width > 0 {
				evening = logWidth(0, len(b.Counts)) / float64(len(b.Counts)) / width
			}
		}
		counted[k] = float64(count) * evening
		if s.Deviation > 0 {
			normal = append(normal, share*float64(s.Finite)*evening)
		}
	}
	return counted, normal
}

// normalShare subtracts within the nearer tail, where small shares keep their digits.
func (s *Survey) normalShare(low, high float64) float64 {
	from, to := (low-s.Mean)/s.Deviation/math.Sqrt2, (high-s.Mean)/s.Deviation/math.Sqrt2
	if to < 0 {
		from, to = -to, -from
	}
	return (math.Erfc(from) - math.Erfc(to)) / 2
}
