package whatif

import (
	"context"
	"fmt"
	"slices"

	"tensormorph/internal/analysis"
	"tensormorph/internal/tensor"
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
	for _, scheme := range schemes {
		key = append(append(key, ' '), scheme.Name...)
	}
	return string(key)
}

func measure(
	ctx context.Context, env *analysis.Env, w Weights, schemes []Scheme, advance func(values int64),
) ([]Tally, error) {
	var surveyed, thresholded bool
	for _, scheme := range schemes {
		surveyed = surveyed || scheme.group == perTensor
		thresholded = thresholded || scheme.group == perTensor && scheme.code.thresholded
	}
	extents := make([]extent, w.Layout.Matrices)
	if surveyed {
		var err error
		if extents, err = surveyMatrices(ctx, env, w, thresholded); err != nil {
			return nil, err
		}
	}
	look := func(b band) []Tally {
		if advance != nil {
			defer advance(int64(len(b.values)))
		}
		return tallyBand(w, b, schemes, extents[b.matrix])
	}
	totals := make([]Tally, len(schemes))
	err := eachBand(ctx, env, w, look, func(_ int64, tallies []Tally) {
		for i := range totals {
			totals[i].Merge(tallies[i])
		}
	})
	for i, scheme := range schemes {
		if totals[i].Values > 0 {
			totals[i].Bits = scheme.bits(w)
		}
	}
	return totals, err
}

// tallyBand takes a row through all schemes while it is in the processor's cache.
func tallyBand(w Weights, b band, schemes []Scheme, matrix extent) []Tally {
	tallies := make([]Tally, len(schemes))
	var applied []int
	for i, scheme := range schemes {
		if scheme.whyImpossible(w) == "" {
			applied = append(applied, i)
		}
	}
	rounded, release := tensor.Scratch[float32](w.inputs())
	defer release()
	nonFinite := b.nonFinite
	for start := 0; start < len(b.values); start += len(rounded) {
		row := b.values[start:][:len(rounded)]
		inRow, _ := slices.BinarySearch(nonFinite, int32(start+len(row)))
		clear(rounded)
		squares := compare(rounded, row).squares
		for _, i := range applied {
			var clipped int
			if code := schemes[i].code; schemes[i].group == perTensor {
				clipped = code.roundTo(rounded, row, code.fit(matrix))
			} else {
				clipped = schemes[i].roundRow(rounded, nil, row)
			}
			for _, place := range nonFinite[:inRow] {
				rounded[int(place)-start] = 0
			}
			left := compare(rounded, row)
			tallies[i].Merge(Tally{
				Values: int64(len(row)), Finite: int64(len(row) - inRow), Zeros: left.zeros - int64(inRow),
				Clipped: int64(clipped), Squares: squares, ErrorSquares: left.squares, LargestError: float64(left.largest),
			})
		}
		nonFinite = nonFinite[inRow:]
	}
	return tallies
}
