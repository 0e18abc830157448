package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/metric"
	"tensormorph/internal/storage/git/gittest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func weightsOf(values ...float32) map[string][]byte {
	return map[string][]byte{weightsFile: testkit.Safetensors(testkit.F32("w", []int64{int64(len(values))}, values...))}
}

// annotated opens a model in a new run of the program, writes a note on it, and saves the project.
func (m *machine) annotated(ref, path string) (w *workspace.Workspace, opened *workspace.Model, note api.Note) {
	m.Helper()
	w = m.launch()
	opened, err := w.Open(m.Context(), ref)
	testkit.Check(m, err)
	after := api.ProjectContent{Notes: []api.Note{{On: api.Spot{Name: "w"}, Text: "hot"}}}
	state, err := w.Desk().Edit(m.Context(), api.ProjectEdit{After: after, Model: opened.ID()})
	testkit.Check(m, err)
	_, err = w.Desk().Save(m.Context(), api.SaveRequest{Path: path})
	testkit.Check(m, err)
	return w, opened, state.Content.Notes[0]
}

// resumed opens a project in a new run of the program.
func (m *machine) resumed(path string) (*workspace.Workspace, api.Project) {
	m.Helper()
	w := m.launch()
	state, err := w.Desk().Open(m.Context(), path)
	testkit.Check(m, err)
	return w, state
}

func (m *machine) staleness(w *workspace.Workspace) api.Staleness {
	m.Helper()
	found, err := w.Desk().Staleness(m.Context())
	testkit.Check(m, err)
	return found
}

// wantChange checks that a stale-note's diff opens, and leads from the old value to the new one.
func (m *machine) wantChange(note api.StaleNote, kind string, want float64) {
	m.Helper()
	if note.Kind != kind || note.Diff == "" {
		m.Fatalf("the stale-note is %+v", note)
	}
	pair := m.open(note.Diff)
	changed := node(m, pair, "w")
	testkit.Check(m, pair.Measure(m.Context(), pair.Graph.Tensors()))
	declared, _ := metric.Find("mean_change")
	if got := declared.Of(pair.Subject(changed)); !got.Defined || got.Number != want {
		m.Errorf("%s changes by %+v, not %v", note.Diff, got, want)
	}
	if notes := pair.StaleNotes(m.Context()); len(notes) > 0 {
		m.Errorf("the diff to the new state is itself stale: %+v", notes)
	}
}

func TestAProjectFollowsAGitBranchOnAnotherMachine(t *testing.T) {
	here, r := newMachine(t), gittest.New(t)
	first := r.Commit("First", weightsOf(1))
	folder := filepath.Dir(r.Root)
	w, _, note := here.annotated("git:"+r.Root+"@main", filepath.Join(folder, "study.tmproj"))
	if found := here.staleness(w); len(found.Models)+len(found.Notes) > 0 || note.Against[0].Commit != first {
		t.Errorf("a fresh pin gave %+v and %+v", found, note)
	}
	r.Commit("Card", gittest.Files{"README.md": nil})
	if found := here.staleness(w); len(found.Models) != 1 || len(found.Notes) > 0 {
		t.Errorf("a commit with the same weights gave %+v", found)
	}
	r.Commit("Second", weightsOf(3))

	moved := filepath.Join(t.TempDir(), "a+b")
	testkit.Check(t, os.Rename(folder, moved))
	there := newMachine(t)
	w, state := there.resumed(filepath.Join(moved, "study.tmproj"))
	if source := state.Content.Models[0].Sources[0]; source.Git != "weights" || source.Commit != first || source.Branch != "main" {
		t.Errorf("the source is %+v", source)
	}
	found := there.staleness(w)
	there.wantChange(found.Notes[note.ID], "moved", 2)
	if notes := found.Models[state.Links[0].Open]; len(notes) != 1 || !strings.Contains(notes[0].Problem.Cause, "main has moved past") {
		t.Errorf("the model has %+v", notes)
	}
}

func TestAFileThatChangesUnderItsPin(t *testing.T) {
	machine, r := newMachine(t), gittest.New(t)
	r.Commit("First", weightsOf(1))
	path := filepath.Join(t.TempDir(), "study.tmproj")
	w, opened, note := machine.annotated(r.Root, path)
	r.Write(weightsOf(5))
	found := machine.staleness(w)
	machine.wantChange(found.Models[opened.ID()][0], "changed", 4)
	machine.wantChange(found.Notes[note.ID], "changed", 4)

	w, state := machine.resumed(path)
	link := state.Links[0]
	machine.wantChange(machine.staleness(w).Sources[link.Model], "earlier", 4)
	_, err := w.Desk().Relink(t.Context(), api.RelinkRequest{Model: link.Model, Ref: link.Source, Force: true})
	testkit.Check(t, err)
	found = machine.staleness(w)
	machine.wantChange(found.Notes[note.ID], "earlier", 4)
	if len(found.Sources) > 0 {
		t.Errorf("an accepted change is still stale: %+v", found.Sources)
	}
}

func TestANoteNoticesOneValueOfAnUnversionedFile(t *testing.T) {
	machine, values := newMachine(t), make([]float32, 1<<20)
	folder, path := testkit.Folder(t, weightsOf(values...)), filepath.Join(t.TempDir(), "study.tmproj")
	_, _, note := machine.annotated(folder, path)
	rewritten := func() api.Staleness {
		testkit.Write(t, filepath.Join(folder, weightsFile), weightsOf(values...)[weightsFile])
		w, _ := machine.resumed(path)
		return machine.staleness(w)
	}
	if found := rewritten(); len(found.Notes) > 0 {
		t.Errorf("the same bytes gave %+v", found)
	}
	values[10_000] = 1 // between two of the runs that an identity samples
	if stale := rewritten().Notes[note.ID]; stale.Kind != "earlier" || stale.Diff != "" || !strings.Contains(stale.Problem.Cure, "no commit") {
		t.Errorf("the note has %+v", stale)
	}
}

func TestAProjectAsksTheHubOnlyWhenTheUserDoes(t *testing.T) {
	machine := newMachine(t)
	repo, path := machine.hub.Repo("org/model"), filepath.Join(t.TempDir(), "study.tmproj")
	first := repo.Commit(weightsOf(1))
	_, _, note := machine.annotated("org/model", path)
	second := repo.Commit(weightsOf(2))
	repo.CommitTo(repo.OpenPullRequest(4, "main"), weightsOf(3))

	machine.hub.ClearLog()
	w, state := machine.resumed(path)
	opened, err := w.Model(state.Links[0].Open)
	testkit.Check(t, err)
	listed, err := opened.History(t.Context(), workspace.HistoryRequest{})
	if found := machine.staleness(w); err != nil || !listed.Sources[0].Unasked || len(found.Notes)+len(machine.hub.Requests()) > 0 {
		t.Errorf("%+v and %+v, after %v (%v)", listed, found, machine.hub.Requests(), err)
	}

	listed, err = opened.History(t.Context(), workspace.HistoryRequest{AskHub: true})
	testkit.Check(t, err)
	var offered []string
	for _, revision := range listed.Sources[0].Revisions {
		offered = append(offered, revision.Kind+": "+revision.A+" .. "+revision.B)
	}
	want := "branch: @1 .. @main, pull request:  .. @refs/pr/4, commit: @1 .. @2, commit:  .. "
	if got := strings.NewReplacer("org/model", "", first, "1", second, "2").Replace(strings.Join(offered, ", ")); got != want {
		t.Errorf("it offers %q", got)
	}
	machine.wantChange(machine.staleness(w).Notes[note.ID], "moved", 1)
}
