package workspace_test

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/validate"
	"tensormorph/internal/workspace"
)

// overflowingUp is a run in F16 whose output [0, 1, 7] of upOfLayer1 is Inf. Input 3 of that token is given, and all others are 1.
func overflowingUp(t *testing.T, input float32, isFull bool) string {
	w := tmruntest.New(tmruntest.Llama(2))
	inputs, outputs := slices.Repeat([]float32{1}, 2*8), slices.Repeat([]float32{1}, 2*16)
	inputs[8+3], outputs[16+7] = input, float32(math.Inf(1))
	in, out := tensor.Shape{1, 2, 8}, tensor.Shape{1, 2, 16}
	given, made := tmruntest.Stats(upOfLayer1, tmrun.Input, in, inputs), tmruntest.Stats(upOfLayer1, tmrun.Output, out, outputs)
	made.DType = tensor.F16
	if isFull {
		one, inf := []byte{0, 0x3c}, []byte{0, 0x7c}
		given = w.Full(upOfLayer1, tmrun.Input, in, inputs)
		made.Values = w.Frame(tmrun.DataFrame, slices.Concat(slices.Repeat(one, 16+7), inf, slices.Repeat(one, 8)))
	}
	return w.Step(0, given, made).Done().Save(t)
}

// weightsWith are all ones, but for some cells of upOfLayer1.
func weightsWith(t *testing.T, planted map[[2]int]float32) string {
	head := tmruntest.Llama(2)
	var tensors []testkit.Tensor
	for _, parameter := range head.Parameters {
		values := slices.Repeat([]float32{1}, int(parameter.Shape.Count()))
		for cell, value := range planted {
			if parameter.Name == upOfLayer1+".weight" {
				values[8*cell[0]+cell[1]] = value
			}
		}
		tensors = append(tensors, testkit.F32(parameter.Name, parameter.Shape, values...))
	}
	config, err := json.Marshal(head.Config)
	testkit.Check(t, err)
	return modelFolder(t, string(config), tensors...)
}

func TestAWeightIsBlamedOnlyIfItExplainsTheFault(t *testing.T) {
	type cells = map[[2]int]float32
	cases := map[string]struct {
		weights cells
		input   float32
		isFull  bool
		at      []int64
		message string
	}{
		"the largest term, not the largest weight": {
			cells{{7, 3}: -20000, {7, 4}: 30000, {2, 3}: 40000}, -8, true, []int64{7, 3}, "input of -8, which gives 160,000",
		},
		"by statistics alone":          {cells{{7, 3}: 20000}, 8, false, []int64{7, 3}, "inputs of up to 8 can take it past 65,504"},
		"one that the cast made Inf":   {cells{{7, 5}: 1e5}, 1, true, []int64{7, 5}, "100,000, which is Inf in F16"},
		"NaN":                          {cells{{7, 5}: float32(math.NaN())}, 1, false, []int64{7, 5}, "not finite"},
		"one of another channel":       {cells{{2, 3}: 40000}, 8, true, nil, ""},
		"one that is too small":        {cells{{7, 3}: 8000}, 8, true, nil, ""},
		"an input that is the outlier": {cells{{7, 3}: 3}, 60000, true, nil, ""},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t).open(weightsWith(t, c.weights) + "+" + overflowingUp(t, c.input, c.isFull))
			testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()))
			report, err := m.Validate(t.Context(), validate.Options{})
			testkit.Check(t, err)
			var blamed workspace.OfferedFinding
			for _, finding := range workspace.OfferValidation(m.Origin(), report).Findings {
				if finding.Code == "weight-at-fault" {
					blamed = finding
				}
			}
			if !slices.Equal(blamed.Coordinates, c.at) || (c.at != nil && blamed.Address != "/layer/1/mlp/up/weight") {
				t.Errorf("the blame is %+v, want it at %v", blamed, c.at)
			}
			wantPhrases(t, blamed.Message, c.message)
		})
	}
}
