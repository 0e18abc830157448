package quantloss

import (
	"context"
	"math"

	"tensormorph/internal/analysis"
	"tensormorph/internal/tensor"
)

// faintShare of a tensor's RMS is the least that a group's error is set against. A sound quantiser empties a group that
// is far fainter than the rest, such as the row of an unused token, whose scale is too small to be stored.
const faintShare = 0.1

// Excess is the groups of one tensor whose error is beyond a limit.
type Excess struct {
	Groups int64
	Worst  Group
}

// Beyond finds the groups whose relative error passes a limit. It reads both sides again only if Measure has seen one.
func Beyond(ctx context.Context, env *analysis.Env, w Weights, limit float64) (excess Excess, err error) {
	loss, err := Measure(ctx, env, w, nil)
	if err != nil || loss.WorstGroup <= limit {
		return excess, err
	}
	scales, err := ScalesOf(ctx, env, w)
	if err != nil {
		return excess, err
	}
	leastSquare := faintShare * faintShare * loss.Squares / float64(loss.Finite)
	for number := range w.Layout.Matrices {
		var undone Scales
		if scales != nil {
			undone = scales[number]
		}
		err := matrix{w, env, number}.eachGroup(ctx, undone, func(box tensor.Box, sums energy) {
			sums.weights = math.Max(sums.weights, leastSquare*float64(box.Count()))
			excess.add(Group{Matrix: number, Box: box, RelF: sums.relF()}, limit)
		})
		if err != nil {
			return excess, err
		}
	}
	return excess, nil
}

func (e *Excess) add(group Group, limit float64) {
	if group.RelF <= limit {
		return
	}
	e.Groups++
	if group.RelF > e.Worst.RelF {
		e.Worst = group
	}
}

func (m matrix) eachGroup(ctx context.Context, scales Scales, visit func(tensor.Box, energy)) error {
	groups := gatherer{grid: m.grid(), finish: visit}
	look := func(b band) (groupRows, error) {
		b.zeroNonFinite()
		return groups.sum(b), nil
	}
	return eachBand(ctx, m, scales, look, groups.add)
}
