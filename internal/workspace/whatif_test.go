package workspace_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/whatif"
	"tensormorph/internal/workspace"
)

func schemeRow(t *testing.T, table api.WhatIf, scheme string) (row api.WhatIfRow, figures map[string]float64) {
	t.Helper()
	for _, row := range table.Rows {
		if row.Scheme == scheme {
			figures = map[string]float64{}
			for _, figure := range row.Figures {
				if figure.Value != nil {
					figures[figure.ID] = *figure.Value
				}
			}
			return row, figures
		}
	}
	t.Fatalf("the table lacks %s: %+v", scheme, table)
	return row, nil
}

func TestWhatIfMergesAGroupAndRanksItsTensors(t *testing.T) {
	machine := newMachine(t)
	m := machine.openTensors(
		testkit.F32("small.a", []int64{2, 2}, 4, 1, -1, 0),
		testkit.F32("small.b", []int64{2, 2}, 2, -2, float32(math.NaN()), 1.5),
		testkit.F32("small.bias", []int64{2}, 100, 1),
		normalMatrix("wide", 1, 2, 256),
	)
	small := node(t, m, "small")
	if state := m.WhatIfState(small, nil); state.Pending == nil || state.Pending.Costly || len(state.Rows) > 0 {
		t.Fatalf("before the run, the state is %+v", state)
	}
	_, err := m.WhatIfRanking(small, nil, "nf4", "relf")
	testkit.WantError(t, err, "not measured")

	table, err := m.WhatIf(t.Context(), small, nil)
	testkit.Check(t, err)
	if table.Tensors != 2 || table.NonFinite != 1 || len(table.Skipped) != 1 || table.Skipped[0].Tensors != 1 {
		t.Errorf("the table is of %+v", table)
	}
	// a becomes 4, 0, 0, 0 and b becomes 2, −2, NaN, 2.
	row, got := schemeRow(t, table, "ternary_absmax_tensor")
	want := map[string]float64{
		"relf": math.Sqrt((2 + 0.25) / (18 + 10.25)), "p0": 3.0 / 7, "saturation": 0, "max_error": 1,
		"bits_per_weight": math.Log2(3) + 16.0/4,
	}
	for id, value := range want {
		if figure, found := got[id]; !found || math.Abs(figure-value) > 1e-12 {
			t.Errorf("%s is %v, want %v", id, figure, value)
		}
	}
	ranking, err := m.WhatIfRanking(small, nil, row.Scheme, "relf")
	if err != nil || ranking.Total != 2 || ranking.Rows[0].Address != row.Worst || row.Worst != node(t, m, "small.a").Address {
		t.Errorf("the ranking is %+v, error %v", ranking, err)
	}

	whole, err := m.WhatIf(t.Context(), m.Graph.Root, nil)
	testkit.Check(t, err)
	if row, got := schemeRow(t, whole, "q4_k"); row.Coverage != 512.0/520 || got["bits_per_weight"] != 4.5 ||
		!strings.Contains(row.Note, "1 of 3") {
		t.Errorf("Q4_K of the model is %+v", row)
	}
	later := machine.open(m.Ref)
	filter, err := later.Filter(t.Context(), `parameters > 100`)
	testkit.Check(t, err)
	if state := later.WhatIfState(later.Graph.Root, filter); state.Pending != nil || state.Weights != 512 {
		t.Errorf("a later run, with a filter, knows %+v", state)
	}
}

func TestWhatIfDownloadsOnlyWhenAskedAndOnlyWhatItMeasures(t *testing.T) {
	machine := newMachine(t)
	file := testkit.Safetensors(normalMatrix("w", 1, 512, 1024), normalMatrix("vector", 2, 1, 1<<19))
	machine.hub.Repo("org/model").Commit(hubtest.Files{"model.safetensors": file})
	m := machine.open("org/model")
	if _, err := m.WhatIf(t.Context(), m.Graph.Root, nil); !errors.Is(err, workspace.ErrRemote) {
		t.Errorf("remote weights give %v", err)
	}
	study := m.Study(m.Graph.Tensors(), whatif.Schemes()[:1])
	testkit.Check(t, study.Download(t.Context()))
	testkit.Check(t, study.Run(t.Context(), m.Graph.Root))
	if left := workspace.RemoteBytes(m.Graph.Tensors()); left == 0 || study.Outcome(0).Finite != 512*1024 {
		t.Errorf("%d bytes are still remote, and the outcome is %+v", left, study.Outcome(0))
	}
}

func TestTheErrorHeatmapHasTheFiguresOfItsRow(t *testing.T) {
	m := newMachine(t).open("demo:base")
	weights := node(t, m, "layer.0.attn.q_proj.weight")
	table, err := m.WhatIf(t.Context(), weights, nil)
	testkit.Check(t, err)
	l2 := func(reference string) float64 {
		figures, err := m.Figures(t.Context(), node(t, m, reference))
		testkit.Check(t, err)
		for _, figure := range figures.Figures {
			if figure.ID == "l2" {
				return *figure.Value
			}
		}
		return math.NaN()
	}
	operand := `model["` + weights.Address + `"]`
	for _, scheme := range []string{"ternary_threshold_tensor", "int4_affine_g32", "q8_0"} {
		_, figures := schemeRow(t, table, scheme)
		got := l2("="+operand+`.quantize("`+scheme+`") - `+operand) / l2(weights.Address)
		if !(math.Abs(got/figures["relf"]-1) < 1e-5) {
			t.Errorf("the error of %s has relF %g, and its row %g", scheme, got, figures["relf"])
		}
	}
}
