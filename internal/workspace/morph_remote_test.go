package workspace_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func (m *machine) publishAs(repository string, seed uint64) (commit string) {
	weights := testkit.Safetensors(normalMatrix("a", seed, 300, 300), normalMatrix("b", seed+1, 300, 300))
	return m.hub.Repo(repository).Commit(hubtest.Files{weightsFile: weights, "config.json": []byte("{}")})
}

func TestARemoteMorphFetchesOnlyWhatIsAskedFor(t *testing.T) {
	machine := newMachine(t)
	machine.publishAs("org/one", 1)
	machine.publishAs("org/two", 3)
	w := machine.launch()
	first := machine.edit(w, api.MorphEdit{Recipe: recipeOf("org/one", "org/two", slerpNode(0.4))})
	machine.hub.ClearLog()
	m := machine.edit(w, api.MorphEdit{Recipe: recipeOf("org/one", "org/two", slerpNode(0.5)), Replaces: first.ID()})
	for _, err := range look(t, m, "b") {
		if !errors.Is(err, workspace.ErrRemote) {
			t.Errorf("a look at remote values gives %v", err)
		}
	}
	_, err := m.Sample(t.Context(), node(t, m, "b"))
	testkit.WantError(t, err, "fetch the tensor")
	if requests := machine.hub.Requests(); len(requests) > 0 {
		t.Errorf("an edit and a look asked %v", requests)
	}

	stated := workspace.RemoteBytes(m.Graph.Tensors()[1:])
	testkit.Check(t, m.Fetch(t.Context(), node(t, m, "b")))
	if errs := look(t, m, "b"); errs != [4]error{} || machine.hub.BytesOf(weightsFile) != stated || stated != 2*tensorBytes {
		t.Errorf("fetched %d bytes of a stated %d, errors %v", machine.hub.BytesOf(weightsFile), stated, errs)
	}
}

func TestASampleOfARemoteMorphTakesTheSameRowsOfEachParent(t *testing.T) {
	machine := newMachine(t)
	const rows, cols = api.SampleBytes / 6000, 1024 // two thirds of a sample, for each parent
	for repository, value := range map[string]float32{"org/one": 1, "org/three": 3} {
		weights := testkit.Safetensors(testkit.F32("w", []int64{rows, cols}, slices.Repeat([]float32{value}, rows*cols)...))
		machine.hub.Repo(repository).Commit(hubtest.Files{weightsFile: weights})
	}
	m := machine.open(recipeFile(t, recipeOf("org/one", "org/three", meanNode)))
	machine.hub.ClearLog()
	excerpt, err := m.Sample(t.Context(), node(t, m, "w"))
	testkit.Check(t, err)
	if mean := figureTexts(excerpt.Figures)["mean"]; !strings.HasSuffix(mean, "2") || machine.hub.BytesOf(weightsFile) > api.SampleBytes {
		t.Errorf("%d bytes give a mean of %s", machine.hub.BytesOf(weightsFile), mean)
	}
}

func TestAPinnedInputIsReadAtItsCommitUntilItIsRepinned(t *testing.T) {
	machine := newMachine(t)
	pinned := machine.publishAs("org/one", 1)
	machine.publishAs("org/two", 3)
	write := func(ref string, changes workspace.RecipeChanges) (folder, commit string) {
		m, err := machine.launch().OpenRecipe(t.Context(), ref, changes)
		testkit.Check(t, err)
		done, err := m.Materialise(t.Context(), api.MorphWrite{Folder: filepath.Join(t.TempDir(), "out")}, func(int64) error { return nil })
		testkit.Check(t, err)
		if done.Hashing.Bytes > 0 {
			t.Errorf("%d bytes were hashed, though the Hub has the hashes", done.Hashing.Bytes)
		}
		return done.Folder, *done.Inputs[0].Commit
	}
	first, _ := write(recipeFile(t, recipeOf("org/one", "org/two", meanNode)), workspace.RecipeChanges{})
	if card, _ := os.ReadFile(filepath.Join(first, "README.md")); !strings.Contains(string(card), "base_model:\n- \"org/one\"\n- \"org/two\"\n") {
		t.Errorf("the card is %s", card)
	}
	_, err := os.Stat(filepath.Join(machine.settings.Hub.CacheDir, "models--org--one", "snapshots", pinned, weightsFile))
	testkit.Check(t, err)

	moved := machine.publishAs("org/one", 5)
	if _, commit := write(filepath.Join(first, "recipe.json"), workspace.RecipeChanges{}); commit != pinned {
		t.Errorf("read %s, not the pin %s", commit, pinned)
	}
	if _, commit := write(filepath.Join(first, "recipe.json"), workspace.RecipeChanges{Repin: true}); commit != moved {
		t.Errorf("read %s, not the head %s", commit, moved)
	}
}
