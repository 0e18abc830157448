package whatif

import (
	"context"
	"fmt"
	"slices"

	"tensormorph/internal/analysis"
	"tensormorph/internal/compute/quantise"
)

// methodVersion is part of every cached result's key. Raise it when any scheme's values change.
const methodVersion = 1

// Measure returns a tally for each scheme, which is zero for one that skips the weights. All schemes share one read of
// the values, after one or two for the scales of whole matrices. advance, which may be nil, is told of values done.
func Measure(
	ctx context.Context, env *analysis.Env, w Weights, schemes []Scheme, advance func(values int64),
) ([]Tally, error) {
	if tallies, found := RecallAll(env, w, schemes); found {
		return tallies, nil
	}
	return analysis.Cached(ctx, env, w.Tensor.Identity(), w.key("tallies", schemes...),
		func(ctx context.Context) ([]Tally, error) { return measure(ctx, env, w, schemes, advance) })
}

// Recall returns what Measure has found for one scheme, and reads no values.
func Recall(env *analysis.Env, w Weights, scheme Scheme) (Tally, bool) {
	tallies, found := RecallAll(env, w, []Scheme{scheme})
	if !found {
		return Tally{}, false
	}
	return tallies[0], true
}

// RecallAll is Recall for several schemes. It finds them if they were measured together, or in the standard table.
func RecallAll(env *analysis.Env, w Weights, schemes []Scheme) ([]Tally, bool) {
	tallies := make([]Tally, len(schemes))
	if !slices.ContainsFunc(schemes, func(s Scheme) bool { return s.WhySkipped(w) == "" }) {
		return tallies, true
	}
	if own, found := analysis.Recall[[]Tally](env, w.Tensor.Identity(), w.key("tallies", schemes...)); found {
		return own, true
	}
	table, found := analysis.Recall[[]Tally](env, w.Tensor.Identity(), w.key("tallies", tabled()...))
	for i, scheme := range schemes {
		place := slices.IndexFunc(tabled(), func(s Scheme) bool { return s.Name == scheme.Name })
		if !found || place < 0 {
			return nil, false
		}
		tallies[i] = table[place]
	}
	return tallies, true
}

func (w Weights) key(what string, schemes ...Scheme) string {
	key := fmt.Appendf(nil, "whatif %d %s %v %t", methodVersion, what, w.Layout, w.InOut)
	if !w.Kept.isEmpty() {
		key = fmt.Append(key, " kept ", w.Kept)
	}
	for _, scheme := range schemes {
		key = append(append(key, ' '), scheme.Name...)
	}
	return string(key)
}

func measure(
	ctx context.Context, env *analysis.Env, w Weights, schemes []Scheme, advance func(values int64),
) ([]Tally, error) {
	applied := slices.DeleteFunc(slices.Clone(schemes), func(s Scheme) bool { return s.whyImpossible(w) != "" })
	roundings, err := roundingsOf(ctx, env, w, applied)
	if err != nil {
		return nil, err
	}
	pass := newPass(w, roundings, advance)
	if err := pass.onDevices(ctx, env); err != nil {
		return nil, err
	}
	if err := pass.onCPU(ctx, env); err != nil {
		return nil, err
	}
	tallies := make([]Tally, len(schemes))
	for i, scheme := range schemes {
		if place := slices.Index(applied, scheme); place >= 0 {
			tallies[i] = tallyOf(pass.losses[place], w.Tensor.Shape().Count(), scheme.bits(w))
		}
	}
	return tallies, nil
}

// extentsOf keeps a survey where a device may hold the weights, since the next scheme then needs no read at all.
func extentsOf(ctx context.Context, env *analysis.Env, w Weights, thresholded bool) ([]quantise.Extent, error) {
	survey := func(ctx context.Context) ([]quantise.Extent, error) { return surveyMatrices(ctx, env, w, thresholded) }
	if !env.Backend.MayRound() {
		return survey(ctx)
	}
	return analysis.Cached(ctx, env, w.Tensor.Identity(), w.key(fmt.Sprint("extents ", thresholded)), survey)
}

// roundingsOf returns a list for each matrix, with a rounding for each scheme.
func roundingsOf(ctx context.Context, env *analysis.Env, w Weights, schemes []Scheme) ([][]quantise.Rounding, error) {
	var surveyed, thresholded bool
	for _, scheme := range schemes {
		surveyed = surveyed || scheme.group == perTensor
		thresholded = thresholded || scheme.group == perTensor && scheme.code.Rule == quantise.ByThreshold
	}
	extents := make([]quantise.Extent, w.Layout.Matrices)
	if surveyed {
		var err error
		if extents, err = extentsOf(ctx, env, w, thresholded); err != nil {
			return nil, err
		}
	}
	roundings := make([][]quantise.Rounding, len(extents))
	for matrix, extent := range extents {
		for _, scheme := range schemes {
			roundings[matrix] = append(roundings[matrix], scheme.rounding(w, extent))
		}
	}
	return roundings, nil
}
