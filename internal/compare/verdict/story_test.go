package verdict

import (
	"maps"
	"math"
	"regexp"
	"strings"
	"testing"
)

var figures = regexp.MustCompile(` \((relf|cosine) [^)]*\)`)

func TestStories(t *testing.T) {
	a := denseModel(1)
	lora := func(w weight) weight { return w.plusRank(100, 4, 0.01) }
	train := func(w weight) weight { return w.plusNoise(100, 0.02) }
	staircase := func(w weight) weight {
		return w.mapped(func(_ int, value float32) float32 { return float32(math.Round(float64(value)/0.3) * 0.3) })
	}
	withHead := a.with(train, "")
	withHead["score.weight"] = normal(99, 2, 32)
	withHead["model.embed_tokens.weight"] = normal(98, 44, 32)
	shallow := maps.Clone(a)
	maps.DeleteFunc(shallow, func(name string, _ weight) bool { return strings.Contains(name, "layers.1.") })
	for _, c := range []struct {
		name string
		b    weights
		want string
	}{
		{"a copy", a, "No value differs in the 22 tensors compared."},
		{"a conversion", a.with(weight.inBF16, ""), "The weights are the same, but for rounding to BF16 in 22 tensors."},
		{"another order of sums", a.with(func(w weight) weight { return w.plusNoise(100, 1e-7) }, "q_proj"),
			"Only the q projections changed in the last bits alone"},
		{"a LoRA", a.with(lora, "q_proj", "v_proj"),
			"Only the q and v projections changed, each by rank 4, as a merged LoRA would leave them."},
		{"a LoRA saved narrow", a.with(lora, "1.self_attn.q", "1.self_attn.o").with(weight.inBF16, ""),
			"The q and o projections of layer 1 changed, each by rank 4, as a merged LoRA would leave them.\n" +
				"The other 20 tensors differ by rounding to BF16 alone."},
		{"frozen layers", a.with(train, "layers.1."),
			"Only the tensors of layer 1 changed throughout, as training changes them.\nThe matrix that moved most"},
		{"a quantisation", a.with(staircase, "proj.weight", "embed"), "All 15 matrices are quantised on one side"},
		{"a new head", withHead, "B adds classifier (64 parameters).\n" +
			"embed.token.weight changed shape from 40 × 32 to 44 × 32; such values are not compared."},
		{"fewer layers", shallow, "B lacks layer 1 (7,792 parameters).\nNo value differs"},
		{"a diverged run", a.with(func(w weight) weight { return w.plusNoise(1, float32(math.NaN())) }, "1.input_layernorm"),
			"B is corrupted: 32 values turned to NaN or Inf in layer.1.attn_norm.weight.\nThe other 21 tensors are unchanged."},
		{"another seed", denseModel(1000), "These models are not versions of each other"},
	} {
		t.Run(c.name, func(t *testing.T) { wantPhrases(t, figures.ReplaceAllString(explained(t, a, c.b).story(), ""), c.want) })
	}
}

func TestAStorySaysWhatIsNotKnownYet(t *testing.T) {
	a := denseModel(1)
	c := measured(t, a, a.with(func(w weight) weight { return w.plusRank(100, 4, 0.01) }, "q_proj"))
	wantPhrases(t, c.story(), "2 verdicts are provisional")
	c.evidence, c.verdicts = c.evidence[:1], c.verdicts[:1]
	wantPhrases(t, c.story(), "This covers 1 of the 22 tensors")
	c.evidence, c.verdicts = nil, nil
	wantPhrases(t, c.story(), "no values have been read")
}

func TestHeadsOfOnePathAreToldApartByTheirStoredNames(t *testing.T) {
	a, b := denseModel(1), denseModel(1)
	a["cls.seq_relationship.weight"], b["classifier.weight"] = normal(98, 2, 32), normal(99, 9, 32)
	wantPhrases(t, measured(t, a, b).story(), "B adds classifier (288 parameters); it lacks cls.seq_relationship (64 parameters).")
}

func TestPathsAreListedWithoutAnArticle(t *testing.T) {
	a := weights{"x": normal(1, 8), "y": normal(2, 8), "z": normal(3, 8), "kept": normal(4, 8)}
	b := a.with(func(w weight) weight { return w.plusNoise(1, float32(math.NaN())) }, "x", "y", "z")
	wantPhrases(t, measured(t, a, b).story(), "turned to NaN or Inf in x, y and z.")
}

func TestBuffersDoNotEnterTheFiguresOfWeights(t *testing.T) {
	a := weights{"conv.weight": normal(1, 8, 8), "bn.running_var": normal(2, 64)}
	times := func(factor float32) func(weight) weight {
		return func(w weight) weight {
			return w.mapped(func(i int, value float32) float32 { return value * (1 + factor*float32(1-i%2*2)) })
		}
	}
	b := a.with(times(0.02), "conv").with(times(0.5), "bn")
	wantPhrases(t, measured(t, a, b).story(), "conv.weight changed throughout (relf 2%,", "The buffer bn.running_var changed too.")
}
