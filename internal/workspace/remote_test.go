package workspace_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

const (
	weightsFile = "model.safetensors"
	tensorBytes = 300 * 300 * 4
)

// publish puts three tensors on the Hub, and returns the pinned reference and the file's size.
func (m *machine) publish() (ref string, bytes int64) {
	content := testkit.Safetensors(normalMatrix("a", 1, 300, 300), normalMatrix("b", 2, 300, 300), normalMatrix("c", 3, 300, 300))
	commit := m.hub.Repo("org/model").Commit(hubtest.Files{weightsFile: content, "config.json": []byte("{}")})
	return "org/model@" + commit, int64(len(content))
}

// look does all that the workbench does for a selected tensor, and returns the errors.
func look(t *testing.T, m *workspace.Model, name string) [4]error {
	selected := node(t, m, name)
	_, err := m.Figures(t.Context(), selected)
	testkit.Check(t, err)
	var errs [4]error
	_, errs[0] = m.Patch(t.Context(), selected, workspace.PatchPlace{})
	_, errs[1] = m.Scalar(t.Context(), selected, api.Cell{})
	_, errs[2] = m.Texts(t.Context(), selected, api.Cell{}, 2, 2)
	_, errs[3] = m.Distribution(t.Context(), selected)
	return errs
}

func TestOnlyAFetchBringsWeightsAndOnlyOnce(t *testing.T) {
	machine := newMachine(t)
	ref, _ := machine.publish()
	m, err := machine.launch().Browse(t.Context(), "org/model")
	testkit.Check(t, err)
	machine.hub.ClearLog()
	for _, err := range look(t, m, "b") {
		if !errors.Is(err, workspace.ErrRemote) {
			t.Errorf("a look at remote values gives %v", err)
		}
	}
	if detail, _ := m.Detail("b"); detail.RemoteBytes != tensorBytes || len(machine.hub.Requests()) > 0 {
		t.Errorf("%d bytes are remote, after %v", detail.RemoteBytes, machine.hub.Requests())
	}

	testkit.Check(t, m.Fetch(t.Context(), node(t, m, "b")))
	if errs := look(t, m, "b"); errs != [4]error{} || machine.hub.BytesOf(weightsFile) != tensorBytes {
		t.Errorf("fetched %d bytes, errors %v", machine.hub.BytesOf(weightsFile), errs)
	}

	machine.hub.ClearLog()
	if errs := look(t, machine.open(ref), "b"); errs != [4]error{} || len(machine.hub.Requests()) > 0 {
		t.Errorf("a second look asked %v, errors %v", machine.hub.Requests(), errs)
	}
}

func TestIndexingAWholeModelFillsTheHubsCache(t *testing.T) {
	machine := newMachine(t)
	ref, size := machine.publish()
	m := machine.open(ref)
	testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()))
	if served := machine.hub.BytesOf(weightsFile); served != size {
		t.Errorf("fetched %d bytes of a file of %d", served, size)
	}
	for _, name := range []string{weightsFile, "config.json"} {
		_, err := os.Stat(filepath.Join(machine.settings.Hub.CacheDir, "models--org--model", "snapshots", m.Commit, name))
		testkit.Check(t, err)
	}
}

func TestUnwritableCacheStillServesRemoteTensors(t *testing.T) {
	machine := newMachine(t)
	machine.settings.CacheDir = filepath.Join(testkit.Folder(t, map[string][]byte{"file": {}}), "file")
	ref, _ := machine.publish()
	w := machine.launch()
	m, err := w.Open(t.Context(), ref)
	testkit.Check(t, err)
	testkit.Check(t, m.Fetch(t.Context(), node(t, m, "c")))
	if errs := look(t, m, "c"); errs != [4]error{} {
		t.Error(errs)
	}
	testkit.WantError(t, w.CacheProblem(), "TMORPH_CACHE")
}

func TestRemoteModelsOfEveryKindGiveTheFiguresOfLocalOnes(t *testing.T) {
	for _, paths := range [][]string{
		{"format/gguf/testdata/assorted.gguf"},
		{"format/pytorch/testdata/views.pt"},
		{"format/pytorch/testdata/views.deflated.pt"},
		{"format/numpy/testdata/deflated.npz"},
		{"format/onnx/testdata/types.onnx", "format/onnx/testdata/types.data"},
		{"demo/q4/model.safetensors", "demo/q4/config.json"},
	} {
		machine, files := newMachine(t), hubtest.Files{}
		for _, path := range paths {
			content, err := os.ReadFile(filepath.Join("..", path))
			testkit.Check(t, err)
			files[filepath.Base(path)] = content
		}
		machine.hub.Repo("org/model").Commit(files)
		local, remote := machine.open(testkit.Folder(t, files)), machine.open("org/model")
		testkit.Check(t, local.Index(t.Context(), local.Graph.Tensors()))
		for _, one := range remote.Graph.Tensors() {
			testkit.Check(t, remote.Fetch(t.Context(), one))
		}
		got, want := remote.Stats(remote.Graph.Tensors()).Tensors, local.Stats(local.Graph.Tensors()).Tensors
		// A Subject holds a function, which DeepEqual finds unequal to every other.
		for _, one := range slices.Concat(got, want) {
			one.Subject.Spectral = nil
		}
		if !reflect.DeepEqual(got, want) || remote.Describe().Root.Health.Indexed == 0 {
			t.Errorf("%s: remote and local figures differ", paths[0])
		}
	}
}
