package verdict

import (
	"math"
	"testing"

	"tensormorph/internal/analysis"
	"tensormorph/internal/testkit"
)

func TestQuantisationIsToldFromWhatCameBeforeIt(t *testing.T) {
	base := normal(1, 64, 128)
	for _, c := range []struct {
		name   string
		a, b   weight
		kind   Kind
		phrase string
	}{
		{"nearest level", base, base.quantised("Q4_0"), Quantization, "B is A on the levels of Q4_0"},
		{"sides swapped", base.quantised("Q4_0"), base, Quantization, "A is B on the levels of Q4_0"},
		{"errors compensated", base, base.plusNoise(2, 0.1).quantised("GPTQ4"), Quantization, "not always on the one nearest"},
		{"trained before a plain scheme", base, base.plusNoise(2, 0.1).quantised("Q4_0"), DenseUpdate, "more than storing it as Q4_0"},
		{"trained far", base, base.plusNoise(2, 0.9).quantised("GPTQ4"), DenseUpdate, "more than storing it as GPTQ4"},
		{"another model", base, normal(2, 64, 128).quantised("GPTQ4"), Unrelated, ""},
		{"both quantised alike", base.quantised("Q4_0"), base.plusNoise(2, 0.1).quantised("Q4_0"), DenseUpdate, ""},
	} {
		t.Run(c.name, func(t *testing.T) { wantVerdict(t, verdictOn(t, c.a, c.b), c.kind, c.phrase) })
	}
}

func TestFoldedChannelScalesAreQuantisation(t *testing.T) {
	a := denseModel(1)
	scales := normal(2, 32).mapped(func(_ int, value float32) float32 { return float32(math.Exp(float64(value) / 2)) }).values
	b := a.with(func(w weight) weight {
		return w.mapped(func(i int, value float32) float32 { return value * scales[i%32] }).quantised("AWQ4")
	}, "q_proj", "k_proj", "v_proj").with(func(w weight) weight {
		return w.mapped(func(i int, value float32) float32 { return value / scales[i] })
	}, "input_layernorm")
	c := explained(t, a, b)
	wantVerdict(t, c.of("model.layers.1.self_attn.q_proj.weight"), Quantization, "its channels were scaled")
	wantPhrases(t, c.story(), "quantised in B to AWQ4, with channel scales folded in", "rescaled channel by channel")
	wantVerdict(t, c.of("model.layers.1.input_layernorm.weight"), Rescaled, "its input to layer.1.attn.q_proj.weight")

	trained := explained(t, a, b.with(func(w weight) weight { return w.plusNoise(3, 1) }, "input_layernorm"))
	wantVerdict(t, trained.of("model.layers.1.input_layernorm.weight"), DenseUpdate)
}

func TestAGlanceSettlesQuantisationAndSeesAWrongBase(t *testing.T) {
	base := normal(1, 64, 128)
	for name, c := range map[string]struct {
		b           weight
		kind        Kind
		provisional bool
	}{
		"the base itself":       {base.quantised("Q4_0"), Quantization, false},
		"a fine-tune of it":     {base.plusNoise(2, 0.1).quantised("Q4_0"), DenseUpdate, true},
		"a compensating scheme": {base.plusNoise(2, 0.1).quantised("GPTQ4"), Quantization, true},
	} {
		pair, env := measured(t, weights{"w": base}, weights{"w": c.b}), newEnv(1)
		wantVerdict(t, pair.verdicts[0], Quantization)
		env.Cache = analysis.NewCache(t.TempDir(), env.Scheduler)
		testkit.Check(t, Glance(t.Context(), env, pair.evidence))
		if got, _ := Recall(env, pair.evidence[0]); got.Kind != c.kind || got.Provisional != c.provisional {
			t.Errorf("%s gives %+v", name, got)
		}
	}
}
