package ops_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"tensormorph/internal/analysis"
	"tensormorph/internal/analysis/analysistest"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/model"
	"tensormorph/internal/morph"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// editFixture is what scripts/fixtures/morph_edits.py records.
type editFixture struct {
	Configs map[string]json.RawMessage
	Cases   []struct {
		Family string
		Node   json.RawMessage
	}
	entries []model.Entry
}

func loadEditFixture(t *testing.T) (f editFixture) {
	testkit.ReadJSON(t, "../../../testdata/reference/morph-edits.json", &f)
	opened, err := checkpoint.Opener{Scheduler: schedule.New(1, 1<<30)}.Open(t.Context(), "../../../testdata/morph-edits.safetensors")
	testkit.Check(t, err)
	t.Cleanup(func() { _ = opened.Close() })
	f.entries = opened.Inventory().Entries
	return f
}

func (f editFixture) under(prefix string) (contents form.Contents) {
	for _, entry := range f.entries {
		if name, found := strings.CutPrefix(entry.Name, prefix); found {
			contents.Tensors = append(contents.Tensors, form.Tensor{Entry: model.Entry{Name: name, Tensor: entry.Tensor}, WrittenAs: tensor.F32})
		}
	}
	return contents
}

// models gives a family's "base", "tuned" and "other".
func (f editFixture) models(t *testing.T, family string) map[string]*form.Model {
	models := map[string]*form.Model{}
	for _, label := range []string{"base", "tuned", "other"} {
		contents := f.under(family + "/" + label + "/")
		contents.Label = label
		testkit.Check(t, json.Unmarshal(f.Configs[family], &contents.Config))
		models[label] = form.New(contents)
	}
	return models
}

func editEnv(t *testing.T, workers int) *analysis.Env {
	return analysistest.NewEnv(t, workers, 1<<30)
}

// evaluateEdit runs a recipe of one node, which is given as JSON.
func evaluateEdit(t *testing.T, models map[string]*form.Model, node string) (*morph.Morph, error) {
	const around = `{"format": "tmorph-recipe", "version": 1, "nodes": {"edit": %s}, "result": "edit",
		"inputs": {"base": {"model": "org/base"}, "tuned": {"model": "org/tuned"}, "other": {"model": "org/other"}}}`
	parsed, err := recipe.Parse("recipe.json", fmt.Appendf(nil, around, node))
	if err != nil {
		return nil, err
	}
	return morph.Evaluate(t.Context(), editEnv(t, 2), parsed, models)
}

func entriesOfEdit(m *form.Model) (entries []model.Entry) {
	for _, one := range m.Tensors {
		entries = append(entries, one.Entry)
	}
	return entries
}
