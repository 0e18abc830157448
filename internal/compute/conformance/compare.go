package conformance

import (
	"fmt"
	"math"
	"slices"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

func compareCases(types []tensor.DType) []testCase {
	return pairCases(slices.Concat(usualPairs(), retunedPairs(wide), faintPairs()), types)
}

// pairCases makes a case of each pair in each type, and in each mixture of types if the pair asks for that.
func pairCases(pairs []pairPattern, types []tensor.DType) []testCase {
	var cases []testCase
	for _, typeA := range types {
		for _, typeB := range types {
			for _, pair := range pairs {
				if typeA != typeB && !pair.mixed {
					continue
				}
				name := fmt.Sprintf("%s to %s %s", typeA, typeB, pair.name)
				cases = append(cases, testCase{name, func(backend accelerator.Backend) error {
					a, b := pair.in(typeA, typeB)
					return checkPairs(backend, a, b)
				}})
			}
		}
	}
	return cases
}

func checkPairs(backend accelerator.Backend, a, b input) error {
	want := definePairs(a, b)
	return a.resident(backend, func(viewA accelerator.View) error {
		return b.resident(backend, func(viewB accelerator.View) error {
			got, err := twice(func() ([]stats.Pair, error) {
				tiles := soiled[stats.Pair](len(want))
				return tiles, backend.Compare(viewA, viewB, tiles)
			}, bitsOf)
			if err != nil {
				return err
			}
			return each("tile", len(want), func(i int) error { return want[i].judge(&got[i]) })
		})
	})
}

// definedPair adds the magnitudes of the terms of two signed sums, which their errors are measured against.
type definedPair struct {
	stats.Pair
	sumAbsAB, sumAbsAD float64
}

func definePairs(a, b input) []definedPair {
	across := tilesIn(a.cols)
	tiles := make([]definedPair, tilesIn(a.rows)*across)
	for row := range a.rows {
		for col := range a.cols {
			tile := &tiles[row/stats.TileSide*across+col/stats.TileSide]
			before, after := a.at(row, col), b.at(row, col)
			tile.Add(before, after)
			if stats.IsFinite(before) && stats.IsFinite(after) {
				tile.sumAbsAB += math.Abs(before * after)
				tile.sumAbsAD += math.Abs(before * (after - before))
			}
		}
	}
	return tiles
}

func (want *definedPair) judge(got *stats.Pair) error {
	return first(
		equal("the count of finite pairs", got.Finite, want.Finite),
		equal("the count of other pairs", got.NonFinite, want.NonFinite),
		equal("the count of new NaN and Inf", got.NewNonFinite, want.NewNonFinite),
		equal("the count of changed pairs", got.Changed, want.Changed),
		equal("the count of identical pairs", got.Identical, want.Identical),
		equal("the count of new zeros", got.Collapsed, want.Collapsed),
		identical("the greatest change", got.MaxAbsD, want.MaxAbsD),
		near("the sum of A²", got.SumAA, want.SumAA, want.SumAA),
		near("the sum of B²", got.SumBB, want.SumBB, want.SumBB),
		near("the sum of A × B", got.SumAB, want.SumAB, want.sumAbsAB),
		near("the sum of A × d", got.SumAD, want.SumAD, want.sumAbsAD),
		near("the sum of d", got.SumD, want.SumD, want.SumAbsD),
		near("the sum of |d|", got.SumAbsD, want.SumAbsD, want.SumAbsD),
		near("the sum of d²", got.SumDD, want.SumDD, want.SumDD),
		near("the sum of d⁴", got.SumDDDD, want.SumDDDD, want.SumDDDD),
	)
}
