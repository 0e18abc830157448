package acceptance

import (
	"math"
	"testing"

	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func TestGPT2sSingularValuesAgreeWithNumPy(t *testing.T) {
	_, m := open(t, hubSettings(t), gpt2)
	compareSpectra(t, m)
}

func compareSpectra(t *testing.T, m *workspace.Model) {
	var reference map[string]struct {
		Top []float64
		All struct {
			Positions []int
			Values    []float64
		}
		StableRank    float64 `json:"stable_rank"`
		EffectiveRank float64 `json:"effective_rank"`
	}
	testkit.ReadJSON(t, "../../testdata/reference/spectra-gpt2.json", &reference)
	for name, want := range reference {
		node, err := m.Node(name)
		testkit.Check(t, err)
		testkit.Check(t, m.Fetch(t.Context(), node))
		got, err := m.Spectrum(t.Context(), node, 0, 0)
		testkit.Check(t, err)

		// Errors are relative to the largest value.
		var worst float64
		for i, value := range want.Top {
			worst = max(worst, math.Abs(got.Values[i]-value)/want.Top[0])
		}
		for i, position := range want.All.Positions {
			worst = max(worst, math.Abs(got.Values[position]-want.All.Values[i])/want.Top[0])
		}
		t.Logf("%s: worst error %.1e", name, worst)
		if !(worst <= 1e-7) || got.Estimate {
			t.Errorf("%s: worst error %v, estimate %v", name, worst, got.Estimate)
		}
		for i, figure := range []float64{want.Top[0], want.StableRank, want.EffectiveRank} {
			if found := *got.Figures[i].Value; !(math.Abs(found/figure-1) <= 1e-5) {
				t.Errorf("%s: %s is %v, want %v", name, got.Figures[i].ID, found, figure)
			}
		}
	}
}
