package tql_test

import (
	"fmt"
	"slices"
	"testing"

	"tensormorph/internal/model"
	"tensormorph/internal/stats"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
)

func TestAFilterOfManyTensorsKeepsTheirOrderAndCountsTheUndecided(t *testing.T) {
	tensors := make([]testkit.Tensor, 5000)
	for i := range tensors {
		tensors[i] = testkit.F32(fmt.Sprint("w", i), []int64{1}, 1)
	}
	graph := openTensors(t, tensors...).Graph
	// Of every three tensors one passes, one fails, and one is not indexed.
	profiles := map[*model.Node]*stats.Profile{}
	var passing []*model.Node
	for i, node := range graph.Tensors() {
		switch i % 3 {
		case 0:
			profiles[node] = &stats.Profile{Summary: stats.Summary{NaN: 1}}
			passing = append(passing, node)
		case 1:
			profiles[node] = &stats.Profile{Summary: stats.Summary{Finite: 1}}
		}
	}
	source := tql.Source{Graph: graph, Profile: func(node *model.Node) *stats.Profile { return profiles[node] }}
	for text, want := range map[string][]*model.Node{"nan_count > 0": passing, "nan_count > 0 | top 3": passing[:3]} {
		query, err := tql.CompileFilter(text)
		testkit.Check(t, err)
		plan, err := query.Bind(source)
		testkit.Check(t, err)
		matches, err := plan.Filter(t.Context())
		testkit.Check(t, err)
		if !slices.Equal(matches.Nodes, want) || matches.Undecided != len(tensors)/3 {
			t.Errorf("%s: %d matches and %d undecided", text, len(matches.Nodes), matches.Undecided)
		}
	}
}
