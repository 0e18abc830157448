package workspace_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func TestTheArchitectureUnderARunIsThatOfItsWeights(t *testing.T) {
	machine := newMachine(t)
	pathTo := func(m *workspace.Model, address string) []api.Solid {
		path, err := m.LocateSolid(t.Context(), "architecture", nil, node(t, m, address))
		testkit.Check(t, err)
		for i := range path {
			path[i].Health = api.Health{}
		}
		return path
	}
	want := pathTo(machine.open("demo:tuned"), "/layer/2/attn/q/weight")
	both := machine.open("demo:tuned+demo:run")
	for _, address := range []string{"/layer/2/attn/q/weight", "/layer/2/attn/q/output"} {
		if got := pathTo(both, address); len(got) == 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s is at %+v, want %+v", address, got, want)
		}
	}

	alone := pathTo(machine.open("demo:run"), "/layer/2/attn/q/output")
	if len(alone) != len(want) {
		t.Fatalf("without the weights, the capture is at %+v", alone)
	}
	if slab := alone[len(alone)-1]; slab.Address != "/layer/2/attn/q" || slab.Face != nil || slab.Caption != want[len(want)-1].Caption {
		t.Errorf("without the weights, the slab is %+v, want a blank one of the weight's shape that selects the module", slab)
	}
}

func TestARunAloneHasItsOutputsInTheLayerStack(t *testing.T) {
	m := newMachine(t).open(plantedRun(t, true, soundStep))
	for address, isDrawn := range map[string]bool{"/layer/1/mlp/up/output": true, "/layer/1/mlp/up/input": false} {
		path, err := m.LocateSolid(t.Context(), "stack", nil, node(t, m, address))
		testkit.Check(t, err)
		if slices.ContainsFunc(path, func(solid api.Solid) bool { return solid.Address == address }) != isDrawn {
			t.Errorf("%s is at %+v", address, path)
		}
	}
}

func TestAProfileNamesEachLayersFirstNonFiniteCapture(t *testing.T) {
	m := newMachine(t).open(plantedRun(t, true, plantedStep{lastOfLayer: 1, lastOfUp: float32(math.NaN())}))
	profile, err := m.Profile(t.Context(), node(t, m, "/layer/0/output"), api.ProfileRequest{Compute: true})
	testkit.Check(t, err)
	if faults := profile.Faults; len(faults) != 1 || faults[0].Place != 1 || faults[0].Address != "/layer/1/mlp/up/output" {
		t.Errorf("the faults are %+v", faults)
	}
}

func TestCrossAttentionsKeysAreNotTheStepsTokens(t *testing.T) {
	const attention = "model.layers.0.cross_attn"
	head := tmruntest.Llama(1)
	tmruntest.AddWeight(&head, attention+".q_proj", "Linear", 8, 8)
	w := tmruntest.New(head)
	capture := func(module string, kind tmrun.Kind, shape ...int64) tmrun.Capture {
		return w.Full(module, kind, shape, tmruntest.Ramp(tensor.Shape(shape), 0))
	}
	w.Record(tmrun.StepFrame, tmrun.Step{
		Tokens: &tmrun.Tokens{IDs: [][]int64{{5, 6}}},
		Captures: []tmrun.Capture{
			capture(attention, tmrun.Query, 1, 1, 2, 8), capture(attention, tmrun.Key, 1, 1, 2, 8),
			capture(attention, tmrun.Value, 1, 1, 2, 8), capture(attention, tmrun.Probs, 1, 1, 2, 2),
			capture(attention, tmrun.Output, 1, 2, 8), capture("model.layers.0", tmrun.Output, 1, 2, 8),
		},
	})
	products := flowAt(t, newMachine(t).open(w.Done().Save(t)), "/layer/0", api.FlowRequest{}).Products
	if len(products) != 2 {
		t.Fatalf("the products are %+v", products)
	}
	if scores, mixed := products[0], products[1]; !scores.Rows.Named || scores.Cols.Named || mixed.Depth.Named {
		t.Errorf("the queries are %+v, and the keys %+v and %+v", scores.Rows, scores.Cols, mixed.Depth)
	}
}
