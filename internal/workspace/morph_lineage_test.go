package workspace_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

// lineageCase is what scripts/fixtures/lineage_numpy.py records of one merge.
type lineageCase struct {
	Nodes     json.RawMessage
	Signs     string
	Figures   map[string]map[string]*float64
	Conflicts []float32
}

var exactly = api.LineageRequest{Effort: "exact"}

func forEachLineageCase(t *testing.T, check func(t *testing.T, m *workspace.Model, want lineageCase)) {
	var cases map[string]lineageCase
	testkit.ReadJSON(t, "testdata/lineage/expected.json", &cases)
	inputs := map[string]map[string]string{}
	for _, name := range []string{"base", "a", "b"} {
		folder, _ := filepath.Abs(filepath.Join("testdata/lineage", name))
		inputs[name] = map[string]string{"model": folder}
	}
	for name, want := range cases {
		t.Run(name, func(t *testing.T) {
			text, _ := json.Marshal(map[string]any{"format": "tmorph-recipe", "version": 1, "inputs": inputs, "nodes": want.Nodes, "result": "n"})
			check(t, offlineMachine(t).open(recipeFile(t, string(text))), want)
		})
	}
}

func compareLineage(t *testing.T, subject string, got, want map[string]*float64) {
	t.Helper()
	for id, expected := range want {
		switch found := got[id]; {
		case found == nil || expected == nil:
			if found != expected {
				t.Errorf("%s of %s: defined is %t", id, subject, found != nil)
			}
		case math.Abs(*found-*expected) > testkit.Tolerance*math.Abs(*expected)+1e-7:
			t.Errorf("%s of %s is %v, want %v", id, subject, *found, *expected)
		}
	}
}

func numbersOfBead(bead api.Bead, parents []string) map[string]*float64 {
	numbers := map[string]*float64{}
	for _, figure := range bead.Figures {
		numbers[figure.ID] = figure.Value
	}
	for _, parent := range bead.Parents {
		for _, figure := range []api.Figure{parent.Share, parent.Distance} {
			numbers[fmt.Sprintf("%s(%q)", figure.ID, parents[parent.Parent])] = figure.Value
		}
	}
	return numbers
}

func TestAMorphLiesWhereNumPySays(t *testing.T) {
	forEachLineageCase(t, func(t *testing.T, m *workspace.Model, want lineageCase) {
		for reference, figures := range want.Figures {
			got, err := m.Lineage(t.Context(), node(t, m, reference), exactly)
			if testkit.Check(t, err); got.Bead.Standing != "exact" || got.Bead.Signs != want.Signs {
				t.Errorf("%s is %s, with the signs of %s", reference, got.Bead.Standing, got.Bead.Signs)
			}
			compareLineage(t, reference, numbersOfBead(got.Bead, got.Parents), figures)
		}
	})
}

func TestQueriesOfAMorphAgreeWithNumPy(t *testing.T) {
	forEachLineageCase(t, func(t *testing.T, m *workspace.Model, want lineageCase) {
		fields := slices.Sorted(maps.Keys(want.Figures["/"]))
		result, err := m.Query(t.Context(), "select "+strings.Join(fields, ", "), func(tql.Cost) error { return nil })
		if testkit.Check(t, err); len(result.Rows) != 6 {
			t.Fatalf("%d rows", len(result.Rows))
		}
		for _, row := range result.Rows {
			got := map[string]*float64{}
			for i, field := range fields {
				var number *float64
				encoded, _ := json.Marshal(row.Cells[i+1])
				testkit.Check(t, json.Unmarshal(encoded, &number))
				got[field] = number
			}
			name := row.Cells[0].String()
			compareLineage(t, name, got, want.Figures[name])
		}

		conflicts, values := node(t, m, `=model["h.0.mlp.c_fc.weight"].conflicts()`), make([]float32, len(want.Conflicts))
		testkit.Check(t, conflicts.Tensor.Read32(t.Context(), tensor.Run(0, int64(len(values))), values))
		if !slices.Equal(values, want.Conflicts) {
			t.Errorf("the conflicts are %v, want %v", values, want.Conflicts)
		}
	})
}

func TestMistakesInQueriesOfAMorphHaveCures(t *testing.T) {
	machine := offlineMachine(t)
	plain := machine.open("demo:base")
	scaled := machine.open(recipeFile(t, recipeOf("demo:base", "demo:tuned", `{"op": "scale", "of": ["a"], "params": {"factor": 2}}`)))
	for query, want := range map[string]struct {
		model   *workspace.Model
		phrases []string
	}{
		`morph.conflict > 0`:                      {plain, []string{"no morph", "recipe.json"}},
		`model["embed.token"].conflicts()`:        {plain, []string{"no morph"}},
		`morph.share("b") > 0`:                    {scaled, []string{"no parent b", "try a"}},
		`morph.share > 0`:                         {scaled, []string{"the name of one parent"}},
		`model["embed.token.weight"].conflicts()`: {scaled, []string{"only one parent"}},
		`model["embed.token"].T.conflicts()`:      {scaled, []string{"own tensors"}},
	} {
		_, err := want.model.Query(t.Context(), query, func(tql.Cost) error { return nil })
		testkit.WantError(t, err, want.phrases...)
	}
}

func lineageMap(t *testing.T, m *workspace.Model, selected *model.Node, request api.LineageRequest) api.LineageMap {
	t.Helper()
	drawn, err := m.LineageMap(t.Context(), selected, request)
	testkit.Check(t, err)
	return drawn
}

func TestAnEstimateIsMarkedAndAnEditKeepsWhatItLeaves(t *testing.T) {
	machine := offlineMachine(t)
	w := machine.launch()
	first := machine.edit(w, api.MorphEdit{Recipe: recipeOf("demo:base", "demo:tuned", meanNode)})
	estimate := lineageMap(t, first, first.Graph.Root, api.LineageRequest{}).Bead
	if position := estimate.Figures[0]; estimate.Standing != "estimate" || !strings.HasPrefix(position.Text, "≈ 0.") || math.Abs(*position.Value-0.5) > 0.01 {
		t.Errorf("at first it is %s, at %s", estimate.Standing, position.Text)
	}
	lineageMap(t, first, first.Graph.Root, exactly)

	edited := meanNode + `, "cut": {"op": "scale", "of": ["n"], "params": {"factor": 0}, "where": "layer.index == 2"}`
	text := strings.Replace(recipeOf("demo:base", "demo:tuned", edited), `"result": "n"`, `"result": "cut"`, 1)
	second := machine.edit(w, api.MorphEdit{Recipe: text, Replaces: first.ID()})
	for _, column := range lineageMap(t, second, second.Graph.Root, api.LineageRequest{}).Columns {
		if isEdited := column.Bead.Path == "layer.2"; isEdited != (column.Bead.Standing == "estimate") {
			t.Errorf("after the edit, %s is %s", column.Bead.Path, column.Bead.Standing)
		}
	}
}

func TestTheSelectedLayerOpensDownToTheSelection(t *testing.T) {
	m := offlineMachine(t).open(recipeFile(t, recipeOf("demo:base", "demo:tuned", meanNode)))
	for _, column := range lineageMap(t, m, node(t, m, "layer.1.moe.expert.2"), api.LineageRequest{}).Columns {
		var paths []string
		for _, bead := range column.Inside {
			paths = append(paths, bead.Path)
		}
		isOpened := slices.Contains(paths, "layer.1.attn.q_proj.weight") && slices.Contains(paths, "layer.1.moe.expert.3") &&
			slices.Contains(paths, "layer.1.moe.expert.2.up_proj.weight")
		if (column.Bead.Path == "layer.1" && !isOpened) || (column.Bead.Path != "layer.1" && len(paths) > 0) {
			t.Errorf("%s holds %v", column.Bead.Path, paths)
		}
	}
}

func TestAStackedLayerNamesItsSource(t *testing.T) {
	stack := `{"op": "stack", "of": [{"from": "a", "layers": [0, 3]}, {"from": "b", "layers": [1, 4]}]}`
	m := offlineMachine(t).open(recipeFile(t, recipeOf("demo:base", "demo:tuned", stack)))
	drawn := lineageMap(t, m, m.Graph.Root, api.LineageRequest{})
	var sources []string
	for _, column := range drawn.Columns {
		if parents := column.Bead.Parents; column.Layer != nil && len(parents) == 1 && *parents[0].Share.Value == 1 {
			sources = append(sources, fmt.Sprint(drawn.Parents[parents[0].Parent], *parents[0].Layer))
		}
	}
	if got := strings.Join(sources, " "); got != "a0 a1 a2 b1 b2 b3" {
		t.Errorf("the layers come from %s", got)
	}
}

func TestARemoteMorphIsPlacedOnlyAfterConsent(t *testing.T) {
	machine := newMachine(t)
	remote, _ := machine.publish()
	local := testkit.Safetensors(normalMatrix("a", 4, 300, 300), normalMatrix("b", 5, 300, 300), normalMatrix("c", 6, 300, 300))
	m := machine.open(recipeFile(t, recipeOf(testkit.Folder(t, map[string][]byte{"model.safetensors": local}), remote, meanNode)))
	before := workspace.RemoteBytes(m.Graph.Tensors())
	for _, effort := range []string{"", "sample", "exact"} {
		drawn := lineageMap(t, m, m.Graph.Root, api.LineageRequest{Effort: effort})
		if before == 0 || workspace.RemoteBytes(m.Graph.Tensors()) != before || drawn.Bead.Standing != "remote" {
			t.Fatalf("with the effort %q it is %s", effort, drawn.Bead.Standing)
		}
		if effort == "exact" && (drawn.Pending == nil || !strings.Contains(drawn.Pending.Cost, "a download of")) {
			t.Errorf("the cost is %+v", drawn.Pending)
		}
	}
	bead := lineageMap(t, m, m.Graph.Root, api.LineageRequest{Effort: "exact", Confirmed: true}).Bead
	if texts := figureTexts(bead.Figures); bead.Standing != "exact" || texts["morph.position"] != "0.5" {
		t.Errorf("after consent it is %s: %v", bead.Standing, texts)
	}
}

func TestAQueryStatesTheDownloadOfAParentThatTheResultDoesNotRead(t *testing.T) {
	machine := newMachine(t)
	remote, _ := machine.publish()
	local := testkit.Safetensors(normalMatrix("a", 4, 300, 300), normalMatrix("b", 5, 300, 300), normalMatrix("c", 6, 300, 300))
	onlyLocal := `{"op": "linear", "of": [{"from": "a", "params": {"weight": 1}}, "b"], "params": {"weight": 0}}`
	m := machine.open(recipeFile(t, recipeOf(testkit.Folder(t, map[string][]byte{"model.safetensors": local}), remote, onlyLocal)))
	var stated int64
	result, err := m.Query(t.Context(), "morph.position == 0", func(cost tql.Cost) error {
		stated = max(stated, cost.Download)
		return nil
	})
	if testkit.Check(t, err); len(result.Rows) != 3 || stated < 2*tensorBytes || stated > 3*tensorBytes {
		t.Errorf("%d rows, after %d bytes were stated", len(result.Rows), stated)
	}
}
