package morph_test

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"testing"

	"tensormorph/internal/analysis"
	"tensormorph/internal/analysis/analysistest"
	"tensormorph/internal/morph"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/form/formtest"
	"tensormorph/internal/morph/mergekit"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/fuzzkit"
)

func FuzzRecipe(f *testing.F) {
	f.Add(fuzzkit.Seeds(f, "recipe/testdata/sample.json")[0], []byte{})
	for _, config := range fuzzkit.Seeds(f, "mergekit/testdata/configs/*.yml") {
		r, _, err := mergekit.Parse("merge.yml", config)
		testkit.Check(f, err)
		f.Add(recipe.Marshal(r), []byte{})
	}
	for _, node := range []string{
		`"op": "scale", "params": {"factor": [1, 2]}, "where": "layer.index > 0"`, `"op": "low_rank", "params": {"rank": 2}`,
		`"op": "clamp", "params": {"min": -1, "max": 1}`, `"op": "extract_lora", "base": "base", "params": {"rank": 2}`,
		`"op": "set", "params": {"value": 0}, "where": "model[\"layer.0\"].where(value > 0.1)"`,
	} {
		f.Add([]byte(`{"format": "tmorph-recipe", "version": 1, "inputs": {"base": {"model": "base"}, "a": {"model": "maths"}},
			"nodes": {"out": {"of": [{"from": "a"}], `+node+`}}}`), []byte{})
	}
	bench := newMergeBench(f)
	f.Fuzz(func(t *testing.T, data, swaps []byte) {
		data = fuzzkit.Swapped(data, swaps)
		fuzzkit.LimitMemory(t, len(data))
		recipe.IsRecipe(data)
		_, _, err := recipe.ParseDraft("morph:" + base64.RawURLEncoding.EncodeToString(data))
		fuzzkit.Refused(t, err)
		if r, err := recipe.Parse("recipe.json", data); !fuzzkit.Refused(t, err) {
			bench.use(t, r)
		}
	})
}

func FuzzMergekit(f *testing.F) {
	for _, config := range fuzzkit.Seeds(f, "mergekit/testdata/configs/*.yml") {
		f.Add(config, []byte{})
	}
	bench := newMergeBench(f)
	f.Fuzz(func(t *testing.T, data, swaps []byte) {
		data = fuzzkit.Swapped(data, swaps)
		fuzzkit.LimitMemory(t, len(data))
		if r, _, err := mergekit.Parse("merge.yml", data); !fuzzkit.Refused(t, err) {
			bench.use(t, r)
		}
	})
}

// mergeBench has a few open models, which stand in for whatever a recipe names.
type mergeBench struct {
	env    *analysis.Env
	models map[string]*form.Model
}

func newMergeBench(f *testing.F) mergeBench {
	b := mergeBench{
		env:    analysistest.NewEnv(f, 1, 64<<20),
		models: map[string]*form.Model{},
	}
	for _, name := range []string{"base", "chat", "maths", "prose", "tools"} {
		b.models[name], _ = formtest.Open(f, name, "mergekit/testdata/models/"+name)
	}
	f.Cleanup(storage.HideDisk())
	return b
}

// use saves a recipe and reads it again, evaluates it, and reads a tensor of the result.
func (b mergeBench) use(t *testing.T, r *recipe.Recipe) {
	saved := recipe.Marshal(r)
	again, _, err := recipe.ParseDraft(recipe.DraftRef(r, ""))
	if err != nil || !bytes.Equal(recipe.Marshal(again), saved) {
		t.Fatalf("this does not come back as it was (%v):\n%s", err, saved)
	}
	inputs := map[string]*form.Model{}
	for name, input := range r.Inputs {
		inputs[name] = cmp.Or(b.models[input.Model], b.models["base"])
	}
	m, err := morph.Evaluate(t.Context(), b.env, r, inputs)
	if fuzzkit.Refused(t, err) {
		return
	}
	_, err = m.Shown.Companions(t.Context())
	fuzzkit.Refused(t, err)
	if tensors := m.Shown.Tensors; len(tensors) > 0 {
		values := tensors[len(saved)%len(tensors)].Tensor
		if !fuzzkit.Refused(t, tensor.Prepare(t.Context(), values)) {
			fuzzkit.ReadEnds(t, values)
		}
	}
}
