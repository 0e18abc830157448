package workspace_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
	"tensormorph/internal/validate"
	"tensormorph/internal/workspace"
)

// copyWithIndex is a model's copy, which passes for the original by samples and times whether or not it was edited.
func (m *machine) copyWithIndex(isEdited bool) string {
	_, files := m.indexedBeside(false)
	folder := testkit.Folder(m, files)
	if isEdited {
		editOneValue(m.T, filepath.Join(folder, secondShard))
	}
	setTime(m.T, filepath.Join(folder, firstShard), longAgo)
	setTime(m.T, filepath.Join(folder, secondShard), longAgo)
	return folder
}

func validated(t *testing.T, m *workspace.Model) string {
	t.Helper()
	testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()))
	report, err := m.Validate(t.Context(), validate.Options{})
	testkit.Check(t, err)
	var codes []string
	for _, found := range report.Findings {
		codes = append(codes, found.Code)
	}
	return strings.Join(codes, " ")
}

// checkedStatus waits until the only open model is no longer unproven.
func checkedStatus(t *testing.T, w *workspace.Workspace) api.ModelStatus {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if status := w.Status().Models[0]; status.Index != api.IndexUnproven {
			return status
		}
	}
	t.Fatal("the index was never checked")
	return api.ModelStatus{}
}

func TestAnEditBetweenTheSamplesIsToldOfOrFound(t *testing.T) {
	machine := newMachine(t)
	folder := machine.copyWithIndex(true)
	w := machine.launch()
	believing, err := w.Open(t.Context(), folder)
	testkit.Check(t, err)
	wantIndex(t, believing, 0, "can miss an edit")
	if status := w.Status().Models[0]; status.Index != api.IndexUnproven {
		t.Errorf("the status is %+v", status)
	}

	machine.settings.Belief = workspace.NeedProof
	strict := machine.open(folder)
	wantIndex(t, strict, 3, "needs proof")
	if codes := validated(t, strict); !strings.Contains(codes, "non-finite") {
		t.Errorf("validation found %q", codes)
	}

	machine.settings.Belief = workspace.BelieveSamples
	if inUse, doubts := machine.open(folder).PublishedIndexes(); inUse != nil || doubts != nil {
		t.Errorf("with all its own figures, it says %v and %v", inUse, doubts)
	}
}

func TestTheWorkbenchChecksAnUnprovenIndex(t *testing.T) {
	for _, isEdited := range []bool{false, true} {
		machine := newMachine(t)
		folder := machine.copyWithIndex(isEdited)
		machine.settings.Belief = workspace.CheckSamples
		w := machine.launch()
		first, err := w.Open(t.Context(), folder)
		testkit.Check(t, err)
		first.Unindexed(first.Graph.Tensors()) // it learns the published figures, unless the check is quicker
		if status := checkedStatus(t, w); status.Stale != isEdited || (status.Index == api.IndexRefuted) != isEdited {
			t.Fatalf("edited %v: the status is %+v", isEdited, status)
		}
		again, err := w.Open(t.Context(), folder)
		testkit.Check(t, err)
		if (again.ID() != first.ID()) != isEdited || again.Stale() {
			t.Errorf("edited %v: %s was opened again as %s", isEdited, first.ID(), again.ID())
		}
		if codes := validated(t, again); strings.Contains(codes, "non-finite") != isEdited {
			t.Errorf("edited %v: validation found %q", isEdited, codes)
		}
	}
}

func TestWhatAJoinTookOnSamplesStaysMarked(t *testing.T) {
	machine := newMachine(t)
	original, edited := testkit.Folder(t, travellingModel(2)), machine.copyWithIndex(true)
	parts, _ := machine.writeParts(2, func() string { return original })
	for _, join := range []struct{ model, from string }{{original, parts}, {edited, parts}, {edited, edited}} {
		joiner := machine.elsewhere()
		joined, err := joinFrom(t, joiner.open(join.model), join.from)
		testkit.Check(t, err)
		isWarned := strings.Contains(fmt.Sprint(joined.Warnings), "only samples match")
		isFound := strings.Contains(validated(t, joiner.open(join.model)), "figures-unproven")
		if want := join.model == edited; isWarned != want || isFound != want {
			t.Errorf("%+v: warned %v, and found later %v", join, isWarned, isFound)
		}
	}
}
