package acceptance

import (
	"testing"

	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func TestARealFineTuneIsADenseUpdateAndNothingSimpler(t *testing.T) {
	_, m := open(t, hubSettings(t), "distilbert/distilbert-base-uncased .. distilbert/distilbert-base-uncased-finetuned-sst-2-english")
	testkit.Check(t, m.Measure(t.Context(), m.Graph.Tensors()))
	wantOnlyDenseUpdates(t, m, 100)
	testkit.Check(t, m.Explain(t.Context(), m.Graph.Tensors()))
	wantOnlyDenseUpdates(t, m, 100)
	if open := m.Comparison().Unexplained; open > 0 {
		t.Errorf("%d verdicts are still provisional", open)
	}
}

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
