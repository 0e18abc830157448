package live_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
	"tensormorph/internal/trace/live"
)

func TestAConditionIsJudgedInTheCapturesPlace(t *testing.T) {
	const condition = "run.absmax > 1e4 and layer.index >= 10"
	p := connect(t, newDebugger(t), condition)
	if pause := p.check(output(9, 1, -2e4)); pause != nil {
		t.Fatalf("layer 9 paused: %+v", pause)
	}
	if pause := p.check(capture(mlp(10), tmrun.Input, 2e4), output(10, 1, 9999)); pause != nil {
		t.Fatalf("a module was blamed for its input: %+v", pause)
	}
	pause := p.check(capture(mlp(11), tmrun.Input, 1), output(11, 1, -20000))
	if pause == nil || pause.Module != mlp(11) || pause.Capture != mlp(11)+".output" || pause.Condition != condition {
		t.Fatalf("got %+v", pause)
	}
	want := []api.LiveReading{{Field: "run.absmax", Value: "20,000"}, {Field: "layer.index", Value: "11"}}
	if !slices.Equal(pause.Readings, want) {
		t.Errorf("the readings are %v, want %v", pause.Readings, want)
	}
}

func TestInputsCountWhenTheKindIsNamed(t *testing.T) {
	p := connect(t, newDebugger(t), `run.kind == "input" and run.nan_count > 0`)
	if pause := p.check(capture(mlp(0), tmrun.Input, nan), output(0, 1)); pause == nil || pause.Capture != mlp(0)+".input" {
		t.Errorf("got %+v", pause)
	}
}

func TestAnInheritedNaNPausesOncePerStep(t *testing.T) {
	p := connect(t, newDebugger(t), "run.nan_count > 0")
	var stops []string
	for p.step = range 2 {
		for layer := 3; layer < 6; layer++ {
			if pause := p.check(output(layer, nan)); pause != nil {
				stops = append(stops, pause.Module)
				p.command("continue")
			}
		}
	}
	if hits := p.debugger.Attend().Breakpoints[0].Hits; !slices.Equal(stops, []string{mlp(3), mlp(3)}) || hits != 2 {
		t.Errorf("it stopped at %v, and counts %d hits", stops, hits)
	}
}

func TestAConditionOnPlacesPausesAtEach(t *testing.T) {
	p := connect(t, newDebugger(t), `module.type == "down"`)
	for layer := range 2 {
		if p.check(output(layer, 1)) == nil {
			t.Errorf("layer %d did not pause", layer)
		}
		p.command("continue")
	}
}

func TestMasksTripNothingAndOverflowsDo(t *testing.T) {
	const lowest = -math.MaxFloat32
	for _, c := range []struct {
		what, part string
		values     []float32
		pauses     bool
	}{
		{"a mask of −Inf", "attention_mask", []float32{0, -inf, 0, 0, 0, 0, 0, 0, 0}, false},
		{"causal scores", "", []float32{1, -inf, -inf, 2, 3, -inf, 4, 5, 6}, false},
		{"a bias filled with the lowest number", "1", []float32{0.5, lowest, 0, 0, 0, 0, 0, 0, -3}, false},
		{"a mask with NaN", "attention_mask", []float32{0, -inf, nan, 0, 0, 0, 0, 0, 0}, true},
		{"an overflow after a ReLU", "", []float32{0, inf, 0, 0, 0, 0, 0, 0, 0}, true},
		{"a huge negative value", "", []float32{1, -1e30, 0, 0, 0, 0, 0, 0, 0}, true},
	} {
		p := connect(t, newDebugger(t), "run.nan_count + run.inf_count > 0 or run.absmax > 1e4")
		seen := tmruntest.Stats("model.layers.0.self_attn", tmrun.Output, tensor.Shape{1, 3, 3}, c.values)
		seen.Part = c.part
		if pause := p.check(seen); (pause != nil) != c.pauses {
			t.Errorf("%s: got %+v", c.what, pause)
		}
	}
}

func TestChecksAreOrderedOnlyWhileSomethingCanPause(t *testing.T) {
	debugger := newDebugger(t)
	other, p := connect(t, debugger, "run.nan_count > 0"), connect(t, debugger)
	if !other.orders.Check || p.orders.Check {
		t.Fatalf("a script's breakpoint gave it %+v, and another probe %+v", other.orders, p.orders)
	}
	expect := func(check bool) {
		t.Helper()
		orders, err := debugger.Orders(t.Context(), p.id, p.orders.Serial)
		if p.orders = orders; err != nil || orders.Check != check {
			t.Fatalf("got %+v, %v", orders, err)
		}
	}
	testkit.Check(t, debugger.AddBreakpoint("run.absmax > 1"))
	expect(true)
	id := debugger.Attend().Breakpoints[1].ID
	debugger.EnableBreakpoint(id, false)
	expect(false)
	testkit.Check(t, debugger.AddBreakpoint(" run.absmax > 1 "))
	expect(true)
	debugger.RemoveBreakpoint(id)
	expect(false)

	_, err := debugger.Goodbye(other.id)
	testkit.Check(t, err)
	connect(t, debugger)
	if left := debugger.Attend().Breakpoints; len(left) > 0 {
		t.Errorf("a script's breakpoint outlived it: %v", left)
	}
}

func TestWhatCannotBeABreakpointIsRefused(t *testing.T) {
	for condition, want := range map[string]string{
		"run.nan_cont > 0":           "run.nan_count",
		"run.absmax":                 "not a condition",
		"top 1 by run.absmax":        "not a condition",
		`model["layer.0"]`:           "not a condition",
		`rms > model["lm_head"].rms`: "another tensor",
		"stable_rank < 2":            "more than a tensor's statistics",
		"diff.relf > 0":              "comparison",
	} {
		_, err := live.Vet(condition)
		if _, isMistake := errors.AsType[*tql.Error](err); !isMistake || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", condition, err, want)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	p := connect(b, live.New(b.TempDir(), live.UsualLimits), "run.absmax > 1e4 and layer.index >= 10")
	check := live.Check{Module: mlp(11), Captures: []tmrun.Capture{capture(mlp(11), tmrun.Input, 1), output(11, 1)}}
	for b.Loop() {
		_, err := p.debugger.Check(b.Context(), p.id, check)
		testkit.Check(b, err)
	}
}
