package morph_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/analysis"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/index"
	"tensormorph/internal/morph"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/form/formtest"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

const (
	embedding = "model.embed_tokens.weight"
	head      = "lm_head.weight"
	finalNorm = "model.norm.weight"
)

func query(layer int) string { return fmt.Sprintf("model.layers.%d.self_attn.q_proj.weight", layer) }

func down(layer int) string { return fmt.Sprintf("model.layers.%d.mlp.down_proj.weight", layer) }

// shapes describes a model.
type shapes map[string][]int64

// llama has three layers, and a head that is tied to its embedding.
func llama() shapes {
	all := shapes{embedding: {6, 4}, finalNorm: {4}}
	for layer := range 3 {
		all[query(layer)], all[down(layer)] = []int64{4, 4}, []int64{4, 8}
	}
	return all
}

func (s shapes) with(name string, shape ...int64) shapes {
	changed := maps.Clone(s)
	changed[name] = shape
	return changed
}

func (s shapes) without(name string) shapes {
	changed := maps.Clone(s)
	delete(changed, name)
	return changed
}

// filled writes a model that has one value everywhere, so that a result tells the weights that made it.
func (s shapes) filled(t *testing.T, value float32) string {
	var tensors []testkit.Tensor
	for _, name := range slices.Sorted(maps.Keys(s)) {
		count := int(tensor.Shape(s[name]).Count())
		tensors = append(tensors, testkit.F32(name, s[name], slices.Repeat([]float32{value}, count)...))
	}
	config := fmt.Sprintf(`{"model_type": "llama", "num_hidden_layers": 3, "tie_word_embeddings": %t}`, s[head] == nil)
	return testkit.Folder(t, map[string][]byte{"model.safetensors": testkit.Safetensors(tensors...), "config.json": []byte(config)})
}

// evaluate takes a recipe's JSON without its inputs, which are called a, b, c and so on.
func evaluate(t *testing.T, body string, refs ...string) (*morph.Morph, error) {
	t.Helper()
	scheduler, backend := schedule.New(2, 64<<20), placement.On(cpu.New())
	env := &analysis.Env{Scheduler: scheduler, Backend: forbiddenDevice(t), Index: index.New(t.TempDir(), scheduler, backend)}
	inputs := map[string]*form.Model{}
	var declared []string
	for i, ref := range refs {
		name := string(rune('a' + i))
		opened, err := checkpoint.Opener{Scheduler: scheduler}.Open(t.Context(), ref)
		testkit.Check(t, err)
		t.Cleanup(func() { _ = opened.Close() })
		inputs[name], _, err = form.Of(name, opened)
		testkit.Check(t, err)
		declared = append(declared, fmt.Sprintf(`%q: {"model": %q}`, name, ref))
	}
	text := fmt.Sprintf(`{"format": "tmorph-recipe", "version": 1, "inputs": {%s}, "result": "out", %s}`, strings.Join(declared, ","), body)
	parsed, err := recipe.Parse("recipe.json", []byte(text))
	testkit.Check(t, err)
	return morph.Evaluate(t.Context(), env, parsed, inputs)
}

func mustEvaluate(t *testing.T, body string, refs ...string) *morph.Morph {
	t.Helper()
	m, err := evaluate(t, body, refs...)
	testkit.Check(t, err)
	return m
}

func valuesOf(t *testing.T, m *morph.Morph, name string) []float32 {
	t.Helper()
	found, exists := m.Shown.ByName()[name]
	if !exists {
		t.Fatalf("the result lacks %s", name)
	}
	return formtest.Values(t, found.Tensor)
}

func wantFilled(t *testing.T, m *morph.Morph, want map[string]float32) {
	t.Helper()
	for name, value := range want {
		if got := valuesOf(t, m, name); slices.Min(got) != value || slices.Max(got) != value {
			t.Errorf("%s is %v, want %v everywhere", name, got, value)
		}
	}
}

func wantNotice(t *testing.T, m *morph.Morph, phrase string) {
	t.Helper()
	if !slices.ContainsFunc(m.Notices, func(notice *morph.Problem) bool { return strings.Contains(notice.Error(), phrase) }) {
		t.Errorf("no notice says %q: %v", phrase, m.Notices)
	}
}
