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
		{"fewer layers", shallow, "B lacks layer 1 ("},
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
