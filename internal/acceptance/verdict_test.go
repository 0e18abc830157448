package acceptance

import (
	"testing"

	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/workspace"
)

// wantOnlyDenseUpdates allows for tensors that training left alone.
func wantOnlyDenseUpdates(t *testing.T, m *workspace.Model, count int) {
	t.Helper()
	evidence, verdicts := m.Evidence()
	updated := 0
	for i, found := range verdicts {
		if found.Kind == verdict.DenseUpdate {
			updated++
		} else if found.Kind != verdict.Unchanged {
			t.Errorf("%s is taken for %s: %s", evidence[i].Node.Name, found.Kind, found.Evidence)
		}
	}
	if updated != count {
		t.Errorf("%d tensors were updated, want %d", updated, count)
	}
}
