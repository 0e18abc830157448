package quantloss

import (
	"context"
	"math"

	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// tallied is what one band adds to a matrix's loss.
type tallied struct {
	stats.Quantisation
	groups groupRows
	lines  lines
}

// tally is the loss that is left when the scales are undone. It also gives the sums from which scales are fitted.
func (m matrix) tally(ctx context.Context, scales Scales, advance func(values int64)) (*Loss, lines, error) {
	var limits []tensor.Tensor
	if grouping := tensor.GroupingOf(m.Quantised); grouping != nil && grouping.Limits != nil {
		both := grouping.Limits()
		limits = both[:]
	}
	grid := m.grid()
	look := func(b band) (part tallied, err error) {
		nonFinite := b.zeroNonFinite()
		part.Values, part.Finite, part.Collapsed = b.Count(), b.Count()-int64(len(nonFinite)), b.collapsed()
		part.groups = grid.sum(b)
		if !scales.Exist() && m.mayHaveScales() {
			part.lines = linesOf(b)
		}
		if limits != nil {
			part.Limited = part.Finite
			part.Clipped, err = m.clipped(ctx, b, limits, scales, nonFinite)
		}
		return part, err
	}
	loss, all := &Loss{}, lines{}
	groups := gatherer{grid: grid, finish: func(box tensor.Box, sums energy) {
		loss.Squares += sums.weights
		loss.ErrorSquares += sums.errors
		if grid.isReal {
			loss.addGroup(m.number, box, sums)
		}
	}}
	err := eachBand(ctx, m, scales, look, func(part tallied) {
		loss.Quantisation.Merge(&part.Quantisation)
		groups.add(part.groups)
		all.extend(part.lines)
		if advance != nil {
			advance(part.Values)
		}
	})
	return loss, all, err
}

func (b band) collapsed() (count int64) {
	quantised := b.quantised[:len(b.original)]
	for i, w := range b.original {
		// Shifted past their signs, the bits are tested without a branch.
		count += oneIf(math.Float32bits(quantised[i])<<1 == 0) & oneIf(math.Float32bits(w)<<1 != 0)
	}
	return count
}

func (m matrix) clipped(ctx context.Context, b band, limits []tensor.Tensor, scales Scales, nonFinite []int) (int64, error) {
	room, release := tensor.Scratch[float32](2 * b.Count())
	defer release()
	one, other := room[:len(b.original)], room[len(b.original):][:len(b.original)]
	for end, dst := range [][]float32{one, other} {
		if err := m.read(ctx, limits[end], b.Box, scales, dst); err != nil {
			return 0, err
		}
	}
	for _, place := range nonFinite {
		one[place] = 0
	}
	var count int64
	for i, w := range b.original {
		// A scale may be negative, so either limit may be the lower. A value lies outside if both are on one side of it.
		count += oneIf(float64(w-one[i])*float64(w-other[i]) > 0)
	}
	return count, nil
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}
