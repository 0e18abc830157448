package workspace_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

// serve is a launch with --read-only.
func (m *machine) serve(refs ...string) *workspace.Workspace {
	m.Helper()
	m.settings.ReadOnly = true
	w := m.launch()
	for _, ref := range refs {
		var err error
		if workspace.IsProject(ref) {
			_, err = w.Desk().Open(m.Context(), ref)
		} else {
			_, err = w.Browse(m.Context(), ref)
		}
		testkit.Check(m, err)
	}
	w.Seal()
	return w
}

// smallModels writes one file for each name into a folder, and returns their paths.
func smallModels(t *testing.T, names ...string) (paths []string) {
	folder := t.TempDir()
	for i, name := range names {
		paths = append(paths, filepath.Join(folder, name+".safetensors"))
		testkit.Check(t, os.WriteFile(paths[i], testkit.Safetensors(normalMatrix("w", uint64(i), 4, 4)), 0o600))
	}
	return paths
}

func wantRefused(t *testing.T, w *workspace.Workspace, refs ...string) {
	t.Helper()
	for _, ref := range refs {
		if _, err := w.Open(t.Context(), ref); !errors.Is(err, workspace.ErrReadOnly) {
			t.Errorf("opening %q gives %v", ref, err)
		}
	}
}

func wantOpen(t *testing.T, w *workspace.Workspace, ref string) *workspace.Model {
	t.Helper()
	m, err := w.Open(t.Context(), ref)
	testkit.Check(t, err)
	return m
}

func TestOnlyServedModelsOpen(t *testing.T) {
	machine, paths := newMachine(t), smallModels(t, "a", "b..2", "c")
	a, b, other := paths[0], paths[1], paths[2]
	onHub, _ := machine.publish()
	w := machine.serve(a, b)
	for _, ref := range []string{a, b, a + ".." + b, workspace.PairRef(b, a)} {
		wantOpen(t, w, ref)
	}
	wantRefused(t, w, "", other, filepath.Dir(a), other+".missing", "demo:base", "demo:run", onHub, "git:"+a+"@HEAD", a+"@1",
		a+".."+other, workspace.PairRef(other, b), a+"+"+b, a+"+demo:run", `recipe:{}`, machine.hub.URL+"/org/model/resolve/main/"+weightsFile)
	if requests := machine.hub.Requests(); len(requests) > 0 {
		t.Errorf("the Hub was asked for %v", requests)
	}
}

func TestWhatAServedModelIsMadeOfIsNotServed(t *testing.T) {
	input := smallModels(t, "a")[0]
	recipe := filepath.Join(t.TempDir(), "merge.yml")
	text := fmt.Sprintf("merge_method: linear\nmodels:\n  - model: %s\n    parameters: {weight: 1}\n", input)
	testkit.Check(t, os.WriteFile(recipe, []byte(text), 0o600))
	w := newMachine(t).serve(recipe, "demo:base+demo:run")
	wantOpen(t, w, workspace.PairRef(recipe, recipe))
	wantRefused(t, w, input, "demo:base", "demo:run")
}

func TestGoingToAStepLeavesThoseOfOthersOpen(t *testing.T) {
	w := newMachine(t).serve("demo:run")
	mine := wantOpen(t, w, "demo:run@0")
	theirs, err := mine.GoToStep(t.Context(), 1)
	testkit.Check(t, err)
	if listed := w.Status().Models; len(listed) != 3 || wantOpen(t, w, theirs.Ref) != theirs {
		t.Errorf("the open models are %+v", listed)
	}
}

func TestAServedBranchStaysAtItsCommit(t *testing.T) {
	machine := newMachine(t)
	pinned, _ := machine.publish()
	w := machine.serve("org/model")
	later := machine.hub.Repo("org/model").Commit(hubtest.Files{"README.md": []byte("later")})
	if pair := wantOpen(t, w, "org/model..org/model"); pair.Ref != workspace.PairRef(pinned, pinned) {
		t.Errorf("the pair is %s", pair.Ref)
	}
	wantRefused(t, w, "org/model@"+later)
}

func TestAVisitorDownloadsOnlyALittleAtATime(t *testing.T) {
	machine := newMachine(t)
	ref, _ := machine.publish()
	machine.settings.FetchLimit = tensorBytes * 3 / 2
	m := wantOpen(t, machine.serve(ref), ref)
	machine.hub.ClearLog()
	_, queryErr := m.QueryPage(t.Context(), api.QueryRequest{Text: "tensor.rms > 0", Confirmed: true})
	for _, err := range []error{m.Fetch(t.Context(), m.Graph.Root), m.Index(t.Context(), m.Graph.Tensors()), queryErr} {
		if !errors.Is(err, workspace.ErrReadOnly) || machine.hub.BytesOf(weightsFile) > 0 {
			t.Errorf("error %v, after %d bytes", err, machine.hub.BytesOf(weightsFile))
		}
	}
	request := workspace.AsOneRequest(t.Context())
	testkit.Check(t, m.Fetch(request, node(t, m, "a")))
	if err := m.Fetch(request, node(t, m, "b")); !errors.Is(err, workspace.ErrReadOnly) {
		t.Errorf("a second tensor in one request gives %v", err)
	}
	testkit.Check(t, m.Fetch(workspace.AsOneRequest(t.Context()), node(t, m, "b")))
}

func TestAServedProjectIsItsFileWithoutTheDraft(t *testing.T) {
	machine, paths := newMachine(t), smallModels(t, "a", "b", "c", "d")
	file := filepath.Join(t.TempDir(), "team.tmproj")
	own := machine.launch()
	wantOpen(t, own, workspace.PairRef(paths[0], paths[1]))
	_, err := own.Desk().Save(t.Context(), api.SaveRequest{Path: file})
	testkit.Check(t, err)
	unsaved := api.ProjectContent{Notes: []api.Note{{Text: "private", On: api.Spot{Address: "/"}}}}
	_, err = own.Desk().Edit(t.Context(), api.ProjectEdit{After: unsaved, Model: wantOpen(t, own, paths[3]).ID()})
	testkit.Check(t, err)

	w := machine.serve(file, paths[2])
	state, err := w.Desk().Open(t.Context(), w.Desk().State().Path)
	if err != nil || len(state.Content.Notes) > 0 || len(w.Status().Models) != 2 || len(w.Start().Served) != 4 {
		t.Errorf("error %v, notes %v, open %v, served %v", err, state.Content.Notes, w.Status().Models, w.Start().Served)
	}
	wantOpen(t, w, workspace.PairRef(paths[1], paths[2]))
	wantRefused(t, w, paths[3])
	if _, err := w.Desk().Open(t.Context(), ""); !errors.Is(err, workspace.ErrReadOnly) {
		t.Errorf("closing the project gives %v", err)
	}
}
