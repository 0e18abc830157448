package workspace_test

import (
	"encoding/json"
	"errors"
	"math"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func TestHistogramsAgreeWithNumPy(t *testing.T) {
	var reference map[string]struct {
		Signed, Magnitudes []float64
		Mean, Deviation    float64
	}
	testkit.ReadJSON(t, "../../testdata/reference/plots.json", &reference)
	m := newMachine(t).open("../../testdata/figures.safetensors")
	for name, want := range reference {
		for magnitudes, quantiles := range map[bool][]float64{false: want.Signed, true: want.Magnitudes} {
			got, err := m.Histogram(t.Context(), node(t, m, name), api.HistogramRequest{Magnitudes: magnitudes})
			testkit.Check(t, err)
			for i, value := range quantiles {
				if math.Abs(got.Quantiles[i].Value-value) > 1e-12*math.Abs(value) {
					t.Errorf("%s, magnitudes %v: %+v, want %v", name, magnitudes, got.Quantiles[i], value)
				}
			}
			if math.Abs(got.Mean-want.Mean)+math.Abs(got.Deviation-want.Deviation) > 1e-12*math.Hypot(want.Mean, want.Deviation) {
				t.Errorf("%s: mean %v and deviation %v, want %+v", name, got.Mean, got.Deviation, want)
			}
		}
	}
}

func TestEveryAwkwardTensorHasItsPlots(t *testing.T) {
	m := newMachine(t).open("../../testdata/figures.safetensors")
	for _, tensor := range m.Graph.Tensors() {
		count := tensor.Tensor.Shape().Count()
		for _, magnitudes := range []bool{false, true} {
			got, err := m.Histogram(t.Context(), tensor, api.HistogramRequest{Magnitudes: magnitudes, Whole: true})
			testkit.Check(t, err)
			counted := got.NonFinite
			for _, inBin := range got.Counts {
				counted += inBin
			}
			if magnitudes {
				counted += got.Zero
			}
			if _, err := json.Marshal(got); err != nil || counted != count {
				t.Errorf("%s, magnitudes %v: %d of %d values are counted, error %v", tensor.Name, magnitudes, counted, count, err)
			}
		}
		signal, err := m.Signal(t.Context(), tensor, api.SignalRequest{Start: -5, Count: math.MaxInt64, Buckets: 50})
		testkit.Check(t, err)
		if buckets := int64(len(signal.Buckets)); buckets > 50 || buckets*signal.Step < count {
			t.Errorf("%s: %d buckets of %d for %d values", tensor.Name, buckets, signal.Step, count)
		}
	}
}

func TestPlotsKeepToARegion(t *testing.T) {
	m := newMachine(t).openTensors(testkit.F32("w", []int64{3, 3}, 1, 2, 3, 4, -5, 6, 7, 8, 9))
	w, column := node(t, m, "w"), &api.Region{Col: 1, Rows: 3, Cols: 1}
	histogram, err := m.Histogram(t.Context(), w, api.HistogramRequest{Region: column})
	testkit.Check(t, err)
	if median := histogram.Quantiles[3]; histogram.Finite != 3 || histogram.Min != -5 || median.Label != "median" || median.Value != 2 {
		t.Errorf("the column's histogram is %+v", histogram)
	}
	count, err := m.CountBetween(t.Context(), w, api.CountRequest{Region: column, Low: 5, High: 8, Magnitudes: true})
	if err != nil || count != 2 {
		t.Errorf("%d magnitudes from 5 to 8, error %v", count, err)
	}

	_, err = m.Signal(t.Context(), w, api.SignalRequest{Region: &api.Region{Row: 1, Rows: math.MaxInt64, Cols: 1}})
	testkit.WantError(t, err, "outside the shape")
	_, err = m.Histogram(t.Context(), w, api.HistogramRequest{Magnitudes: true, Low: 0, High: 1})
	testkit.WantError(t, err, "logarithmic axis cannot reach 0")
}

func TestPlotsFetchNothing(t *testing.T) {
	machine := newMachine(t)
	machine.hub.Repo("org/layers").Commit(map[string][]byte{weightsFile: testkit.Safetensors(
		normalMatrix("layers.0.w", 1, 300, 300), normalMatrix("layers.1.w", 2, 300, 300), normalMatrix("layers.2.w", 3, 300, 300),
	)})
	m := machine.open("org/layers")
	last := node(t, m, "layers.2.w")
	_, histogramErr := m.Histogram(t.Context(), last, api.HistogramRequest{})
	_, signalErr := m.Signal(t.Context(), last, api.SignalRequest{})
	if !errors.Is(histogramErr, workspace.ErrRemote) || !errors.Is(signalErr, workspace.ErrRemote) {
		t.Errorf("plots of remote values give %v and %v", histogramErr, signalErr)
	}
	if profile := profileOf(t, m, "/", api.ProfileRequest{Compute: true}); profile.Remote != 3 || len(profile.Lines) > 0 {
		t.Errorf("the profile is %+v", profile)
	}
}
