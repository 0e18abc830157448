package origin_test

import (
	"math"
	"reflect"
	"testing"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/tensor"
	"tensormorph/internal/trace/origin"
)

var nan, inf = float32(math.NaN()), float32(math.Inf(1))

func row(module string, kind tmrun.Kind, values ...float32) tmrun.Capture {
	return tmruntest.Stats(module, kind, tensor.Shape{1, int64(len(values))}, values)
}

func part(name string, c tmrun.Capture) tmrun.Capture {
	c.Part = name
	return c
}

func half(c tmrun.Capture) tmrun.Capture {
	c.DType = tensor.F16
	return c
}

func judge(captures ...tmrun.Capture) origin.Verdict {
	head := &tmrun.Head{Modules: []tmrun.Module{{Name: "attn.softmax", Class: "Softmax"}}}
	return origin.Judge(head, &tmrun.Step{Captures: captures})
}

func TestTheOriginIsTheModuleThatMadeTheValues(t *testing.T) {
	for name, test := range map[string]struct {
		captures []tmrun.Capture
		want     origin.Origin
	}{
		"an output from finite inputs, of which a mask is none": {
			[]tmrun.Capture{
				row("mlp", tmrun.Input, 1, -300), part("mask", row("mlp", tmrun.Input, 0, -1e9)),
				row("mlp", tmrun.Output, inf, 2), row("norm", tmrun.Input, inf, 2),
			},
			origin.Origin{Order: 2, Module: "mlp", Operand: &origin.Peak{Order: 0, Magnitude: 300}},
		},
		"a residual sum between two modules": {
			[]tmrun.Capture{row("h.0", tmrun.Input, 1), row("h.0.attn", tmrun.Output, 6e4), row("h.0.list.norm", tmrun.Input, inf)},
			origin.Origin{Order: 2, Module: "h.0", Given: true, Operand: &origin.Peak{Order: 1, Magnitude: 6e4}},
		},
		"the data": {
			[]tmrun.Capture{row("", tmrun.Input, nan), row("a", tmrun.Input, nan)},
			origin.Origin{Given: true, FromOutside: true},
		},
		"a gradient that the module before hears of first": {
			[]tmrun.Capture{
				row("block", tmrun.OutputGrad, 1, 2), row("block.root", tmrun.OutputGrad, 4, 2), row("linear", tmrun.OutputGrad, nan, nan),
				row("block", tmrun.InputGrad, nan, nan), row("block.root", tmrun.InputGrad, nan, nan), row("linear", tmrun.InputGrad, nan, nan),
			},
			origin.Origin{Order: 4, Module: "block.root", Backward: true, Operand: &origin.Peak{Order: 1, Magnitude: 4}},
		},
		"an overflow after a ReLU, which is only zeros and Inf as a mask is": {
			[]tmrun.Capture{row("scale", tmrun.Output, 0, inf), row("next", tmrun.Input, 0, inf)},
			origin.Origin{Module: "scale"},
		},
		"a NaN in a mask": {
			[]tmrun.Capture{part("mask", row("attn", tmrun.Output, 0, nan))},
			origin.Origin{Module: "attn"},
		},
		"scores whose softmax fails": {
			[]tmrun.Capture{row("attn.qk", tmrun.Output, 1, inf), row("attn.softmax", tmrun.Input, 1, inf), row("attn.softmax", tmrun.Output, nan, nan)},
			origin.Origin{Module: "attn.qk"},
		},
	} {
		if got := judge(test.captures...).First; got == nil || !reflect.DeepEqual(*got, test.want) {
			t.Errorf("%s: the origin is %+v, want %+v", name, got, test.want)
		}
	}
}

func TestAMasksInfinitiesAreNoFault(t *testing.T) {
	causal := tmruntest.Stats("attn.fill", tmrun.Output, tensor.Shape{3, 3}, []float32{1, -inf, -inf, 2, 3, -inf, 4, 5, 6})
	for name, captures := range map[string][]tmrun.Capture{
		"by name":                           {part("attention_mask", row("attn", tmrun.Input, 0.5, -inf))},
		"by position, and where it is made": {row("masker", tmrun.Output, 0, -inf), part("2", row("attn", tmrun.Input, 0, -inf))},
		"causal scores":                     {causal},
		"scores whose softmax is finite": {
			row("attn.fill", tmrun.Output, 3, -inf), row("attn.softmax", tmrun.Input, 3, -inf), row("attn.softmax", tmrun.Output, 1, 0),
		},
	} {
		if verdict := judge(captures...); verdict.Faulty > 0 {
			t.Errorf("%s: %+v is called a fault", name, verdict.First)
		}
	}
}

func TestOnlyActivationsInF16ComeNearOverflow(t *testing.T) {
	verdict := judge(
		half(row("fill", tmrun.Output, 3, -65504)), row("wide", tmrun.Output, 6e4), half(row("calm", tmrun.Output, 32000)),
		half(row("warm", tmrun.Output, 33000)), half(row("hot", tmrun.Output, -50000)),
	)
	if want := (origin.Peak{Order: 4, Magnitude: 50000}); verdict.Near != 2 || *verdict.Peak != want {
		t.Errorf("%d are near, the nearest %+v; want 2 and %+v", verdict.Near, verdict.Peak, want)
	}
}
