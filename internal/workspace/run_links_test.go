package workspace_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

type figuresByPyTorch struct {
	RMS            float64
	HottestChannel int64
}

// demoByPyTorch is the last step of the demo's run.
type demoByPyTorch struct {
	Texts  []string
	Layers []struct {
		Choices                      [][]int64
		Gates                        [][]float64
		Load                         []int64
		Output, QOutput, QWeightGrad figuresByPyTorch
	}
}

func answered[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		testkit.Check(t, err)
		return value
	}
}

func tokensOfExperts(layer api.RoutedLayer) (tokens []int64) {
	for _, expert := range layer.Experts {
		tokens = append(tokens, expert.Tokens)
	}
	return tokens
}

func valuesIn(t *testing.T, m *workspace.Model, address string, r api.Region) []float64 {
	t.Helper()
	of, values := node(t, m, address), make([]float64, r.Rows*r.Cols)
	testkit.Check(t, of.Tensor.Read64(t.Context(), of.Layout.Box(r.Matrix, r.Row, r.Col, r.Rows, r.Cols), values))
	return values
}

func valueInCell(t *testing.T, m *workspace.Model, address string, at *api.Cell) float64 {
	t.Helper()
	return valuesIn(t, m, address, api.Region{Matrix: at.Matrix, Row: at.Row, Col: at.Col, Rows: 1, Cols: 1})[0]
}

func TestLinksOfTheDemoRun(t *testing.T) {
	var want demoByPyTorch
	testkit.ReadJSON(t, "../../testdata/reference/demo-run.json", &want)
	ctx, w := t.Context(), newMachine(t).launch()
	m := answered(w.Open(ctx, "demo:tuned+demo:run"))(t)
	thisStep := api.RoutingRequest{Span: workspace.SpanStep}

	t.Run("loads equal the model's, with or without weights", func(t *testing.T) {
		for _, opened := range []*workspace.Model{m, answered(w.Open(ctx, "demo:run"))(t)} {
			routed := answered(opened.Routing(ctx, thisStep))(t)
			for i, layer := range want.Layers {
				if got := routed.Layers[i]; !slices.Equal(tokensOfExperts(got), layer.Load) || got.Even != 2*11.0/8 {
					t.Errorf("%s: %+v, want %v", opened.Label, got, layer.Load)
				}
			}
		}
	})

	t.Run("a token's route equals the model's", func(t *testing.T) {
		for token := range want.Texts {
			route := answered(m.RouteOf(ctx, api.TokenPlace{Token: int64(token)}))(t)
			for i, layer := range want.Layers {
				for rank, expert := range layer.Choices[token] {
					if got := route.Hops[i].Experts[rank]; got.Number != expert || *got.Weight != layer.Gates[token][rank] {
						t.Errorf("token %d, layer %d: %d with %v, want %d", token, i, got.Number, *got.Weight, expert)
					}
				}
			}
		}
	})

	t.Run("a cached token is followed in the step that routed it", func(t *testing.T) {
		generating := answered(w.Open(ctx, "demo:run@3"))(t)
		for token, step := range map[int64]int64{2: 0, 7: 1, 9: 3} {
			route := answered(generating.RouteOf(ctx, api.TokenPlace{Token: token}))(t)
			if route.Step != step || route.Hops[0].Experts[0].Number != want.Layers[0].Choices[token][0] {
				t.Errorf("token %d: %+v, want step %d", token, route, step)
			}
		}
	})

	t.Run("an expert lists its tokens", func(t *testing.T) {
		use := answered(m.ExpertUse(ctx, node(t, m, "/layer/0/moe/expert/5/up/weight"), thisStep))(t)
		wanted := map[string]int64{}
		for token, choices := range want.Layers[0].Choices {
			if slices.Contains(choices, 5) {
				wanted[want.Texts[token]]++
			}
		}
		got := map[string]int64{}
		for _, token := range use.Tokens {
			got[token.Text] = token.Count
		}
		if fmt.Sprint(got) != fmt.Sprint(wanted) {
			t.Errorf("%v, want %v", got, wanted)
		}
	})

	t.Run("a weight shows its module", func(t *testing.T) {
		module := answered(m.ModuleRun(ctx, node(t, m, "/layer/1/attn/q/weight")))(t)
		figures := map[string]api.CaptureFigure{}
		for _, capture := range module.Captures {
			figures[capture.Label] = capture
		}
		var squares float64
		for _, value := range valuesIn(t, m, module.Weights[0].Address, api.Region{Rows: 160, Cols: 160}) {
			squares += value * value
		}
		ratio := want.Layers[1].QWeightGrad.RMS / math.Sqrt(squares/160/160)
		if math.Abs(*figures["output"].RMS/want.Layers[1].QOutput.RMS-1) > 1e-5 || math.Abs(*figures["weight_grad"].Ratio/ratio-1) > 1e-5 {
			t.Errorf("output's RMS %v, ratio %v, want %v", *figures["output"].RMS, *figures["weight_grad"].Ratio, ratio)
		}
		for address, name := range map[string]string{
			"/": "", "/layer/1": "model.layers.1", "/layer/1/moe/expert/2/up/weight": "model.layers.1.mlp.experts",
		} {
			if got := answered(m.ModuleRun(ctx, node(t, m, address)))(t); got.Name != name || len(got.Captures) == 0 {
				t.Errorf("the module of %s is %q, with %d captures", address, got.Name, len(got.Captures))
			}
		}
	})

	t.Run("the input times the maker's row is the hot value", func(t *testing.T) {
		output := node(t, m, "/layer/1/attn/q/output")
		hot := answered(m.HotChannels(ctx, output))(t).Channels[0]
		if hot.Channel != want.Layers[1].QOutput.HottestChannel {
			t.Errorf("the hottest channel is %d", hot.Channel)
		}
		maker := answered(m.Wiring(ctx, output, api.WiringRequest{Channel: hot.Channel}))(t).Makers[0]
		input := valuesIn(t, m, "/layer/1/attn/q/input", api.Region{Row: hot.Peak.Row, Rows: 1, Cols: 160})
		var product float64
		for i, weight := range valuesIn(t, m, maker.Address, maker.Region) {
			product += weight * input[i]
		}
		if math.Abs(math.Abs(product)/hot.AbsMax-1) > 0.01 {
			t.Errorf("%s %s gives %v, want ±%v", maker.Label, maker.Line, product, hot.AbsMax)
		}
	})

	t.Run("the stream's makers add up to it", func(t *testing.T) {
		const stream = "/layer/2/output"
		wiring := answered(m.Wiring(ctx, node(t, m, stream), api.WiringRequest{Channel: want.Layers[2].Output.HottestChannel}))(t)
		var outputs []string
		var terms []float64
		var sum float64
		for _, maker := range wiring.Makers {
			if !slices.Contains(outputs, maker.Output) {
				term := valueInCell(t, m, maker.Output, wiring.At)
				outputs, terms, sum = append(outputs, maker.Output), append(terms, -math.Abs(term)), sum+term
			}
		}
		// The embedding, and in each of three layers attention and two experts.
		value := valueInCell(t, m, stream, wiring.At)
		if len(wiring.Makers) != 10 || !slices.IsSorted(terms) || math.Abs(sum/value-1) > 0.02 {
			t.Errorf("%+v add up to %v, want %v", wiring.Makers, sum, value)
		}
	})

	t.Run("a capture's profile runs over the layers", func(t *testing.T) {
		profile := answered(m.Profile(ctx, node(t, m, "/layer/1/output"), api.ProfileRequest{Compute: true}))(t)
		lit := slices.DeleteFunc(profile.Lines, func(line api.ProfileLine) bool { return !line.Lit })
		if len(lit) != 1 {
			t.Fatalf("%d lines are lit", len(lit))
		}
		for i, layer := range want.Layers {
			if got := lit[0].Points[i].Value; math.Abs(got/layer.Output.RMS-1) > 1e-5 {
				t.Errorf("layer %d: RMS %v, want %v", i, got, layer.Output.RMS)
			}
		}
	})

	t.Run("wrong questions are refused", func(t *testing.T) {
		_, err := m.Wiring(ctx, node(t, m, "/layer/2/output"), api.WiringRequest{Channel: 160})
		testkit.WantError(t, err, "no channel 160", "0 to 159")
		_, err = m.HotChannels(ctx, node(t, m, "/layer/2"))
		testkit.WantError(t, err, "only an activation")
	})
}

func TestRoutingLeavesOutPaddingAndDroppedTokens(t *testing.T) {
	head := tmruntest.Llama(1)
	for expert := range 4 {
		tmruntest.AddWeight(&head, fmt.Sprintf("model.layers.0.mlp.experts.%d.up_proj", expert), "Linear", 4, 8)
	}
	w := tmruntest.New(head)
	for step := range int64(40) {
		choices := w.FullAs(tensor.I64, "model.layers.0.mlp", tmrun.Choices, tensor.Shape{2, 2, 1}, []float32{2, 0, -1, 1})
		tokens := &tmrun.Tokens{IDs: [][]int64{{0, 5}, {6, 7}}, Mask: [][]int64{{0, 1}, {1, 1}}}
		w.Record(tmrun.StepFrame, tmrun.Step{Number: step, Tokens: tokens, Captures: []tmrun.Capture{choices}})
	}
	m := newMachine(t).open(w.Done().Save(t) + "@36")
	layer := answered(m.Routing(t.Context(), api.RoutingRequest{Span: workspace.SpanRun}))(t).Layers[0]
	if layer.Tokens != 3*37 || !slices.Equal(tokensOfExperts(layer), []int64{37, 37, 0, 0}) {
		t.Errorf("%+v", layer)
	}
}

func TestCourseKeepsSpikesAndFaultsOfALongRun(t *testing.T) {
	const steps, spike, fault = 450, 302, 406
	w := tmruntest.New(tmruntest.Llama(2))
	for step := int64(0); step < 2*steps; step += 2 {
		values := map[int64][]float32{spike: {3, -400}, fault: {1, float32(math.NaN())}}[step]
		if values == nil {
			values = []float32{1, -2}
		}
		w.Step(step, tmruntest.Stats("model.layers.0", tmrun.Output, tensor.Shape{1, 1, 2}, []float32{1, 1}),
			tmruntest.Stats("model.layers.1", tmrun.Output, tensor.Shape{1, 1, 2}, values))
	}
	path, machine := w.Done().Save(t), newMachine(t)

	// The second launch reads the blocks that the first one kept.
	for range 2 {
		m := machine.open(path)
		course := answered(m.Course(t.Context(), m.Graph.Root, api.CourseRequest{Figure: "absmax"}))(t)
		line := course.Lines[1]
		highest := slices.Index(line.Values, slices.Max(line.Values))
		if len(course.Spans) != steps/2 || line.Values[highest] != 400 || line.Steps[highest] != spike ||
			slices.Max(line.NonFinite) != fault || slices.Max(course.Lines[0].NonFinite) != -1 {
			t.Errorf("%d spans; %v in step %d", len(course.Spans), line.Values[highest], line.Steps[highest])
		}
		near := answered(m.Course(t.Context(), m.Graph.Root, api.CourseRequest{Figure: "rms", From: spike - 1, To: spike + 2}))(t)
		wanted := []float32{float32(math.Sqrt((9 + 160000) / 2.0)), float32(math.Sqrt(2.5))}
		if !slices.Equal(near.Lines[1].Values, wanted) {
			t.Errorf("RMS %v, want %v", near.Lines[1].Values, wanted)
		}
	}
}
