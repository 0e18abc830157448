package tql

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTheFirstRowsAndTheGroupsAreThoseOfAStableSort(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, distinct := range []int{1, 9, 1 << 16} {
		keys, want := make([]int, 5000), make([]int, 5000)
		for i := range keys {
			keys[i], want[i] = rng.IntN(distinct), i
		}
		comparisons := 0
		compare := func(a, b int) int {
			comparisons++
			return cmp.Compare(keys[a], keys[b])
		}
		slices.SortStableFunc(want, compare)
		for _, wanted := range []int{0, 1, 10, 2500, 6000} {
			comparisons = 0
			if got := firstOf(len(keys), wanted, compare); !slices.Equal(got, want[:min(wanted, len(want))]) {
				t.Errorf("the first %d among %d keys differ", wanted, distinct)
			}
			if wanted <= 10 && comparisons > 2*len(keys) {
				t.Errorf("the first %d took %d comparisons", wanted, comparisons)
			}
		}
		classes := classesOf(len(keys), compare)
		if !slices.Equal(slices.Concat(classes...), want) || len(classes) != len(slices.Compact(slices.Sorted(slices.Values(keys)))) {
			t.Errorf("the %d groups among %d keys differ", len(classes), distinct)
		}
	}
}
