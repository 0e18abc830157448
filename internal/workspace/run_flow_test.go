package workspace_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

// bf16Step is the relative spacing of the demo's values.
const bf16Step = 1.0 / 128

func flowAt(t *testing.T, m *workspace.Model, reference string, request api.FlowRequest) api.Flow {
	t.Helper()
	flow, err := m.Flow(t.Context(), node(t, m, reference), request)
	testkit.Check(t, err)
	return flow
}

func labelsOfStations(stations []api.Station) string {
	var labels []string
	for _, station := range stations {
		labels = append(labels, station.Label)
	}
	return strings.Join(labels, ", ")
}

// summedAndDrawn is a value as the operands' planes give it, and as the result's plane has it.
func summedAndDrawn(t *testing.T, m *workspace.Model, p api.Product, row, col int64) (summed, drawn, l1 float64) {
	t.Helper()
	sum, err := m.Sum(t.Context(), api.SumRequest{Left: p.Left, Right: p.Right, Captured: &p.Result, Row: row, Col: col})
	testkit.Check(t, err)
	drawn, err = strconv.ParseFloat(sum.Captured, 64)
	testkit.Check(t, err)
	return sum.Positive + sum.Negative, drawn, sum.Positive - sum.Negative
}

func wantSoftmax(t *testing.T, m *workspace.Model, p api.Product, row int64) {
	t.Helper()
	var weights, drawn []float64
	total := 0.0
	for key := range p.Cols.Length {
		score, probability, _ := summedAndDrawn(t, m, p, row, key)
		weight := math.Exp(score / math.Sqrt(float64(p.Depth.Length)))
		if key > p.Rows.First+row {
			weight = 0
		}
		weights, drawn, total = append(weights, weight), append(drawn, probability), total+weight
	}
	for key, weight := range weights {
		if !(math.Abs(weight/total-drawn[key]) <= 0.03) {
			t.Errorf("%s gives key %d %v, and PyTorch %v", p.Label, key, weight/total, drawn[key])
		}
	}
}

func TestTheFlowsOperandsMultiplyToWhatPyTorchGot(t *testing.T) {
	// Step 2 has one token after a KV cache, and step 4 a whole sequence.
	for _, step := range []string{"2", "4"} {
		m := newMachine(t).open("demo:tuned+demo:run@" + step)
		counts := map[string]int{}
		for _, stage := range []string{"/layer/1", "/head/output"} {
			for _, p := range flowAt(t, m, stage, api.FlowRequest{Head: -1, Token: -1}).Products {
				counts[p.Group]++
				row := p.Rows.Length * 2 / 3
				if strings.Contains(p.After, "softmax") {
					wantSoftmax(t, m, p, row)
					continue
				}
				for _, col := range []int64{0, p.Cols.Length / 2, p.Cols.Length - 1} {
					if summed, drawn, l1 := summedAndDrawn(t, m, p, row, col); !(math.Abs(summed-drawn) <= bf16Step*l1) {
						t.Errorf("step %s, %s %s [%d, %d]: the sum is %v, and the result %v", step, p.Group, p.Label, row, col, summed, drawn)
					}
				}
			}
		}
		// The six projections are q, k, v, o, the router and the head. Two experts have a gate and an up each.
		if got, want := fmt.Sprint(counts), "map[:6 P V:10 softmax(Q Kᵀ):10 the token’s experts:4]"; got != want {
			t.Errorf("step %s has the products %s, want %s", step, got, want)
		}
	}
}

func TestTheFlowDrawsTheExpertsThatATokenChose(t *testing.T) {
	m := newMachine(t).open("demo:tuned+demo:run@4")
	for _, token := range []int64{1, 7} {
		var got, want []string
		for _, p := range flowAt(t, m, "/layer/2", api.FlowRequest{Token: token}).Products {
			if expert, isUp := strings.CutSuffix(p.Label, " up"); isUp && p.Rows.First == token {
				got = append(got, expert)
			}
		}
		for place := range int64(2) {
			chosen, err := m.Scalar(t.Context(), node(t, m, "/layer/2/moe/choices"), api.Cell{Row: token, Col: place})
			testkit.Check(t, err)
			want = append(want, "expert "+chosen.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("token %d has %q, want %q", token, got, want)
		}
	}
}

func TestTheFlowOfALightTraceOpensWhereItBreaks(t *testing.T) {
	output := func(module string, values ...float32) tmrun.Capture {
		return tmruntest.Stats(module, tmrun.Output, tensor.Shape{1, 1, 2}, values)
	}
	again := output("model.layers.0", 1, 1)
	again.Call = 1
	// The layers run out of order, and one of them twice. Layer 1 never returns its Inf.
	m := newMachine(t).open(tmruntest.New(tmruntest.Llama(3)).Step(0,
		output("model.embed_tokens", 3, -4), output("model.layers.2", 1, 1), output("model.layers.0", 1, 1), again,
		output("model.layers.1.mlp.up_proj", 1, 1), output("model.layers.1.mlp.down_proj", float32(math.Inf(1)), 1),
		output("model.layers.1", 1, 1), output("model", 1, 1), output("lm_head", 1, 1), output("", 1, 1),
	).Done().Save(t))

	flow := flowAt(t, m, "/", api.FlowRequest{})
	if got, want := labelsOfStations(flow.Stages), "embed token, layer 2, layer 0, layer 0, layer 1, head"; got != want {
		t.Fatalf("the stages are %s, want %s", got, want)
	}
	if got := labelsOfStations(flow.Modules); flow.Open != 4 || flow.Stages[4].NonFinite != 1 || got != "up, down, output" {
		t.Errorf("stage %d is open, with %s", flow.Open, got)
	}
	if first := flow.Stages[0]; *first.AbsMax != 4 || *first.RMS != math.Sqrt(12.5) || first.Plane.Ready || flow.HasValues {
		t.Errorf("the embedding is %+v", first)
	}
	if open := flowAt(t, m, flow.Stages[3].Address, api.FlowRequest{}).Open; open != 3 {
		t.Errorf("a layer's second call opens stage %d", open)
	}
}

func TestAFusedProjectionIsDrawnAsQKAndV(t *testing.T) {
	const module, sequences, tokens, width = "h.0.attn.c_attn", 2, 3, 4
	x, w, bias := testkit.Normal(1, sequences*tokens*width), testkit.Normal(2, width*3*width), testkit.Normal(3, 3*width)
	var y []float32
	for row := range slices.Chunk(x, width) {
		for col, sum := range bias {
			for k, value := range row {
				sum += value * w[k*3*width+col]
			}
			y = append(y, sum)
		}
	}
	head := tmrun.Head{Config: map[string]any{"model_type": "gpt2", "n_embd": float64(width), "n_head": 2.0, "n_layer": 1.0}}
	tmruntest.AddWeight(&head, module, "Conv1D", width, 3*width)
	writer := tmruntest.New(head)
	run := writer.Step(0,
		writer.Full(module, tmrun.Input, tensor.Shape{sequences, tokens, width}, x),
		writer.Full(module, tmrun.Output, tensor.Shape{sequences, tokens, 3 * width}, y),
	).Done().Save(t)
	weights := testkit.Folder(t, map[string][]byte{
		"config.json": []byte(`{"model_type": "gpt2", "n_embd": 4, "n_head": 2, "n_layer": 1}`),
		"model.safetensors": testkit.Safetensors(
			testkit.F32(module+".weight", []int64{width, 3 * width}, w...), testkit.F32(module+".bias", []int64{3 * width}, bias...)),
	})
	m := newMachine(t).open(weights + "+" + run)

	const row, col = 2, 1
	drawn := flowAt(t, m, "/layer/0", api.FlowRequest{Batch: 1}).Products
	computed := productsAt(t, m, "/layer/0/attn/qkv", api.ProductsRequest{Batch: 1})
	if len(drawn) != 3 || len(computed.Products) != 3 || !computed.Captured {
		t.Fatalf("the flow has %d products, and the MatMul view %+v", len(drawn), computed)
	}
	for part, label := range []string{"q", "k", "v"} {
		want, added := float64(y[(tokens+row)*3*width+part*width+col]), float64(bias[part*width+col])
		summed, result, _ := summedAndDrawn(t, m, drawn[part], row, col)
		if drawn[part].Label != label || drawn[part].After == "" || math.Abs(summed+added-want) > 1e-5 || math.Abs(result-want) > 1e-5 {
			t.Errorf("%s sums to %v and shows %v, want %v with a bias of %v", drawn[part].Label, summed, result, want, added)
		}
		if _, result, _ := summedAndDrawn(t, m, computed.Products[part], row, col); math.Abs(result+added-want) > 1e-5 {
			t.Errorf("the MatMul view has %v for %s, want %v", result, label, want-added)
		}
	}

	alone := flowAt(t, newMachine(t).open(run), "/layer/0", api.FlowRequest{}).Products
	if len(alone) != 1 || alone[0].Right.Ready || !alone[0].Left.Ready || alone[0].Cols.Length != 3*width {
		t.Errorf("without the weights the products are %+v", alone)
	}
}
