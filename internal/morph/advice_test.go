package morph_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/testkit"
)

func TestANodeThatDoesLessThanItSeemsToGivesNotice(t *testing.T) {
	layered := []string{llama().filled(t, 1), llama().filled(t, 3)}
	const header = `{"w": {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]},
		"codes": {"dtype": "I8", "shape": [2, 2], "data_offsets": [4, 8]}}`
	folder := testkit.Folder(t, map[string][]byte{
		"model.safetensors": testkit.WithHeader(header, make([]byte, 8)), "config.json": []byte(`{}`),
	})
	flat := []string{folder, folder}
	const ties = `"op": "ties", "base": "a", "of": ["b"], "params": `
	for _, c := range []struct {
		node   string
		models []string
		notice string
	}{
		{ties + `{"weight": 1, "density": 53}`, layered, "density 53 counts as 1"},
		{ties + `{"weight": 0}`, layered, "every weight is 0"},
		{ties + `{"weight": [0, 1], "density": [0.5, 1]}`, layered, ""},
		{ties + `{"weight": [0.25, 1]}`, flat, "the gradient of weight is 0.25 everywhere"},
		{ties + `{"weight": 1}`, flat, `1 tensor (codes) unchanged from "a"`},
		{`"op": "set", "of": ["a"], "params": {"value": 1}, "where": "model.tensor(\"codes\")"`, flat[:1], "set does not work on integers"},
		{`"op": "scale", "of": ["a"], "params": {"factor": 2}`, flat[:1], ""},
	} {
		m := mustEvaluate(t, `"nodes": {"out": {`+c.node+`}}`, c.models...)
		if c.notice != "" {
			wantNotice(t, m, c.notice)
		} else if len(m.Notices) > 0 {
			t.Errorf("%s gives %v", c.node, m.Notices)
		}
	}
}

func TestAnAdapterLeavesOutTheHeadThatTuningDropped(t *testing.T) {
	const extract = `"nodes": {"out": {"op": "extract_lora", "base": "a", "of": ["b"], "params": {"rank": 1}}}`
	m := mustEvaluate(t, extract, llama().with(classifier, 2, 4).filled(t, 1), llama().filled(t, 3))
	wantNotice(t, m, classifier+"), which the adapter therefore leaves out")
	for name := range m.Exact.ByName() {
		if strings.Contains(name, "score") {
			t.Errorf("the adapter has %s", name)
		}
	}
}

func TestAClassifierBringsItsLabels(t *testing.T) {
	labelled := func(s shapes, labels string) string {
		folder := s.filled(t, 1)
		config := `{"model_type": "llama", "num_hidden_layers": 3, "id2label": ` + labels + `}`
		testkit.Check(t, os.WriteFile(filepath.Join(folder, "config.json"), []byte(config), 0o600))
		return folder
	}
	const two = `{"0": "LABEL_0", "1": "LABEL_1"}`
	plain, otherTask := labelled(llama(), two), labelled(llama().with("next_sentence.weight", 2, 4), two)
	tuned := labelled(llama().with(classifier, 3, 4), `{"0": "no", "1": "maybe", "2": "yes"}`)
	for _, refs := range [][]string{{plain, tuned}, {tuned, plain}, {tuned, otherTask}} {
		files, err := mustEvaluate(t, average, refs...).Exact.Companions(t.Context())
		testkit.Check(t, err)
		if config := string(files["config.json"]); !strings.Contains(config, `"1": "maybe"`) {
			t.Errorf("the config is %s", config)
		}
	}
}
