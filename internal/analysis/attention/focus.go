package attention

import (
	"context"
	"math"

	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// Sequence says which tokens the queries and the keys of a head are.
type Sequence struct {
	// FirstQuery and FirstKey are positions among the tokens.
	FirstQuery, FirstKey int64
	// Padding is by position, and may be cut short.
	Padding []bool
	// Crosses says that the keys are not known to be of the queries' sequence.
	Crosses bool
}

func (s Sequence) isPadding(position int64) bool {
	return position < int64(len(s.Padding)) && s.Padding[position]
}

// Focus is what a head attends to. Each figure is a mean over the queries that have it, and NaN if none does.
// Padding is no query.
type Focus struct {
	// Entropy is in bits.
	Entropy float64
	// OnFirst is the probability of the first token that is no padding, and OnPrevious of the one before the query.
	OnFirst, OnPrevious float64
}

// mean leaves NaN out.
type mean struct{ sum, count float64 }

func (m *mean) add(value float64) {
	if !math.IsNaN(value) {
		m.sum, m.count = m.sum+value, m.count+1
	}
}

func (m *mean) value() float64 { return m.sum / m.count }

// FocusOf reads one matrix of probabilities.
func FocusOf(ctx context.Context, s *schedule.Scheduler, probs tensor.Tensor, matrix int64, tokens Sequence) (Focus, error) {
	var firstToken int64
	for tokens.isPadding(firstToken) {
		firstToken++
	}
	undefined := math.NaN()
	measure := func(row int64, values []float32) Focus {
		query := tokens.FirstQuery + row
		bits := entropyOf(values)
		if tokens.isPadding(query) || math.IsNaN(bits) {
			return Focus{undefined, undefined, undefined}
		}
		on := func(position int64) float64 {
			key := position - tokens.FirstKey
			if tokens.Crosses || key < 0 || key >= int64(len(values)) || tokens.isPadding(position) {
				return undefined
			}
			return float64(values[key])
		}
		return Focus{Entropy: bits, OnFirst: on(firstToken), OnPrevious: on(query - 1)}
	}
	var entropy, first, previous mean
	err := foldRows(ctx, s, probs, matrix, measure, func(query Focus) {
		entropy.add(query.Entropy)
		first.add(query.OnFirst)
		previous.add(query.OnPrevious)
	})
	return Focus{Entropy: entropy.value(), OnFirst: first.value(), OnPrevious: previous.value()}, err
}

// entropyOf is NaN for a row that holds a negative value, or one that is not finite.
func entropyOf(probabilities []float32) float64 {
	var nats float64
	for _, value := range probabilities {
		if value != 0 {
			nats -= float64(value) * math.Log(float64(value))
		}
	}
	if math.IsInf(nats, 0) {
		return math.NaN()
	}
	return nats / math.Ln2
}
