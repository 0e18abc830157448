package tql

import (
	"iter"
	"maps"
	"slices"
	"testing"

	"tensormorph/internal/testkit/surface"
)

func TestSurfaceOfTheLanguage(t *testing.T) {
	var lines []string
	for _, field := range fields {
		lines = append(lines, "field "+field.Name+" "+string(field.Type))
		for _, choice := range field.Choices {
			lines = append(lines, "field "+field.Name+" = "+choice)
		}
	}
	for kind, words := range map[string]iter.Seq[string]{
		"keyword": slices.Values(keywords), "constant": maps.Keys(constants), "suffix": maps.Keys(multiples),
		"function": maps.Keys(functions), "aggregate": maps.Keys(aggregates), "operator": maps.Keys(levelOf),
		"method": maps.Keys(methods), "text method": maps.Keys(affixTests),
	} {
		for word := range words {
			if word != "" {
				lines = append(lines, kind+" "+word)
			}
		}
	}
	surface.Check(t, "tql", lines)
}
