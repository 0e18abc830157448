package morph_test

import (
	"slices"
	"testing"

	"tensormorph/internal/morph"
	"tensormorph/internal/morph/form/formtest"
	"tensormorph/internal/testkit"
)

const (
	average    = `"nodes": {"out": {"op": "linear", "of": ["a", "b"], "params": {"weight": 1}}}`
	classifier = "score.weight"
)

func TestAMissingTensorNeedsAPolicy(t *testing.T) {
	whole, lacking := llama().filled(t, 1), llama().without(down(1)).filled(t, 3)
	_, err := evaluate(t, average, whole, lacking)
	testkit.WantError(t, err, `"b" lacks 1 tensor`, down(1), `"missing": "keep"`)
	_, err = evaluate(t, average, lacking, whole)
	testkit.WantError(t, err, `"b" has 1 tensor`, down(1))

	const keep = `, "policy": {"missing": "keep"}`
	m := mustEvaluate(t, average+keep, whole, lacking)
	wantFilled(t, m, map[string]float32{down(0): 2, down(1): 1})
	wantNotice(t, m, down(1))
	wantNotice(t, mustEvaluate(t, average+keep, lacking, whole), "leaves out")
}

func TestATasksHeadIsCarriedFromEitherSide(t *testing.T) {
	plain, headed := llama().filled(t, 1), llama().with(classifier, 2, 4).filled(t, 3)
	for _, refs := range [][]string{{plain, headed}, {headed, plain}} {
		m := mustEvaluate(t, average, refs...)
		wantFilled(t, m, map[string]float32{down(0): 2, classifier: 3})
		wantNotice(t, m, classifier+`), which the result takes unchanged from "`+map[string]string{headed: "a", plain: "b"}[refs[0]])
		_, err := evaluate(t, average+`, "policy": {"missing": "refuse"}`, refs...)
		testkit.WantError(t, err, classifier)
	}
}

func TestAHeadOfItsOwnUntiesTheResult(t *testing.T) {
	tied := llama().filled(t, 1)
	edited := `"nodes": {"own": {"op": "set", "of": ["b"], "params": {"value": 9}, "where": "model[\"lm_head\"]"},
		"out": {"op": "linear", "of": ["a", "own"], "params": {"weight": 1}}}`
	m := mustEvaluate(t, edited, tied, llama().with(head, 6, 4).filled(t, 3))
	wantFilled(t, m, map[string]float32{embedding: 2, head: 5})
	if m.Exact.Config["tie_word_embeddings"] != false {
		t.Error("the config still ties the head, so transformers would ignore it")
	}
	if _, stored := mustEvaluate(t, average, tied, tied).Exact.ByName()[head]; stored {
		t.Error("two tied models gave a stored head")
	}
}

func TestStoredCopiesStayTiedUnderARandomMask(t *testing.T) {
	model := func(seed uint64) string {
		values := testkit.Normal(seed, 24)
		return testkit.Folder(t, map[string][]byte{
			"config.json": []byte(`{"model_type": "llama", "tie_word_embeddings": true}`),
			"model.safetensors": testkit.Safetensors(testkit.F32(embedding, []int64{6, 4}, values...),
				testkit.F32(head, []int64{6, 4}, values...), testkit.F32(query(0), []int64{4, 4}, values[:16]...)),
		})
	}
	m := mustEvaluate(t, `"nodes": {"out": {"op": "dare_linear", "base": "a", "of": ["b"], "params": {"weight": 1, "density": 0.5}}}`,
		model(1), model(2))
	if got := valuesOf(t, m, head); !slices.Equal(got, valuesOf(t, m, embedding)) || slices.Equal(got, testkit.Normal(1, 24)) {
		t.Errorf("the head is %v", got)
	}
}

func TestOtherShapesNeedAPolicy(t *testing.T) {
	lead, narrow := llama().filled(t, 1), llama().with(down(0), 3, 6).filled(t, 3)
	_, err := evaluate(t, average, lead, narrow)
	testkit.WantError(t, err, down(0), "3 × 6 for 4 × 8", `"overlap"`)
	_, err = evaluate(t, average, lead, llama().with(embedding, 7, 4).filled(t, 3))
	testkit.WantError(t, err, "vocabularies differ", "union")

	wantFilled(t, mustEvaluate(t, average+`, "policy": {"shapes": "keep"}`, lead, narrow), map[string]float32{down(0): 1, down(1): 2})
	m := mustEvaluate(t, average+`, "policy": {"shapes": "overlap"}`, lead, narrow)
	want := append(slices.Repeat([]float32{2, 2, 2, 2, 2, 2, 1, 1}, 3), slices.Repeat([]float32{1}, 8)...)
	if got := valuesOf(t, m, down(0)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	wantNotice(t, m, "only the block")
}

func TestParentsFollowAMappingThroughEarlierNodes(t *testing.T) {
	lone := func(name string, shape []int64, values ...float32) string {
		return testkit.Folder(t, map[string][]byte{"model.safetensors": testkit.Safetensors(testkit.F32(name, shape, values...))})
	}
	m := mustEvaluate(t, `"nodes": {"sum": {"op": "add", "of": ["b", "c"]},
		"out": {"op": "add", "of": ["a", {"from": "sum", "mapping": [{"a": "w", "b": "turned", "transpose": true}]}]}}`,
		lone("w", []int64{2, 2}, 0, 0, 0, 0), lone("turned", []int64{2, 2}, 1, 2, 3, 4), lone("turned", []int64{2, 2}, 10, 20, 30, 40))
	if got := valuesOf(t, m, "w"); !slices.Equal(got, []float32{11, 33, 22, 44}) {
		t.Errorf("the result is %v", got)
	}
	origins := m.Shown.ByName()["w"].Origins
	if len(origins) != 3 || origins[2].Input != "c" || !slices.Equal(formtest.Values(t, origins[2].Values), []float32{10, 30, 20, 40}) {
		t.Errorf("the origins are %+v", origins)
	}
}

func TestAnInputMayGiveOnlyItsTokens(t *testing.T) {
	m := mustEvaluate(t, `"nodes": {"out": {"op": "add", "of": ["a", "a"]}}, "policy": {"vocabulary": {"source": "b"}}`,
		"demo:base", "demo:tuned")
	if used := morph.Used(m.Recipe); !slices.Equal(used, []string{"a", "b"}) || len(m.Notices) > 0 {
		t.Errorf("it uses %v, with the notices %v", used, m.Notices)
	}
}

func TestTheCureForMissingTensorsNamesTheirReason(t *testing.T) {
	whole := llama().filled(t, 1)
	_, err := evaluate(t, average, whole, llama().with(query(3), 4, 4).with(down(3), 4, 8).filled(t, 1))
	testkit.WantError(t, err, "4 layers for 3", "stack")
	_, err = evaluate(t, `"nodes": {"lora": {"op": "extract_lora", "base": "a", "of": ["b"], "params": {"rank": 1}},
		"out": {"op": "add", "of": ["a", "lora"]}}`, whole, llama().filled(t, 3))
	testkit.WantError(t, err, "BASE+ADAPTER")
}
