package analysis

import (
	"context"
	"math"
	"math/bits"
	"sync"

	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
)

const mantissaBits = 52

// QuantileShares are the quantiles of a Survey.
var QuantileShares = []float64{0.001, 0.01, 0.25, 0.5, 0.75, 0.99, 0.999}

// Survey is what must be known of values before their histogram can be laid out and judged.
type Survey struct {
	Magnitudes              bool
	Finite, Zero, NonFinite int64
	// Min and Max of magnitudes leave out zeros. Both are 0 without values.
	Min, Max float64
	// Mean and Deviation are of the signed values. Both are 0 where float64 cannot hold their sums.
	Mean, Deviation float64
	// UnusedBits is how many bits at the end of a float64 are zero in every value: 45 or more for BF16.
	UnusedBits int
	// Quantiles has one value for each of QuantileShares, or none without finite values.
	Quantiles []float64
}

// Survey is exact. It reads the values once if they are few or BF16, twice if they are F32, and four times at most.
func (v Values) Survey(ctx context.Context, scheduler *schedule.Scheduler, magnitudes bool) (Survey, error) {
	// Counts add up in any order, so all steps share one pile, and memory does not grow with the cores.
	var filling sync.Mutex
	all := newPile(0, 0, v.Region.Count())
	whole := noMoments
	err := foldValues(ctx, scheduler, v, func(_ int64, values []float64) moments {
		finite := keepFinite(values, false)
		part := momentsOf(finite)
		if magnitudes {
			keepFinite(finite, true)
		}
		filling.Lock()
		defer filling.Unlock()
		all.add(finite...)
		return part
	}, whole.merge)
	if err != nil {
		return Survey{}, err
	}
	survey := whole.survey(magnitudes)
	survey.NonFinite = v.Region.Count() - survey.Finite
	if survey.Finite > 0 {
		survey.Quantiles, err = v.quantiles(ctx, scheduler, &survey, all)
	}
	return survey, err
}

// moments keeps squares about the mean, since a norm's gains may differ from one only in their last digits.
type moments struct {
	count, zero       int64
	min, max, tiniest float64
	mean, squares     float64
	usedBits          uint64
}

var noMoments = moments{min: math.Inf(1), max: math.Inf(-1), tiniest: math.Inf(1)}

func momentsOf(finite []float64) moments {
	m := noMoments
	if m.count = int64(len(finite)); m.count == 0 {
		return m
	}
	var sum float64
	for _, value := range finite {
		sum += value
		m.usedBits |= math.Float64bits(value)
		// Comparisons that seldom hold cost far less than min and max, which must look out for NaN.
		if value < m.min {
			m.min = value
		}
		if value > m.max {
			m.max = value
		}
		if magnitude := math.Abs(value); magnitude == 0 {
			m.zero++
		} else if magnitude < m.tiniest {
			m.tiniest = magnitude
		}
	}
	m.mean = sum / float64(m.count)
	for _, value := range finite {
		m.squares += (value - m.mean) * (value - m.mean)
	}
	return m
}

func (m *moments) merge(other moments) {
	if other.count == 0 {
		return
	}
	shift, weight := other.mean-m.mean, float64(other.count)/float64(m.count+other.count)
	m.squares += other.squares + float64(m.count)*weight*shift*shift
	m.mean += shift * weight
	m.count += other.count
	m.zero += other.zero
	m.min, m.max, m.tiniest = min(m.min, other.min), max(m.max, other.max), min(m.tiniest, other.tiniest)
	m.usedBits |= other.usedBits
}

func (m *moments) survey(magnitudes bool) Survey {
	s := Survey{Magnitudes: magnitudes, Finite: m.count, Zero: m.zero}
	s.UnusedBits = min(bits.TrailingZeros64(m.usedBits), mantissaBits)
	switch {
	case magnitudes && m.count > m.zero:
		s.Min, s.Max = m.tiniest, max(-m.min, m.max)
	case !magnitudes && m.count > 0:
		s.Min, s.Max = m.min, m.max
	}
	switch deviation := math.Sqrt(m.squares / float64(m.count)); {
	case m.min == m.max:
		s.Mean = m.min
	case stats.IsFinite(deviation) && stats.IsFinite(m.mean):
		s.Mean, s.Deviation = m.mean, deviation
	}
	return s
}
