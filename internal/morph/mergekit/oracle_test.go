package mergekit_test

import (
	"encoding/json"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tensormorph/internal/analysis/analysistest"
	"tensormorph/internal/morph"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/form/formtest"
	"tensormorph/internal/morph/mergekit"
	"tensormorph/internal/testkit"
)

func open(t *testing.T, name, ref string) *form.Model {
	t.Helper()
	m, _ := formtest.Open(t, name, ref)
	return m
}

// evaluate merges the models in a folder.
func evaluate(t *testing.T, source []byte, folder string) *form.Model {
	t.Helper()
	r, _, err := mergekit.Parse("merge.yml", source)
	testkit.Check(t, err)
	r = r.Absolute(folder)
	inputs := map[string]*form.Model{}
	for _, name := range morph.Used(r) {
		inputs[name] = open(t, name, r.Inputs[name].Model)
	}
	env := analysistest.NewEnv(t, 2, 64<<20)
	m, err := morph.Evaluate(t.Context(), env, r, inputs)
	testkit.Check(t, err)
	return m.Shown
}

type facts struct {
	Layers int      `json:"layers"`
	Rows   int      `json:"rows"`
	Tokens []string `json:"tokens"`
}

func sorted(tokens []string) []string { return slices.Sorted(slices.Values(tokens)) }

// byToken sorts an embedding's rows, since mergekit numbers the tokens of a union differently from run to run.
func (f facts) byToken(name string, values []float32) (rows []float32) {
	if name != "model.embed_tokens.weight" && name != "lm_head.weight" {
		return values
	}
	width := len(values) / f.Rows
	for _, token := range sorted(f.Tokens) {
		rows = append(rows, values[slices.Index(f.Tokens, token)*width:][:width]...)
	}
	return append(rows, values[len(rows):]...)
}

func factsOf(t *testing.T, m *form.Model) facts {
	t.Helper()
	files, err := m.Companions(t.Context())
	testkit.Check(t, err)
	var config struct {
		Layers int `json:"num_hidden_layers"`
		Rows   int `json:"vocab_size"`
	}
	testkit.Check(t, json.Unmarshal(files["config.json"], &config))
	var tokenizer struct {
		Model struct{ Vocab map[string]int }
		Added []struct {
			ID      int
			Content string
		} `json:"added_tokens"`
	}
	testkit.Check(t, json.Unmarshal(files["tokenizer.json"], &tokenizer))
	ids := tokenizer.Model.Vocab
	for _, added := range tokenizer.Added {
		ids[added.Content] = added.ID
	}
	return facts{config.Layers, config.Rows, slices.SortedFunc(maps.Keys(ids), func(a, b string) int { return ids[a] - ids[b] })}
}

// The fixtures are recorded by scripts/fixtures/morph_mergekit.py.
func TestConfigsAgreeWithMergekit(t *testing.T) {
	var recorded map[string]facts
	testkit.ReadJSON(t, "testdata/merged/facts.json", &recorded)
	configs, err := os.ReadDir("testdata/configs")
	if err != nil || len(configs) != len(recorded) {
		t.Fatalf("%d configs have %d results: %v", len(configs), len(recorded), err)
	}
	for name, want := range recorded {
		t.Run(name, func(t *testing.T) {
			source, err := os.ReadFile(filepath.Join("testdata", "configs", name+".yml"))
			testkit.Check(t, err)
			ours, theirs := evaluate(t, source, "testdata/models"), open(t, name, filepath.Join("testdata", "merged", name+".safetensors"))
			own := factsOf(t, ours)
			if own.Layers != want.Layers || own.Rows != want.Rows || !slices.Equal(sorted(own.Tokens), sorted(want.Tokens)) {
				t.Fatalf("ours has %v, and mergekit's %v", own, want)
			}
			if len(ours.Tensors) != len(theirs.Tensors) {
				t.Errorf("ours has %d tensors, and mergekit's %d", len(ours.Tensors), len(theirs.Tensors))
			}
			named := ours.ByName()
			for _, their := range theirs.Tensors {
				our, found := named[their.Name]
				if !found || our.WrittenAs != their.WrittenAs {
					t.Fatalf("%s is missing, or is not of the type %v", their.Name, their.WrittenAs)
				}
				got, wanted := own.byToken(their.Name, formtest.Values(t, our.Tensor)), want.byToken(their.Name, formtest.Values(t, their.Tensor))
				if !slices.EqualFunc(got, wanted, isClose) {
					t.Errorf("%s is\n%v, and mergekit's\n%v", their.Name, got, wanted)
				}
			}
		})
	}
}

// isClose allows for float32 sums in another order, on values of about 1.
func isClose(a, b float32) bool { return math.Abs(float64(a-b)) <= 1e-5 }

func TestEachModuleHasItsOwnMerge(t *testing.T) {
	const (
		text, deeper = "language_model.model.layers.0.mlp.up_proj.weight", "language_model.model.layers.1.mlp.up_proj.weight"
		vision       = "vision_tower.vision_model.encoder.layers.0.mlp.fc1.weight"
		projector    = "multi_modal_projector.mm_input_projection_weight"
	)
	filled := func(value float32) []byte {
		one := []int64{1, 1}
		return testkit.Safetensors(testkit.F32(text, one, value), testkit.F32(deeper, one, 10*value),
			testkit.F32(vision, one, value), testkit.F32(projector, one, value))
	}
	config := []byte(`{"model_type": "gemma3", "text_config": {"num_hidden_layers": 2}, "vision_config": {"num_hidden_layers": 1}}`)
	folder := testkit.Folder(t, map[string][]byte{
		"a/model.safetensors": filled(1), "a/config.json": config, "b/model.safetensors": filled(5), "b/config.json": config,
	})
	named := evaluate(t, []byte(`
merge_method: linear
parameters: {weight: 1}
modules:
  vision_tower:
    models: [{model: a}, {model: b, parameters: {weight: 3}}]
  text_decoder:
    slices:
      - sources: [{model: a, layer_range: [1, 2]}, {model: b, layer_range: [1, 2]}]
`), folder).ByName()
	for name, want := range map[string]float32{text: 30, vision: 4, projector: 1} {
		if got, found := named[name]; !found || formtest.Values(t, got.Tensor)[0] != want {
			t.Errorf("%s is not %v", name, want)
		}
	}
	if len(named) != 3 {
		t.Errorf("the result has %v", slices.Sorted(maps.Keys(named)))
	}
}
