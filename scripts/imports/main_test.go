package main

import (
	"slices"
	"testing"
)

func TestCheck(t *testing.T) {
	rules := []rule{{"top", "middle"}, {"middle", "top bottom"}, {"bottom", ""}}
	got := check(rules, `
tensormorph/internal/top fmt tensormorph/internal/middle tensormorph/internal/fault tensormorph/internal/bottom
tensormorph/internal/middle tensormorph/internal/top tensormorph/internal/bottom
tensormorph/internal/fault tensormorph/internal/text
tensormorph/internal/newcomer
`)
	want := []string{
		"top may not import bottom",
		"middle imports top, which lies above it",
		"fault may not import text",
		"newcomer has no rule",
	}
	if !slices.Equal(got, want) {
		t.Errorf("found %q", got)
	}
}
