package ops

import (
	"context"
	"slices"
	"sync"

	"tensormorph/internal/compute/vector"
	"tensormorph/internal/tensor"
)

// thinning is a way to drop a part of a delta.
type thinning struct {
	params   []Param
	isRandom bool
	// prepare gets a call of the base and one operand, with a density above 0 and below 1. It is nil to drop nothing.
	prepare func(c Call, density float64, luck mask) (thinner, error)
}

// thinner is a thinning of one operand's delta. The zero thinner drops nothing.
type thinner struct {
	keepsNothing bool
	// apply changes a run of the delta in place, and may use the run's spares. It never drops NaN or ±Inf.
	apply     func(delta []float32, in *run)
	needs     []tensor.Pass
	rowLength int64
	// figures are for the Inspector.
	figures []thinnerFigure
}

type thinnerFigure struct {
	label string
	value func() float32
}

func (t thinner) terms() (terms []tensor.Term) {
	for _, figure := range t.figures {
		terms = append(terms, tensor.Term{Label: figure.label, Value: float64(figure.value())})
	}
	return terms
}

var densityParam = Param{
	Name: "density", PerOperand: true, Default: 1, Limits: atLeastZero, IsShare: true, Slider: [2]float64{0, 1},
	Summary: "The share of this model's changes that is kept. From 1 on, all are.",
}

var (
	byMagnitude = thinning{params: []Param{densityParam}, prepare: keepLargestDeltas}
	atRandom    = thinning{params: []Param{densityParam}, isRandom: true, prepare: keepRandomDeltas}
	byBand      = thinning{prepare: keepMiddleDeltas, params: []Param{densityParam, {
		Name: "gamma", PerOperand: true, Default: 0.01, Limits: unitRange, Slider: [2]float64{0, 0.1},
		Summary: "The share of this model's changes that is dropped for being the largest.",
	}}}
	byRank = thinning{prepare: keepDeltasByRank, isRandom: true, params: []Param{densityParam, {
		Name: "epsilon", PerOperand: true, Default: 0.15, Limits: &[2]float64{0, 0.5}, Slider: [2]float64{0, 0.5},
		Summary: "The chance of being kept rises from density − epsilon for a row's smallest change to density + epsilon.",
	}}}
)

// of prepares the thinning of one operand's delta.
func (t thinning) of(c Call, operand int) (thinner, error) {
	if t.prepare == nil {
		return thinner{}, nil
	}
	own, luck := c.only(operand), newMask(c.Seed, operand)
	density := own.Operands[0].Params.Number("density")
	if density <= 0 || density >= 1 {
		return thinner{keepsNothing: density <= 0}, nil
	}
	thin, err := t.prepare(own, density, luck)
	if err != nil || !c.Params.Truth("rescale") {
		return thin, err
	}
	settings := []any{c.Op, c.Layout, luck}
	for _, param := range t.params {
		settings = append(settings, own.Operands[0].Params.Number(param.Name))
	}
	return thin.rescaled(own, settings), nil
}

// rescaled also restores the delta's L1 norm. The settings are all that the thinning depends on.
func (t thinner) rescaled(c Call, settings []any) thinner {
	const leastNorm = 1e-7
	type norms struct{ before, after float64 }
	gain := newPass(c, "Norm of what is kept", func(ctx context.Context) (float32, error) {
		var total norms
		err := scanSpan(ctx, c, span{count: c.Shape().Count(), rowLength: t.rowLength}, func(part *norms, in *run) {
			delta := in.deltas()[0]
			part.before += finiteL1(delta)
			t.apply(delta, in)
			part.after += finiteL1(delta)
		}, func(part *norms) { total.before, total.after = total.before+part.before, total.after+part.after })
		if min(total.before, total.after) < leastNorm {
			return 1, err
		}
		return float32(total.before / total.after), err
	}, settings...)
	return thinner{
		needs: append(t.needs, gain), rowLength: t.rowLength,
		figures: append(t.figures, thinnerFigure{"gain", gain.result}),
		apply: func(delta []float32, in *run) {
			t.apply(delta, in)
			vector.Scale(delta, delta, gain.result())
		},
	}
}

func finiteL1(values []float32) float64 {
	sum := vector.SumAbs(values)
	if isSpoilt(sum) {
		return vector.SumAbs(whereAllFinite([][]float32{values})[0])
	}
	return sum
}

func rankDeltas(c Call) ranking {
	return ranking{call: c, name: "changes", of: func(in *run) []float32 { return in.deltas()[0] }}
}

func cutoffFigure(label string, cut *pass[cutoff]) thinnerFigure {
	return thinnerFigure{label, func() float32 { return cut.result().size() }}
}

func keepLargestDeltas(c Call, density float64, _ mask) (thinner, error) {
	cut := rankDeltas(c).cutoffAt(func(finite int64) int64 { return max(1, shareOf(density, finite)) }, "at least one", density)
	return thinner{
		needs: []tensor.Pass{cut}, figures: []thinnerFigure{cutoffFigure("cut-off", cut)},
		apply: func(delta []float32, in *run) { cut.result().keepLargest(delta, in.start) },
	}, nil
}

func keepMiddleDeltas(c Call, density float64, _ mask) (thinner, error) {
	gamma, ranks := c.Operands[0].Params.Number("gamma"), rankDeltas(c)
	// Where both shares do not fit, the density wins.
	outliers := func(finite int64) int64 { return min(shareOf(gamma, finite), finite-shareOf(density, finite)) }
	counted := ranks.census()
	top := ranks.cutoffAfter(counted, outliers, "above the band", density, gamma)
	bottom := ranks.cutoffAfter(counted, func(finite int64) int64 { return outliers(finite) + shareOf(density, finite) },
		"below the band", density, gamma)
	return thinner{
		needs:   []tensor.Pass{top, bottom},
		figures: []thinnerFigure{cutoffFigure("lower cut-off", bottom), cutoffFigure("upper cut-off", top)},
		apply: func(delta []float32, in *run) {
			top.result().dropLargest(delta, in.start)
			bottom.result().keepLargest(delta, in.start)
		},
	}, nil
}

func keepRandomDeltas(c Call, density float64, luck mask) (thinner, error) {
	chances := sync.OnceValue(func() []float32 {
		return slices.Repeat([]float32{float32(density)}, int(min(runValues, c.Shape().Count())))
	})
	return thinner{apply: func(delta []float32, in *run) { luck.keep(delta, chances(), in.start) }}, nil
}

// keepDeltasByRank ranks within the rows of the layout, so that a stack of experts is treated as separate experts are.
func keepDeltasByRank(c Call, density float64, luck mask) (thinner, error) {
	epsilon, length := c.Operands[0].Params.Number("epsilon"), c.Layout.Cols
	if density-epsilon <= 0 || density+epsilon >= 1 {
		return thinner{}, c.refuse("density %v ± epsilon %v is no probability between 0 and 1", density, epsilon).
			WithCure("make epsilon less than %.4g", min(density, 1-density))
	}
	lowest, rise := float32(density), float32(0)
	if length > 1 {
		lowest, rise = float32(density-epsilon), float32(2*epsilon/float64(length-1))
	}
	return thinner{rowLength: length, apply: func(row []float32, in *run) {
		order, release := orderByMagnitude(row)
		defer release()
		chances := in.spare[0]
		for rank, entry := range order {
			chances[entry.index()] = lowest + float32(float32(rank)*rise)
		}
		luck.keep(row, chances, in.start)
	}}, c.checkRowLength(length)
}
