package workspace_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
)

// saveMappedPair saves a comparison in which the user has matched two tensors, and returns the project and B's folder.
func (m *machine) saveMappedPair() (path, b string) {
	root := m.TempDir()
	a, b := filepath.Join(root, "a"), filepath.Join(root, "b")
	testkit.Write(m, filepath.Join(a, weightsFile), testkit.Safetensors(vector("kept", 1), vector("before", 1, 2)))
	testkit.Write(m, filepath.Join(b, weightsFile), testkit.Safetensors(vector("kept", 1), vector("after", 3, 5)))
	w := m.launch()
	plain, err := w.Open(m.Context(), a+".."+b)
	testkit.Check(m, err)
	_, err = plain.Remap(m.Context(), api.Mapping{Overrides: []api.Override{{A: "before", B: "nowhere"}}})
	testkit.WantError(m, err, "nowhere")
	mapped, err := plain.Remap(m.Context(), api.Mapping{Overrides: []api.Override{{A: "before", B: "after"}}})
	testkit.Check(m, err)
	if again, _ := w.Open(m.Context(), plain.Ref); again != mapped || mapped.ID() == plain.ID() {
		m.Error("the mapped pair has not taken the plain one's place")
	}
	if !w.Desk().State().Unsaved {
		m.Error("a mapping does not count as work")
	}
	testkit.Check(m, mapped.Close())
	if again, _ := w.Open(m.Context(), plain.Ref); again.Comparison().Comparable != 2 {
		m.Error("closing the pair lost its mapping")
	}
	saved, err := w.Desk().Save(m.Context(), api.SaveRequest{Path: filepath.Join(root, "p")})
	testkit.Check(m, err)
	return saved.Project.Path, b
}

func TestAProjectKeepsAPairsMappingWhenASideMoves(t *testing.T) {
	m := newMachine(t)
	path, b := m.saveMappedPair()
	testkit.Check(t, os.Rename(b, b+"-moved"))
	w := m.launch()
	state, err := w.Desk().Open(t.Context(), path)
	testkit.Check(t, err)
	lost, saved := state.Links[0], state.Content.Models[0].Pair
	want := api.SavedOverride{A: api.SavedTensor{Address: "/before", Name: "before"}, B: api.SavedTensor{Address: "/after", Name: "after"}}
	if lost.State != "missing" || filepath.Base(lost.Match) != "b-moved" || saved.A[0].Path != "a" || saved.Overrides[0] != want {
		t.Fatalf("the link is %+v, of %+v", lost, saved)
	}
	outcome, err := w.Desk().Relink(t.Context(), api.RelinkRequest{Model: lost.Model, Ref: lost.Match})
	testkit.Check(t, err)
	pair, err := w.Model(outcome.Project.Links[0].Open)
	testkit.Check(t, err)
	if got := valuesOf(t, pair, "before"); !slices.Equal(got, []float64{2, 3}) {
		t.Errorf("the mapped tensor changes by %v", got)
	}
}

func TestAMappingThatNoLongerFitsIsLeftAsideAndNotLost(t *testing.T) {
	m := newMachine(t)
	path, b := m.saveMappedPair()
	testkit.Write(t, filepath.Join(b, weightsFile), testkit.Safetensors(vector("kept", 1)))
	desk, state := m.openProject(path)
	accepted, err := desk.Relink(t.Context(), api.RelinkRequest{Model: state.Links[0].Model, Ref: b, Force: true})
	testkit.Check(t, err)
	if link := accepted.Project.Links[0]; link.Open == "" || link.Problem == nil {
		t.Fatalf("the link is %+v", link)
	}
	saved, err := desk.Save(t.Context(), api.SaveRequest{})
	testkit.Check(t, err)
	if overrides := saved.Project.Content.Models[0].Pair.Overrides; len(overrides) != 1 {
		t.Errorf("saving left %+v", overrides)
	}
}
