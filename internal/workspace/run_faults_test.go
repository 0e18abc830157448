package workspace_test

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/report"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
	"tensormorph/internal/validate"
	"tensormorph/internal/workspace"
)

const upOfLayer1, outputOfLayer0 = "model.layers.1.mlp.up_proj", "model.layers.0"

// plantedStep is two tokens through two modules. Each output is eight ones for a token, but for its last value.
type plantedStep struct {
	lastOfLayer, lastOfUp float32
	secondToken           int64
}

var soundStep = plantedStep{1, 1, 6}

func plantedRun(t *testing.T, isFull bool, steps ...plantedStep) string {
	w := tmruntest.New(tmruntest.Llama(2))
	capture := func(module string, kind tmrun.Kind, last float32) tmrun.Capture {
		shape, values := tensor.Shape{1, 2, 8}, append(slices.Repeat([]float32{1}, 15), last)
		if isFull {
			return w.Full(module, kind, shape, values)
		}
		return tmruntest.Stats(module, kind, shape, values)
	}
	for number, step := range steps {
		w.Record(tmrun.StepFrame, tmrun.Step{
			Number: int64(number),
			Tokens: &tmrun.Tokens{IDs: [][]int64{{5, step.secondToken}}, Texts: [][]string{{"a", "b"}}},
			Captures: []tmrun.Capture{
				capture(outputOfLayer0, tmrun.Output, step.lastOfLayer), capture(upOfLayer1, tmrun.Input, step.lastOfLayer),
				capture(upOfLayer1, tmrun.Output, step.lastOfUp), capture("model.layers.1", tmrun.Output, step.lastOfUp),
			},
		})
	}
	return w.Done().Save(t)
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q lacks %q", text, phrase)
		}
	}
}

func TestValidateNamesTheFirstNonFiniteValueOfAllSteps(t *testing.T) {
	overflow := plantedStep{300, float32(math.Inf(1)), 6}
	check := func(ref string) []workspace.OfferedFinding {
		m := newMachine(t).open(ref)
		testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()))
		found, err := m.Validate(t.Context(), validate.Options{})
		testkit.Check(t, err)
		return workspace.OfferValidation(m.Origin(), found).Findings
	}
	for _, isFull := range []bool{true, false} {
		run := plantedRun(t, isFull, plantedStep{0, 0, 6}, overflow, overflow)
		findings := check(run)
		if len(findings) != 2 {
			t.Fatalf("the findings are %+v, want the origin and one summary", findings)
		}
		first := findings[0]
		if first.Code != "first-non-finite" || *first.Step != 1 || *first.Module != upOfLayer1 || first.Address != "/layer/1/mlp/up/output" {
			t.Errorf("the origin is %+v", first)
		}
		wantPhrases(t, first.Message, "forward", "1 Inf", "inputs were finite", "up to 300")
		wantPhrases(t, findings[1].Message, "1 more capture of step 1", "step 2")
		if isFull {
			wantPhrases(t, first.Message, `at [0, 1, 7] (token 1, "b")`)
		} else {
			wantPhrases(t, first.Message, `level "full"`)
		}
		if found := check(run + "@0"); len(found) > 0 {
			t.Errorf("the sound step has %+v", found)
		}
		if found := check(run + "@2"); *found[0].Step != 2 {
			t.Errorf("step 2 alone has %+v", found)
		}
	}
}

func TestExplodingGradientsAreNamedAsTheCause(t *testing.T) {
	one := func(kind tmrun.Kind, part string, value float32) tmrun.Capture {
		capture := tmruntest.Stats(upOfLayer1, kind, tensor.Shape{1}, []float32{value})
		capture.Part = part
		return capture
	}
	for last, exploded := range map[float32]bool{-3e9: true, 500: false} {
		w := tmruntest.New(tmruntest.Llama(2))
		w.Step(0, one(tmrun.ParamGrad, "weight", 2)).Step(1, one(tmrun.ParamGrad, "weight", last))
		w.Step(2, one(tmrun.Output, "", float32(math.Inf(1))))
		m := newMachine(t).open(w.Done().Save(t))
		found, err := m.Validate(t.Context(), validate.Options{})
		testkit.Check(t, err)
		message := workspace.OfferValidation(m.Origin(), found).Findings[0].Message
		if strings.Contains(message, "up to 2 in step 0 to 3e+09 in step 1") != exploded || strings.Contains(message, "clip") != exploded {
			t.Errorf("after a gradient of %g, the message is %q", last, message)
		}
	}
}

func TestARunThatStoppedEarlyIsNotCalledSound(t *testing.T) {
	w := tmruntest.New(tmruntest.Llama(1)).Step(0, tmruntest.Stats(outputOfLayer0, tmrun.Output, tensor.Shape{1}, []float32{1}))
	m := newMachine(t).open(w.Record(tmrun.DoneFrame, tmrun.Done{Stopped: "the budget ran out"}).Save(t))
	found, err := m.Problems(t.Context(), "")
	testkit.Check(t, err)
	if len(found.Findings) != 1 || found.Findings[0].Code != "run-unfinished" {
		t.Fatalf("the findings are %+v", found)
	}
	wantPhrases(t, m.Findings[0].Fault.Error(), "the budget ran out")
}

func TestAKilledRunIsCheckedUpToItsLastStep(t *testing.T) {
	w := tmruntest.New(tmruntest.Llama(1))
	mask := tmruntest.Stats("model.layers.0", tmrun.Input, tensor.Shape{1, 2}, []float32{0, float32(math.Inf(-1))})
	mask.Part = "attention_mask"
	m := newMachine(t).open(w.Step(0, mask).Save(t))
	found, err := m.Problems(t.Context(), "")
	testkit.Check(t, err)
	if len(found.Findings) != 1 || found.Findings[0].Code != "run-unfinished" || found.Steps != 1 {
		t.Errorf("the findings are %+v", found)
	}
	if root, _ := m.Detail(""); root.Node.Health.NonFinite > 0 {
		t.Error("the mask is marked as a fault")
	}
}

func diffOfRuns(t *testing.T, a, b string, request workspace.DiffRequest) *report.Diff {
	t.Helper()
	diff, err := newMachine(t).open(workspace.PairRef(a, b)).Diff(t.Context(), request, func(tql.Cost) error { return nil })
	testkit.Check(t, err)
	_, err = json.Marshal(diff)
	testkit.Check(t, err)
	return diff
}

func TestTwoRunsShowWhereTheyFirstDiverge(t *testing.T) {
	// ‖A‖ is 4, so a last value of 1 + x gives a relf of x ÷ 4.
	drifting := []plantedStep{soundStep, {1 + 1.0/64, 1, 6}, {1, 3, 7}, soundStep}
	a, b := plantedRun(t, true, soundStep, soundStep, soundStep), plantedRun(t, true, drifting...)
	diff := diffOfRuns(t, a, b, workspace.DiffRequest{})
	first, beyond := diff.Divergence.First, diff.Divergence.Beyond
	if first.StepA != 1 || first.Module != outputOfLayer0 || *first.RelF != 1.0/256 || !first.Exact {
		t.Errorf("they first differ at %+v", first)
	}
	if beyond.StepA != 2 || beyond.Address != "/layer/1/mlp/up/output" || *beyond.RelF != 0.5 || *beyond.MaxChange != 2 {
		t.Errorf("they are first beyond the tolerance at %+v", beyond)
	}
	wantPhrases(t, strings.Join(diff.Story, " "), "other tokens, first in step 2 at position 1", "A has 3 steps and B has 4")
	if diff.Unrelated || len(diff.Verdicts) > 0 || diff.Total.Pair.Changed != 2 {
		t.Errorf("want the figures of step 2, the last of both, and no verdicts: %+v", diff)
	}

	gate := func(a, b string, request workspace.DiffRequest, tolerance report.Tolerance) []report.Failure {
		request.Tolerance = &tolerance
		return diffOfRuns(t, a, b, request).Failures
	}
	if failures := gate(a, b, workspace.DiffRequest{}, report.Tolerance{}); len(failures) != 1 || !strings.Contains(failures[0].Reason, "step 1") {
		t.Errorf("with no tolerance the failures are %+v", failures)
	}
	for name, failures := range map[string][]report.Failure{
		"a wide tolerance": gate(a, b, workspace.DiffRequest{}, report.Tolerance{RelF: new(0.6)}),
		"named steps":      gate(a+"@1", b+"@3", workspace.DiffRequest{}, report.Tolerance{}),
		"ignored captures": gate(a, b, workspace.DiffRequest{Ignore: []string{"model.layers.1*"}}, report.Tolerance{RelF: new(0.1)}),
		"a light twin":     gate(b, plantedRun(t, false, drifting...), workspace.DiffRequest{}, report.Tolerance{}),
	} {
		if len(failures) > 0 {
			t.Errorf("%s: the failures are %+v", name, failures)
		}
	}

	light := diffOfRuns(t, a, plantedRun(t, false, drifting...), workspace.DiffRequest{}).Divergence
	if light.First.StepA != 1 || light.Beyond.Exact || *light.Beyond.RelF != 0.5 {
		t.Errorf("by statistics they differ at %+v, and are beyond at %+v", light.First, light.Beyond)
	}
}

func TestAComparisonOfRunsHasOneFindingOnNewNaN(t *testing.T) {
	for _, isFull := range []bool{true, false} {
		a, b := plantedRun(t, isFull, soundStep), plantedRun(t, isFull, plantedStep{1, float32(math.NaN()), 6})
		m := newMachine(t).open(workspace.PairRef(a, b))
		testkit.Check(t, m.Measure(t.Context(), m.Graph.Tensors()))
		found, err := m.Problems(t.Context(), "")
		testkit.Check(t, err)
		if len(found.Findings) != 1 || found.Findings[0].Address != "/layer/1/mlp/up/output" {
			t.Fatalf("the findings are %+v", found.Findings)
		}
		if detail, _ := m.Detail(found.Findings[0].Address); !isFull {
			wantPhrases(t, detail.Node.Match.How, "at least 1 NaN or Inf")
		}
	}
}

func TestTheDemosRunIsSoundAndAgreesWithItself(t *testing.T) {
	found, err := newMachine(t).open("demo:run").Validate(t.Context(), validate.Options{})
	testkit.Check(t, err)
	if len(found.Findings) > 0 || found.Steps < 2 {
		t.Errorf("%d steps have %+v", found.Steps, found.Findings)
	}
	diff := diffOfRuns(t, "demo:run@1", "demo:tuned+demo:run@1", workspace.DiffRequest{Tolerance: &report.Tolerance{}})
	if diff.Divergence.Captures == 0 || diff.Divergence.First != nil || len(diff.Failures) > 0 {
		t.Errorf("the story is %q, and the failures %+v", diff.Story, diff.Failures)
	}
}

func TestACaptureWithoutValuesHasItsFiguresAndTiles(t *testing.T) {
	w, shape := tmruntest.New(tmruntest.Llama(1)), tensor.Shape{1, 2, 300}
	values := tmruntest.Ramp(shape, 0)
	run := w.Step(0, w.Tiles("model.norm", tmrun.Output, shape, values), tmruntest.Stats("lm_head", tmrun.Output, shape, values))
	m := newMachine(t).open(run.Done().Save(t))
	tiled, light := node(t, m, "model.norm.output"), node(t, m, "lm_head.output")

	figures, err := m.Figures(t.Context(), light)
	testkit.Check(t, err)
	if texts := figureTexts(figures.Figures); texts["mean"] != "299.5" || len(figures.Octaves.Counts) > 0 {
		t.Errorf("the figures are %v, and the octaves %+v", texts, figures.Octaves)
	}
	if root, _ := m.Detail(""); root.Node.Health != (api.Health{Indexed: 2}) {
		t.Errorf("the health is %+v", root.Node.Health)
	}

	patch, err := m.Patch(t.Context(), tiled, workspace.PatchPlace{RowLevel: 7, ColLevel: 7})
	testkit.Check(t, err)
	full := newMachine(t).openTensors(testkit.F32("x", []int64{2, 300}, values...))
	want, err := full.Patch(t.Context(), node(t, full, "x"), workspace.PatchPlace{RowLevel: 7, ColLevel: 7})
	testkit.Check(t, err)
	if !slices.Equal(patch, want) {
		t.Errorf("the recorded tiles give %v, and the values %v", patch, want)
	}
	channels, err := m.RecordedChannels(t.Context(), tiled)
	if err != nil || channels.AbsMax[7] != 307 {
		t.Errorf("the channels are %v, %v", channels.AbsMax, err)
	}
	picture, err := m.Picture(t.Context(), tiled, api.PictureRequest{Size: "400x320"})
	testkit.Check(t, err)
	_, err = picture.Draw(t.Context())
	testkit.Check(t, err)

	_, err = m.Patch(t.Context(), tiled, workspace.PatchPlace{RowLevel: 6, ColLevel: 7})
	testkit.WantError(t, err, "128 × 128 tiles", `level "full"`)
	_, err = m.Picture(t.Context(), light, api.PictureRequest{})
	testkit.WantError(t, err, "not captured", `"tiles"`)
	_, err = m.Export("lm_head.output", "npy", false)
	testkit.WantError(t, err, "not captured", `level "full"`)
	result, err := m.Query(t.Context(), "model.largest(3)", func(tql.Cost) error { return nil })
	testkit.Check(t, err)
	wantPhrases(t, strings.Join(result.Notes, " "), "not captured were passed over: 2")
}
