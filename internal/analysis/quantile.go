package analysis

import (
	"context"
	"math"
	"slices"

	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
)

// Exact quantiles of more values than fit in memory are found digit by digit, as a radix sort would place them. A pass
// counts the next digit of those values that begin as a wanted one does. One pass settles BF16, and two F32.
const (
	firstDigitBits = 20
	laterDigitBits = 16
	// mostSorted is the number of values from which counting digits takes less memory than keeping them.
	mostSorted = 1 << laterDigitBits
	signBit    = 1 << 63
)

// keyOf orders finite values as integers.
func keyOf(value float64) uint64 {
	pattern := math.Float64bits(value)
	return pattern ^ (uint64(int64(pattern)>>63) | signBit)
}

// valueOfKey undoes keyOf for a value whose last unused bits are zero, whatever the key has there.
func valueOfKey(key uint64, unused int) float64 {
	pattern := ^key
	if key&signBit != 0 {
		pattern = key ^ signBit
	}
	return math.Float64frombits(pattern >> unused << unused)
}

// keepFinite drops what is not finite, in place. With magnitudes, it also drops the signs.
func keepFinite(values []float64, magnitudes bool) []float64 {
	kept := values[:0]
	for _, value := range values {
		if magnitudes {
			value = math.Abs(value)
		}
		if stats.IsFinite(value) {
			kept = append(kept, value)
		}
	}
	return kept
}

// pile is the values whose keys begin with the known bits of prefix. It keeps either them or counts of their next digit.
type pile struct {
	prefix       uint64
	known, digit int
	values       []float64
	counts       []int64
}

func newPile(prefix uint64, known int, size int64) *pile {
	p := &pile{prefix: prefix, known: known, digit: min(laterDigitBits, 64-known)}
	if known == 0 {
		p.digit = firstDigitBits
	}
	if size > mostSorted {
		p.counts = make([]int64, 1<<p.digit)
	}
	return p
}

func (p *pile) holds(key uint64) bool { return (key^p.prefix)>>(64-p.known) == 0 }

func (p *pile) add(values ...float64) {
	if p.counts == nil {
		p.values = append(p.values, values...)
		return
	}
	for _, value := range values {
		p.counts[keyOf(value)<<p.known>>(64-p.digit)]++
	}
}

// descend finds the smaller pile that holds the value of a rank, and the value's rank in that.
func (p *pile) descend(rank int64) (prefix uint64, size, rankWithin int64) {
	digit := 0
	for ; digit < len(p.counts)-1 && rank >= p.counts[digit]; digit++ {
		rank -= p.counts[digit]
	}
	return p.prefix | uint64(digit)<<(64-p.known-p.digit), p.counts[digit], rank
}

// pursuit is the search for the value of one rank.
type pursuit struct {
	pile  *pile // nil once the value is found
	rank  int64 // within the pile
	value float64
}

// advance uses the filled piles, and returns those that the next pass must fill.
func advance(pursuits []pursuit, unusedBits int) (next []*pile) {
	for i := range pursuits {
		p := &pursuits[i]
		if p.pile == nil {
			continue
		}
		if p.pile.counts == nil {
			slices.Sort(p.pile.values)
			p.value, p.pile = p.pile.values[p.rank], nil
			continue
		}
		prefix, size, rank := p.pile.descend(p.rank)
		known := p.pile.known + p.pile.digit
		if known+unusedBits >= 64 {
			p.value, p.pile = valueOfKey(prefix, unusedBits), nil
			continue
		}
		place := slices.IndexFunc(next, func(other *pile) bool { return other.prefix == prefix })
		if place < 0 {
			place, next = len(next), append(next, newPile(prefix, known, size))
		}
		p.pile, p.rank = next[place], rank
	}
	return next
}

// fill reads the values once more, and gives each pile its own.
func (v Values) fill(ctx context.Context, scheduler *schedule.Scheduler, piles []*pile, magnitudes bool) error {
	// Most values are in no pile, which their first digit shows.
	wanted := make([]bool, 1<<firstDigitBits)
	for _, p := range piles {
		wanted[p.prefix>>(64-firstDigitBits)] = true
	}
	return foldValues(ctx, scheduler, v, func(_ int64, values []float64) (candidates []float64) {
		for _, value := range values {
			if magnitudes {
				value = math.Abs(value)
			}
			if wanted[keyOf(value)>>(64-firstDigitBits)] {
				candidates = append(candidates, value)
			}
		}
		return candidates
	}, func(candidates []float64) {
		for _, value := range candidates {
			key := keyOf(value)
			if place := slices.IndexFunc(piles, func(p *pile) bool { return p.holds(key) }); place >= 0 {
				piles[place].add(value)
			}
		}
	})
}

// quantiles finishes what the first pass of a survey has begun by filling all.
func (v Values) quantiles(ctx context.Context, scheduler *schedule.Scheduler, s *Survey, all *pile) ([]float64, error) {
	var pursuits []pursuit
	for _, share := range QuantileShares {
		rank := int64(share * float64(s.Finite-1))
		pursuits = append(pursuits, pursuit{pile: all, rank: rank}, pursuit{pile: all, rank: min(rank+1, s.Finite-1)})
	}
	for piles := advance(pursuits, s.UnusedBits); len(piles) > 0; piles = advance(pursuits, s.UnusedBits) {
		if err := v.fill(ctx, scheduler, piles, s.Magnitudes); err != nil {
			return nil, err
		}
	}
	quantiles := make([]float64, len(QuantileShares))
	for i, share := range QuantileShares {
		_, fraction := math.Modf(share * float64(s.Finite-1))
		low, high := pursuits[2*i].value, pursuits[2*i+1].value
		quantiles[i] = min(max(low*(1-fraction)+high*fraction, low), high)
		if quantiles[i] == 0 {
			quantiles[i] = 0 // not −0
		}
	}
	return quantiles, nil
}
