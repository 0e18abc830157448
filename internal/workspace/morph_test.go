package workspace_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"tensormorph/internal/api"
	"tensormorph/internal/browse"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

// recipeOf has one node, which is the result, on the inputs a and b.
func recipeOf(a, b, node string) string {
	return fmt.Sprintf(`{"format": "tmorph-recipe", "version": 1, "inputs": {"a": {"model": %q}, "b": {"model": %q}},
		"nodes": {"n": %s}, "result": "n"}`, a, b, node)
}

func slerpNode(t float64) string {
	return fmt.Sprintf(`{"op": "slerp", "base": "a", "of": ["b"], "params": {"t": %v}}`, t)
}

const meanNode = `{"op": "linear", "of": ["a", "b"], "params": {"weight": 1}}`

func recipeFile(t *testing.T, text string) string {
	return filepath.Join(testkit.Folder(t, map[string][]byte{"blend.json": []byte(text)}), "blend.json")
}

func (m *machine) edit(w *workspace.Workspace, request api.MorphEdit) *workspace.Model {
	m.Helper()
	outcome, err := w.EditMorph(m.Context(), request)
	testkit.Check(m, err)
	if outcome.Problem != nil {
		m.Fatalf("%+v", outcome.Problem)
	}
	opened, err := w.Model(outcome.Model.ID)
	testkit.Check(m, err)
	return opened
}

// offlineMachine has no server, whose goroutines would keep a bubble's clock from moving.
func offlineMachine(t *testing.T) *machine {
	settings := workspace.Settings{CacheDir: t.TempDir(), ConfigDir: t.TempDir()}
	settings.Hub.Offline = true
	return &machine{T: t, settings: settings}
}

func (m *machine) indexFolders() []os.DirEntry {
	folders, _ := os.ReadDir(filepath.Join(m.settings.CacheDir, "tile-index"))
	return folders
}

func TestDraftsLeaveOnlyTheLatestBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		machine := offlineMachine(t)
		w := machine.launch()
		var drafts []*workspace.Model
		replaces := ""
		for step := range 5 {
			draft := machine.edit(w, api.MorphEdit{Recipe: recipeOf("demo:base", "demo:tuned", slerpNode(0.1*float64(step+1))), Replaces: replaces})
			drafts, replaces = append(drafts, draft), draft.ID()
			_, err := w.Browse(t.Context(), draft.Ref)
			testkit.Check(t, err)
			// The second rests, and so joins the project.
			if time.Sleep(100 * time.Millisecond); step == 1 {
				time.Sleep(2 * time.Second)
			}
		}
		first, last := drafts[0], drafts[4]
		if models := w.Status().Models; len(models) != 1 || models[0].ID != last.ID() || models[0].Health.Indexed != 0 {
			t.Errorf("open: %+v", models)
		}
		if _, err := w.Model(first.ID()); err != nil || look(t, first, "layer.0.attn.q_proj.weight") != [4]error{} {
			t.Errorf("a replaced draft no longer answers: %v", err)
		}

		time.Sleep(time.Minute)
		if _, err := w.Model(first.ID()); !errors.Is(err, workspace.ErrNotOpen) {
			t.Errorf("a replaced draft stays open: %v", err)
		}
		if status := w.Status().Models[0]; status.Health.Indexed != status.Tensors || len(w.Start().Recents) > 0 {
			t.Errorf("at rest: %+v, with the recents %v", status, w.Start().Recents)
		}
		testkit.Check(t, w.Close())
		if left := machine.indexFolders(); len(left) > 0 {
			t.Errorf("the drafts have left %v in the cache", left)
		}

		restored, err := machine.launch().Desk().Open(t.Context(), "")
		testkit.Check(t, err)
		if len(restored.Links) != 1 || restored.Links[0].Open != last.ID() {
			t.Errorf("the next run has %+v", restored.Links)
		}
	})
}

func TestALongDragKeepsTheDraftThatIsDrawnAndFewOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		machine := offlineMachine(t)
		w := machine.launch()
		ids := []string{""}
		for step := range 20 {
			request := api.MorphEdit{Recipe: recipeOf("demo:base", "demo:tuned", slerpNode(0.01*float64(step))), Replaces: ids[step]}
			ids = append(ids, machine.edit(w, request).ID())
			time.Sleep(100 * time.Millisecond)
			_, err := w.Model(ids[1])
			testkit.Check(t, err)
		}
		if _, err := w.Model(ids[2]); !errors.Is(err, workspace.ErrNotOpen) {
			t.Errorf("the second of twenty drafts is still open: %v", err)
		}
	})
}

func TestAnEditWhoseAnswerWasNotAwaitedIsClosedToo(t *testing.T) {
	machine := offlineMachine(t)
	w := machine.launch()
	saved, err := w.Open(t.Context(), recipeFile(t, recipeOf("demo:base", "demo:tuned", slerpNode(0.5))))
	testkit.Check(t, err)
	edit := func(share float64, replaces string) *workspace.Model {
		return machine.edit(w, api.MorphEdit{Recipe: recipeOf("demo:base", "demo:tuned", slerpNode(share)), File: saved.Ref, Replaces: replaces})
	}
	edit(0.6, saved.ID())
	latest := edit(0.7, saved.ID())
	if models := w.Status().Models; len(models) != 2 || models[1].ID != latest.ID() {
		t.Errorf("open: %+v", models)
	}
	if undone := edit(0.5, latest.ID()); undone != saved || len(w.Status().Models) != 1 {
		t.Errorf("undoing all edits gives %s", undone.Ref)
	}
}

func TestADraftSharesTheIndexOfWhatItLeavesAlone(t *testing.T) {
	machine := offlineMachine(t)
	w := machine.launch()
	base, err := w.Open(t.Context(), "demo:base")
	testkit.Check(t, err)
	testkit.Check(t, base.Index(t.Context(), base.Graph.Tensors()))
	const scaled = `{"op": "scale", "of": ["a"], "params": {"factor": 2}, "where": "layer.index == 1"}`
	draft := machine.edit(w, api.MorphEdit{Recipe: recipeOf("demo:base", "demo:tuned", scaled)})
	if due, want := len(draft.Unindexed(draft.Graph.Tensors())), node(t, draft, "layer.1").Tensors; due != want {
		t.Errorf("%d tensors are to be indexed, want %d", due, want)
	}
}

func TestAnEditTakesUpAnInputThatWasRewritten(t *testing.T) {
	machine := offlineMachine(t)
	w := machine.launch()
	weights := func(value float32) []byte { return testkit.Safetensors(testkit.F32("w", []int64{1}, value)) }
	folder := testkit.Folder(t, map[string][]byte{"a.safetensors": weights(1), "b.safetensors": weights(3)})
	b := filepath.Join(folder, "b.safetensors")
	request := api.MorphEdit{Recipe: recipeOf(filepath.Join(folder, "a.safetensors"), b, meanNode)}
	before := machine.edit(w, request)
	testkit.Write(t, b+".new", weights(5))
	testkit.Check(t, os.Rename(b+".new", b))

	_, err := before.WriteMorph(t.Context(), api.MorphWrite{Folder: filepath.Join(folder, "out")})
	testkit.WantError(t, err, "changed since it was opened")
	after := machine.edit(w, request)
	if value, err := after.Scalar(t.Context(), node(t, after, "w"), api.Cell{}); value.Text != "3" || !before.Stale() || after.Stale() {
		t.Errorf("the mean is %q, error %v", value.Text, err)
	}
}

func TestAMorphIsStaleOnceItsRecipeIsEdited(t *testing.T) {
	path := recipeFile(t, recipeOf("demo:base", "demo:tuned", slerpNode(0.5)))
	m := offlineMachine(t).open(path)
	testkit.Write(t, path, []byte(recipeOf("demo:base", "demo:tuned", slerpNode(0.75))))
	if !m.Stale() {
		t.Error("it is not")
	}
}

func TestAFolderListsOnlyItsRecipesAmongJSONAndYAML(t *testing.T) {
	listed, err := browse.Folder(testkit.Folder(t, map[string][]byte{
		"blend.json": []byte(recipeOf("x", "y", meanNode)), "config.json": []byte("{}"),
		"ties.yml": []byte("merge_method: ties\n"), "ci.yaml": []byte("jobs: {}\n"),
	}))
	testkit.Check(t, err)
	var names []string
	for _, entry := range listed.Entries {
		if entry.IsModel {
			names = append(names, entry.Name)
		}
	}
	if !slices.Equal(names, []string{"blend.json", "ties.yml"}) || len(listed.Entries) != 2 {
		t.Errorf("%+v", listed.Entries)
	}
}

// An index outlasts the results of passes, which are not kept for a small tensor.
func TestPassesRunAgainForAMorphThatIsIndexed(t *testing.T) {
	machine := offlineMachine(t)
	spoiled := testkit.Normal(2, 64)
	spoiled[9] = float32(math.Inf(1))
	folder := testkit.Folder(t, map[string][]byte{
		"a.safetensors": testkit.Safetensors(normalMatrix("w", 1, 8, 8)),
		"b.safetensors": testkit.Safetensors(testkit.F32("w", []int64{8, 8}, spoiled...)),
	})
	a := filepath.Join(folder, "a.safetensors")
	const pruned = `{"op": "prune", "of": ["b"], "params": {"density": 0.5}}`
	path := recipeFile(t, recipeOf(a, filepath.Join(folder, "b.safetensors"), pruned))
	for _, ref := range []string{path, workspace.PairRef(a, path)} {
		first := machine.open(ref)
		testkit.Check(t, first.Fetch(t.Context(), first.Graph.Root))

		m := machine.open(ref)
		testkit.Check(t, m.Fetch(t.Context(), m.Graph.Root))
		problems, err := m.Problems(t.Context(), "")
		testkit.Check(t, err)
		if !slices.ContainsFunc(problems.Findings, func(f api.Finding) bool { return strings.HasSuffix(f.Reference, "[1, 1]") }) {
			t.Errorf("%s: %+v", ref, problems.Findings)
		}
		m = machine.open(ref)
		_, err = m.Sample(t.Context(), node(t, m, "w"))
		testkit.Check(t, err)
	}
}

func TestAMorphHasItsInputsTokens(t *testing.T) {
	folder := testkit.Folder(t, tinyGPT2(t, fiveTokens))
	m := offlineMachine(t).open(recipeFile(t, recipeOf(folder, folder, meanNode)))
	value, err := m.Scalar(t.Context(), node(t, m, "wte.weight"), api.Cell{Row: 3})
	if err != nil || value.Token == nil || value.Token.Text != " cat" {
		t.Errorf("%+v, error %v", value.Token, err)
	}
}
