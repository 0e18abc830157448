package workspace_test

import (
	"context"
	"errors"
	"io/fs"
	"testing"

	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

func readFirstByte(t *testing.T, m *workspace.Model) error {
	return m.Weights[0].ReadAt(t.Context(), make([]byte, 1), 0)
}

func TestAClosedModelKeepsItsFilesUntilItsRequestsEnd(t *testing.T) {
	w := newMachine(t).launch()
	id := wantOpen(t, w, smallModels(t, "a")[0]).ID()
	m, done, err := w.Borrow(id)
	testkit.Check(t, err)
	testkit.Check(t, errors.Join(m.Close(), m.Close(), readFirstByte(t, m)))
	if _, _, err := w.Borrow(id); !errors.Is(err, workspace.ErrNotOpen) || !errors.Is(m.ExplainClosed(context.Canceled), workspace.ErrNotOpen) {
		t.Errorf("a later request gets %v, and one that was cut short %v", err, m.ExplainClosed(context.Canceled))
	}
	done()
	if err := readFirstByte(t, m); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("after the last request, a read gives %v", err)
	}
}

func TestAProgramsWorkOutlastsTheClosingOfItsModel(t *testing.T) {
	w, path := newMachine(t).launch(), smallModels(t, "a")[0]
	opened := wantOpen(t, w, path)
	m, done, err := w.OpenBriefly(t.Context(), path)
	testkit.Check(t, err)
	defer done()
	testkit.Check(t, opened.Close())
	if _, err := m.Query(t.Context(), `model["w"].largest(1)`, func(tql.Cost) error { return nil }); err != nil || m != opened {
		t.Errorf("error %v, and the open model was used: %v", err, m == opened)
	}
}

func TestAProgramLeavesNothingOpen(t *testing.T) {
	w, paths := newMachine(t).launch(), smallModels(t, "a", "b")
	for _, ref := range []string{paths[0], workspace.PairRef(paths[0], paths[1])} {
		m, done, err := w.OpenBriefly(t.Context(), ref)
		testkit.Check(t, err)
		done()
		if err := readFirstByte(t, m); !errors.Is(err, fs.ErrClosed) || len(w.Status().Models) > 0 {
			t.Errorf("%s: a read gives %v, and %v are open", ref, err, w.Status().Models)
		}
	}
}
