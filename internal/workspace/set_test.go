package workspace_test

import (
	"slices"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func TestSetsAreEditedByAddressesAndFilters(t *testing.T) {
	m := newMachine(t).open("demo:q4")
	const query = "/layer/1/attn/q/weight"
	for _, c := range []struct {
		set, change, operand string
		want                 api.EditedSet
	}{
		{"", "toggle", query, api.EditedSet{Set: query, Active: query, Nodes: 1}},
		{query, "toggle", query, api.EditedSet{}},
		{query, "replace", `module.type == "q"`, api.EditedSet{Set: "/layer/0..3/attn/q/weight", Active: query, Nodes: 4}},
		{"/layer/*/attn/q", "toggle", "/layer/1..2/attn/q", api.EditedSet{
			Set: "/layer/0/attn/q/weight;/layer/3/attn/q/weight", Active: "/layer/0/attn/q/weight", Nodes: 2,
		}},
		{"/embed;/final_norm;/layer/2..3", "invert", "", api.EditedSet{Set: "/layer/0..1", Active: query, Nodes: 2}},
		{query, "remove", query + "/scales", api.EditedSet{Set: query, Active: query, Nodes: 1}},
	} {
		edit := api.SetEdit{Set: c.set, Change: c.change, Operands: []string{c.operand}, Active: []string{query}}
		if got, err := m.EditSet(t.Context(), edit); err != nil || got != c.want {
			t.Errorf("%+v gives %+v and error %v, want %+v", edit, got, err, c.want)
		}
	}
	_, err := m.EditSet(t.Context(), api.SetEdit{Change: "replace", Operands: []string{"layer.index > 9"}})
	testkit.WantError(t, err, "the selection stays")
}

func TestStandingsAreOfNodesSetsAndFilters(t *testing.T) {
	m := newMachine(t).open("demo:base")
	subjects := []string{"/layer/1", "/layer/1/attn/q/weight", "/layer/2", "/layer/*/attn", "layer.index == 0", "/absent"}
	for set, want := range map[string][]string{
		"/layer/1/attn":    {"some", "all", "none", "some", "none", "none"},
		"layer.index <= 1": {"all", "all", "none", "some", "all", "none"},
		"layer.indx <= 1":  {"all", "all", "all", "all", "all", "all"},
	} {
		got, err := m.Standings(t.Context(), api.SetQuestion{Set: set, Subjects: subjects})
		if err != nil || !slices.Equal(got.Standings, want) {
			t.Errorf("%s: standings %v and error %v, want %v", set, got.Standings, err, want)
		}
	}
}

func TestASetsFiguresAreThoseOfItsMembersAsOne(t *testing.T) {
	m := newMachine(t).openTensors(
		testkit.F32("a.weight", []int64{2}, 3, -4),
		testkit.F32("b.weight", []int64{2}, 1000, 1000),
		testkit.F32("c.weight", []int64{1}, 12),
	)
	const set = "/a/weight;/c/weight"
	testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()[:1]))
	partial, err := m.SetSummary(t.Context(), set)
	if got := figureTexts(partial.Figures.Figures); err != nil || got["absmax"] != "≥ 4" || partial.Figures.Covered != 1 {
		t.Errorf("partial figures %+v, error %v", got, err)
	}

	testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()))
	whole, err := m.SetSummary(t.Context(), set)
	got := figureTexts(whole.Figures.Figures)
	if err != nil || got["l2"] != "13" || got["absmax"] != "12" || got["parameters"] != "3" || whole.Tensors != 2 {
		t.Errorf("figures %+v, error %v", got, err)
	}
	table, err := m.SetTable(t.Context(), set, nil, workspace.Order{By: "absmax", Descending: true}, 0, 10)
	if err != nil || table.Total != 2 || table.Rows[0].Node.Name != "c.weight" {
		t.Errorf("table %+v, error %v", table, err)
	}
}

func TestEachKindsFilterFindsAsManyTensorsAsItCounts(t *testing.T) {
	m := newMachine(t).open("demo:q4")
	kinds := m.TensorKinds()
	if !slices.ContainsFunc(kinds, func(kind api.TensorKind) bool { return kind.Label == "attention" }) {
		t.Fatalf("kinds %+v", kinds)
	}
	for _, kind := range kinds {
		if summary, err := m.SetSummary(t.Context(), kind.Filter); err != nil || summary.Tensors != kind.Tensors {
			t.Errorf("%+v finds %d tensors, error %v", kind, summary.Tensors, err)
		}
	}
}
