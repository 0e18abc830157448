package metrics

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/check"
)

const (
	// tolerance is the relative difference that rounding may leave between two groupings of the same values.
	tolerance = 1e-6
	// roundingOfZero is what may remain of terms that cancel, for specimens whose values are near 1.
	roundingOfZero = 1e-9
	// mostNumbersShown of a state.
	mostNumbersShown = 6

	mergeCure = "keep sums, counts and extremes in the state, and leave means and ratios to finish"
	pureCure  = "let a reply depend on its request alone: on no global variable, clock or random number"
)

// Checks lists what a plugin's metrics and shadings must get right. It is nil for a plugin with neither.
func Checks(p *plugin.Plugin) (checks []check.Check) {
	for _, one := range statisticsOf(p) {
		id := one.declared().ID
		checks = append(checks,
			check.Check{Name: id + ": its unit and companion are known", Run: one.checkRow},
			check.Check{Name: id + ": takes awkward tiles, and repeats its results", Run: one.checkRepeats},
			check.Check{Name: id + ": merge is associative", Run: one.checkAssociative},
			check.Check{Name: id + ": the figure does not depend on the tiling", Run: one.checkTiling},
		)
	}
	for number, declared := range p.Manifest.Shadings {
		name := declared.ID + ": shades awkward tiles, and repeats its results"
		checks = append(checks, check.Check{Name: name, Run: shaderOf(p, number).checkRepeats})
	}
	return checks
}

func (s statistic) checkRow(context.Context) error {
	declared := s.declared()
	if declared.Unit != "" && string(s.unit()) != declared.Unit {
		return fault.New("", "there is no unit %q", declared.Unit).WithCure("leave it out, or use one of %v", units)
	}
	if declared.Companion != "" && s.companion() == "" {
		return fault.New("", "its companion %q is no figure", declared.Companion).
			WithCure("name another metric of this plugin, or a figure that `tmorph stats --help` lists")
	}
	return nil
}

// repeats takes every specimen twice, the second time in reverse order, so that whatever a call leaves behind shows.
func repeats(result func(specimen) (string, error)) error {
	all := slices.Concat(specimens(), extremes())
	results := make([][]string, len(all))
	for _, order := range []iter.Seq2[int, specimen]{slices.All(all), slices.Backward(all)} {
		for i, one := range order {
			got, err := result(one)
			if err != nil {
				return fault.New("", "given %s: %s", one.words, fault.From(err).Cause).
					WithCure("answer any tile with no panic or endless loop, even one value, NaN or Inf")
			}
			results[i] = append(results[i], got)
		}
	}
	for i, both := range results {
		if both[0] != both[1] {
			return fault.New("", "given %s twice, it gave two different results", all[i].words).WithCure(pureCure)
		}
	}
	return nil
}

func (s statistic) checkRepeats(ctx context.Context) error {
	return repeats(func(one specimen) (string, error) {
		mapped, err := s.mapTile(ctx, one.Tile)
		if err != nil {
			return "", err
		}
		twice, err := s.merged(ctx, mapped, mapped)
		return fmt.Sprint(numbersOf(mapped), numbersOf(twice.State), twice.Figure), err
	})
}

func (s shader) checkRepeats(ctx context.Context) error {
	return repeats(func(one specimen) (string, error) {
		one.Values = slices.Clone(one.Values)
		err := s.shade(ctx, one.Tile)
		return fmt.Sprint(one.Values), err
	})
}

func (s statistic) mapAll(ctx context.Context, tiles []specimen) (states []state, err error) {
	states = make([]state, len(tiles))
	for i := 0; i < len(tiles) && err == nil; i++ {
		states[i], err = s.mapTile(ctx, tiles[i].Tile)
	}
	return states, err
}

// merged merges from the left, and finishes.
func (s statistic) merged(ctx context.Context, states ...state) (result outcome, err error) {
	if result.State, err = s.mergeAll(ctx, states); err == nil {
		result.Figure, err = s.finish(ctx, result.State)
	}
	return result, err
}

// checkAssociative compares figures, since two states may differ and mean the same.
func (s statistic) checkAssociative(ctx context.Context) error {
	tiles := specimens()
	states, err := s.mapAll(ctx, tiles)
	if err != nil {
		return err
	}
	for _, triple := range triplesOf(len(tiles)) {
		a, b, c := triple[0], triple[1], triple[2]
		left, err := s.merged(ctx, states[a], states[b], states[c])
		if err != nil {
			return err
		}
		later, err := s.merge(ctx, states[b], states[c])
		if err != nil {
			return err
		}
		right, err := s.merged(ctx, states[a], later)
		if err != nil {
			return err
		}
		if !agree(left.Figure, right.Figure) {
			return fault.New("", "with the tiles a = %s, b = %s and c = %s, merge(merge(a, b), c) gives %s, but merge(a, merge(b, c)) gives %s",
				tiles[a].words, tiles[b].words, tiles[c].words, left, right).WithCure(mergeCure)
		}
	}
	return nil
}

// triplesOf lists every three numbers under count, those with the smallest greatest first.
func triplesOf(count int) (triples [][3]int) {
	for i := range count * count * count {
		triples = append(triples, [3]int{i / count / count, i / count % count, i % count})
	}
	slices.SortStableFunc(triples, func(a, b [3]int) int { return slices.Max(a[:]) - slices.Max(b[:]) })
	return triples
}

// checkTiling catches a merge that is associative and yet wrong, such as one that keeps the first state.
func (s statistic) checkTiling(ctx context.Context) error {
	whole, quarters := quartered()
	states, err := s.mapAll(ctx, append(quarters, whole))
	if err != nil {
		return err
	}
	inParts, err := s.merged(ctx, states[:len(quarters)]...)
	if err != nil {
		return err
	}
	atOnce, err := s.merged(ctx, states[len(quarters)])
	if err != nil || agree(inParts.Figure, atOnce.Figure) {
		return err
	}
	return fault.New("", "%s gives %s as one tile, but %s as four that are merged", whole.words, atOnce, inParts).
		WithCure("make merge give what map would of both parts at once: " + mergeCure)
}

func agree(a, b float64) bool {
	if math.IsNaN(a-b) || math.IsInf(a-b, 0) {
		isUndefined := func(figure float64) bool { return math.IsNaN(figure) || math.IsInf(figure, 0) }
		return isUndefined(a) && isUndefined(b)
	}
	return math.Abs(a-b) <= tolerance*max(math.Abs(a), math.Abs(b))+roundingOfZero
}

func (o outcome) String() string {
	numbers := numbersOf(o.State)
	if len(numbers) > mostNumbersShown {
		return fmt.Sprintf("%.9g", o.Figure)
	}
	return fmt.Sprintf("%.9g (state %s)", o.Figure, strings.ReplaceAll(fmt.Sprintf("%.9g", numbers), " ", ", "))
}
