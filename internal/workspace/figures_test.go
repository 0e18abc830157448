package workspace_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func TestFiguresAgreeWithNumPy(t *testing.T) {
	for ref, recorded := range map[string]string{
		"../../testdata/figures.safetensors": "figures.json",
		"demo:base":                          "demo-base.json",
		"demo:tuned":                         "demo-tuned.json",
	} {
		var reference map[string]testkit.Figures
		testkit.ReadJSON(t, filepath.Join("../../testdata/reference", recorded), &reference)
		machine := newMachine(t)
		fresh := machine.open(ref)
		testkit.Check(t, fresh.Index(t.Context(), fresh.Graph.Tensors()))
		testkit.CompareFigures(t, fresh.Stats(fresh.Graph.Tensors()), reference)

		later := machine.open(ref)
		if due := later.Unindexed(later.Graph.Tensors()); len(due) > 0 {
			t.Errorf("%s: %d tensors were not kept in the index", ref, len(due))
		}
		testkit.CompareFigures(t, later.Stats(later.Graph.Tensors()), reference)
	}
}

func TestGroupFiguresSayWhileTheyArePartialAndLeaveBuffersOut(t *testing.T) {
	m := newMachine(t).openTensors(
		testkit.F32("bn.weight", []int64{2}, 3, -4),
		testkit.F32("bn.bias", []int64{2}, 12, float32(math.NaN())),
		testkit.F32("bn.running_var", []int64{2}, 1000, 1000),
	)
	root := m.Graph.Root
	testkit.Check(t, m.Index(t.Context(), []*model.Node{node(t, m, "bn.weight")}))
	partial, err := m.Figures(t.Context(), root)
	if got := figureTexts(partial.Figures); err != nil || got["absmax"] != "≥ 4" || partial.Covered != 1 || partial.Tensors != 2 {
		t.Errorf("partial figures %+v, error %v", got, err)
	}

	testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()))
	whole, err := m.Figures(t.Context(), root)
	got := figureTexts(whole.Figures)
	if err != nil || got["l2"] != "13" || got["nan_count"] != "1" || got["parameters"] != "4" || got["bits_per_weight"] != "32.00" {
		t.Errorf("figures %+v, error %v", got, err)
	}
	if health := m.Describe().Root.Health; health != (api.Health{Indexed: 3, NonFinite: 1}) {
		t.Errorf("health %+v", health)
	}
}

func TestTableSortsAndPages(t *testing.T) {
	m := newMachine(t).openTensors(
		testkit.F32("w10", nil, 1), testkit.F32("w2", nil, -9), testkit.F32("w3", nil, 5), testkit.F32("w1", []int64{0}))
	testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()))
	for order, want := range map[workspace.Order][]string{
		{By: "name"}:                     {"w2", "w3", "w10"},
		{By: "absmax"}:                   {"w3", "w2", "w1"},
		{By: "absmax", Descending: true}: {"w3", "w10", "w1"},
	} {
		table, err := m.Table(m.Graph.Root, nil, order, 1, 100)
		var got []string
		for _, row := range table.Rows {
			got = append(got, row.Node.Name)
		}
		if err != nil || table.Total != 4 || !slices.Equal(got, want) {
			t.Errorf("%+v gives %q, error %v", order, got, err)
		}
	}
}

func TestSelectAndSearch(t *testing.T) {
	m := newMachine(t).open("demo:base")
	for glob, want := range map[string]int{
		"":                             m.Graph.Root.Tensors,
		"*.q_proj.*":                   int(m.Graph.Architecture.Layers),
		"/layer/0/attn/[qk]/weight":    2,
		"layer.1.attn.v_proj.weight":   1,
		"/layer/0/moe/expert/1":        3,
		"layer.0.moe.expert.[12]":      6,
		"model.layers.0.*norm.weight*": len(m.SearchWithin("layers.0.*norm.weight", nil).Nodes),
	} {
		if got, err := m.Select(glob); err != nil || len(got) != want || want == 0 {
			t.Errorf("%q selects %d tensors, want %d; error %v", glob, len(got), want, err)
		}
	}
	_, err := m.Select("*.nothing")
	testkit.WantError(t, err, "no tensor matches")
	_, err = m.Select("model.embed_token.weight")
	testkit.WantError(t, err, "embed_tokens")
	if found := m.SearchWithin("1 Q_PROJ", nil); found.Total != 1 || found.Nodes[0].Address != "/layer/1/attn/q/weight" {
		t.Errorf("found %+v", found)
	}
}

func TestBrowsingIndexesInTheBackgroundAndSeesChangedFiles(t *testing.T) {
	w := newMachine(t).launch()
	file := filepath.Join(t.TempDir(), "model.safetensors")
	browse := func(tensors ...testkit.Tensor) *workspace.Model {
		if tensors != nil {
			testkit.Write(t, file, testkit.Safetensors(tensors...))
		}
		m, err := w.Browse(t.Context(), file)
		testkit.Check(t, err)
		for status := m.Describe().Root; status.Health.Indexed < status.Tensors; status = m.Describe().Root {
			time.Sleep(time.Millisecond)
		}
		return m
	}
	first := browse(testkit.F32("w", nil, 1))
	if browse() != first {
		t.Error("an unchanged model opened twice")
	}
	second := browse(testkit.F32("w", []int64{2}, 1, 7))
	figures, err := second.Figures(t.Context(), node(t, second, "w"))
	if err != nil || figureTexts(figures.Figures)["max"] != "7" {
		t.Errorf("figures %+v, error %v", figures, err)
	}
	if _, err := w.Model(first.ID()); err == nil || len(w.Status().Models) != 1 {
		t.Error("the old content is still open")
	}
	if recents := w.Start().Recents; len(recents) != 1 || recents[0].Ref != file {
		t.Errorf("recents %+v", recents)
	}
}
