package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

const notedTensor = "layers.0.up"

func writeWeights(t *testing.T, folder string, seed uint64) string {
	testkit.Check(t, os.MkdirAll(folder, 0o755))
	testkit.Write(t, filepath.Join(folder, "model.safetensors"), testkit.Safetensors(normalMatrix(notedTensor, seed, 4, 4)))
	return folder
}

// saveProject saves the models, with a note on a spot of the first.
func (m *machine) saveProject(path string, on api.Spot, refs ...string) api.Project {
	m.Helper()
	w := m.launch()
	for i, ref := range refs {
		opened, err := w.Open(m.Context(), ref)
		testkit.Check(m, err)
		if i == 0 {
			note := api.ProjectContent{Notes: []api.Note{{ID: "note", On: on, Text: "kept"}}}
			_, err = w.Desk().Edit(m.Context(), api.ProjectEdit{After: note, Model: opened.ID()})
			testkit.Check(m, err)
		}
	}
	saved, err := w.Desk().Save(m.Context(), api.SaveRequest{Path: path})
	testkit.Check(m, err)
	return saved.Project
}

func (m *machine) openProject(path string) (*workspace.Desk, api.Project) {
	m.Helper()
	desk := m.launch().Desk()
	state, err := desk.Open(m.Context(), path)
	testkit.Check(m, err)
	return desk, state
}

func TestAMovedModelIsKeptAndRelinked(t *testing.T) {
	m, root := newMachine(t), filepath.Join(t.TempDir(), "work")
	old, moved := writeWeights(t, filepath.Join(root, "old"), 1), filepath.Join(root, "z-moved")
	decoy := writeWeights(t, filepath.Join(root, "decoy"), 2)
	path := m.saveProject(filepath.Join(root, "p"), api.Spot{Name: notedTensor}, old, "demo:base").Path
	testkit.Check(t, os.Rename(old, moved))

	desk, state := m.openProject(path)
	lost := state.Links[0]
	if lost.State != "missing" || filepath.Base(lost.Match) != "z-moved" || state.Links[1].Open == "" {
		t.Fatalf("the links are %+v", state.Links)
	}
	saved, err := desk.Save(t.Context(), api.SaveRequest{})
	testkit.Check(t, err)
	if content := saved.Project.Content; len(content.Models) != 2 || len(content.Notes) != 1 {
		t.Errorf("saving left %+v", content)
	}

	refused, err := desk.Relink(t.Context(), api.RelinkRequest{Model: lost.Model, Ref: decoy})
	testkit.Check(t, err)
	if refused.Question == "" || refused.Project.Unsaved {
		t.Errorf("other weights were taken: %+v", refused)
	}
	relinked, err := desk.Relink(t.Context(), api.RelinkRequest{Model: lost.Model, Ref: lost.Match})
	testkit.Check(t, err)
	if state = relinked.Project; state.Content.Models[0].Sources[0].Path != "z-moved" || state.Addresses["notes/note"] == "" {
		t.Errorf("relinking gave %+v", state)
	}
}

func TestOpeningAMovedModelRelinksIt(t *testing.T) {
	m, root := newMachine(t), t.TempDir()
	old, moved := writeWeights(t, filepath.Join(root, "old"), 1), filepath.Join(root, "new")
	path := m.saveProject(filepath.Join(root, "p"), api.Spot{Name: notedTensor}, old).Path
	testkit.Check(t, os.Rename(old, moved))

	w := m.launch()
	_, err := w.Desk().Open(t.Context(), path)
	testkit.Check(t, err)
	_, err = w.Open(t.Context(), moved)
	testkit.Check(t, err)
	saved, err := w.Desk().Save(t.Context(), api.SaveRequest{})
	testkit.Check(t, err)
	if state := saved.Project; len(state.Links) != 1 || state.Links[0].Problem != nil || state.Addresses["notes/note"] == "" {
		t.Errorf("the project is %+v", state)
	}
}

func TestAChangedModelOpensAndSaysSo(t *testing.T) {
	m, root := newMachine(t), t.TempDir()
	folder := writeWeights(t, filepath.Join(root, "w"), 1)
	path := m.saveProject(filepath.Join(root, "p"), api.Spot{Address: "/"}, folder).Path
	writeWeights(t, folder, 2)

	desk, _ := m.openProject(path)
	saved, err := desk.Save(t.Context(), api.SaveRequest{})
	testkit.Check(t, err)
	link := saved.Project.Links[0]
	if link.State != "changed" || link.Open == "" {
		t.Fatalf("after a save, the link is %+v", link)
	}
	accepted, err := desk.Relink(t.Context(), api.RelinkRequest{Model: link.Model, Ref: link.Source, Force: true})
	testkit.Check(t, err)
	if link = accepted.Project.Links[0]; link.State != "linked" || link.Open == "" {
		t.Errorf("once accepted, the link is %+v", link)
	}
}

func TestASpotResolvesByNameOrByAddress(t *testing.T) {
	const name, address = "model.layers.1.self_attn.q_proj.weight", "/layer/1/attn/q/weight"
	m := newMachine(t)
	for _, test := range []struct{ name, address, want string }{
		{name, "/an/old/fallback", address},
		{"before.renaming", address, address},
		{name, "/layer/0/attn/q/weight", address},
		{"gone", "/gone", ""},
	} {
		on := api.Spot{Name: test.name, Address: test.address}
		_, state := m.openProject(m.saveProject(filepath.Join(t.TempDir(), "p"), on, "demo:base").Path)
		if got := state.Addresses["notes/note"]; got != test.want {
			t.Errorf("%+v is at %q", test, got)
		}
	}
}

func TestAnAdapterIsASourceOfItsOwn(t *testing.T) {
	m, root := newMachine(t), t.TempDir()
	base := writeWeights(t, filepath.Join(root, "base"), 1)
	adapter := testkit.Folder(t, map[string][]byte{
		"adapter_config.json": []byte(`{"peft_type": "LORA", "r": 1, "lora_alpha": 1}`),
		"adapter_model.safetensors": testkit.Safetensors(
			normalMatrix("base_model.model.layers.0.up.lora_A.weight", 2, 1, 4),
			normalMatrix("base_model.model.layers.0.up.lora_B.weight", 3, 4, 1)),
	})
	testkit.Write(t, filepath.Join(base, "model.safetensors"), testkit.Safetensors(normalMatrix(notedTensor+".weight", 1, 4, 4)))
	path := m.saveProject(filepath.Join(root, "p"), api.Spot{Address: "/"}, base+"+"+adapter).Path
	testkit.Check(t, os.Rename(adapter, filepath.Join(root, "lora")))

	desk, state := m.openProject(path)
	link := state.Links[0]
	relinked, err := desk.Relink(t.Context(), api.RelinkRequest{Model: link.Model, Ref: link.Match})
	testkit.Check(t, err)
	sources := relinked.Project.Content.Models[0].Sources
	if sources[0].Path != "base" || sources[1].Path != "lora" || !strings.Contains(relinked.Project.Links[0].Ref, "+") {
		t.Errorf("relinking gave %+v", relinked)
	}
}

func TestAClosedModelLeavesUnlessItIsUsed(t *testing.T) {
	m := newMachine(t)
	path := m.saveProject(filepath.Join(t.TempDir(), "p"), api.Spot{Address: "/"}, "demo:base", "demo:tuned").Path
	w := m.launch()
	_, err := w.Desk().Open(t.Context(), path)
	testkit.Check(t, err)
	for _, status := range w.Status().Models {
		opened, err := w.Model(status.ID)
		testkit.Check(t, err)
		testkit.Check(t, opened.Close())
	}
	saved, err := w.Desk().Save(t.Context(), api.SaveRequest{})
	testkit.Check(t, err)
	if models := saved.Project.Content.Models; len(models) != 1 || models[0].Label != "demo:base" {
		t.Errorf("the models are %+v", models)
	}
}

func TestAHubModelIsSavedByCommitAndReopensWithoutARequest(t *testing.T) {
	m := newMachine(t)
	pinned, _ := m.publish()
	saved := m.saveProject(filepath.Join(t.TempDir(), "p"), api.Spot{Name: "a"}, "org/model")
	source := saved.Content.Models[0].Sources[0]
	if !strings.HasPrefix(source.Content, "sha256:") || source != (api.ModelSource{Hub: pinned, Branch: "main", Content: source.Content}) {
		t.Errorf("the source is %+v", source)
	}
	m.hub.ClearLog()
	if _, state := m.openProject(saved.Path); state.Addresses["notes/note"] == "" || len(m.hub.Requests()) > 0 {
		t.Errorf("opening gave %+v, after %v", state, m.hub.Requests())
	}
}
