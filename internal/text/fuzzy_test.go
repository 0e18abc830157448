package text_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/text"
)

func TestFuzzyPrefersCloserMatches(t *testing.T) {
	previous := -1
	for _, name := range []string{"a.LayerNorm", "a.norms", "a.neoreum", "a.rmsnorm", "a.nrom"} {
		cost, matches := text.NewFuzzy("norm").Match(name)
		if !matches || cost <= previous {
			t.Errorf("%s costs %d after %d; matches: %t", name, cost, previous, matches)
		}
		previous = cost
	}
}

func TestFuzzyDoesNotDependOnTheTextsBefore(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"layer", "l", "1", "2", ".", "_", "q", "Proj", "NORM", "é", "è", " "})
	name := rapid.Map(rapid.SliceOfN(pieces, 0, 7), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(rt *rapid.T) {
		query, stem := name.Draw(rt, "query"), name.Draw(rt, "stem")
		reused := text.NewFuzzy(query)
		for _, ending := range append(rapid.SliceOfN(name, 1, 8).Draw(rt, "endings"), "."+query) {
			cost, matches := reused.Match(stem + ending)
			if want, should := text.NewFuzzy(query).Match(stem + ending); matches != should || cost != want {
				rt.Fatalf("%q costs %d, and %d afresh", stem+ending, cost, want)
			}
		}
		if _, matches := reused.Match(query); !matches {
			rt.Fatalf("%q does not match itself", query)
		}
	})
}
