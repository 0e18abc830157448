package morph_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/morph"
	"tensormorph/internal/morph/form/formtest"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func TestParametersFollowRulesAndDepth(t *testing.T) {
	m := mustEvaluate(t, `"nodes": {"out": {"op": "linear",
		"of": ["a", {"from": "b", "params": {"weight": [
			{"filter": "q_proj", "value": [1, 5]}, {"where": "layer.index == 1", "value": 7}, {"filter": "nowhere", "value": 9}]}}],
		"params": {"weight": [2, 4, 8], "normalize": false}}}`, llama().filled(t, 0), llama().filled(t, 1))
	wantFilled(t, m, map[string]float32{
		query(0): 1, query(1): 3, query(2): 5,
		down(0): 2, down(1): 7, down(2): 8,
		embedding: 2, finalNorm: 2,
	})
	wantNotice(t, m, `"nowhere" applies to no tensor`)
	steps := m.Steps(query(1))
	if len(steps) != 1 || steps[0].Operands[0].Params["weight"] != 4.0 || steps[0].Operands[1].Params["weight"] != 3.0 {
		t.Errorf("the steps are %+v", steps)
	}
}

func TestWhatAScopeLeavesIsTheLeadsOwnTensor(t *testing.T) {
	// Outside the scope, it does not matter that b lacks a tensor.
	m := mustEvaluate(t, `"nodes": {"out": {"op": "add", "of": ["a", "b"], "where": "layer.index == 1"}}`,
		llama().filled(t, 1), llama().without(down(2)).filled(t, 2))
	wantFilled(t, m, map[string]float32{query(0): 1, query(1): 3, down(1): 3, down(2): 1})
	if _, isStored := m.Shown.ByName()[query(0)].Tensor.(*tensor.Stored); !isStored || len(m.Steps(query(0))) > 0 {
		t.Error("an untouched tensor is computed")
	}
}

func TestAMorphIsRoundedOnce(t *testing.T) {
	// BF16's step at 1 is 1/128. Either addition alone would round away.
	m := mustEvaluate(t, `"nodes": {"half": {"op": "add", "of": ["a", "b"]}, "out": {"op": "add", "of": ["half", "b"]}},
		"output": {"dtype": "bfloat16"}`, llama().filled(t, 1), llama().filled(t, 3.0/1024))
	wantFilled(t, m, map[string]float32{query(0): 1 + 1.0/128})
	node, _ := m.Shown.Graph().Find(query(0))
	if node.Tensor.DType() != tensor.BF16 || node.Bytes != 32 {
		t.Errorf("it is shown as %d bytes of %s", node.Bytes, node.Tensor.DType())
	}
	plane, found := m.Shown.Graph().Find(node.Path + ".b")
	if !found || formtest.Values(t, plane.Tensor)[0] != 3.0/1024 {
		t.Error("the parent b is no plane of the result")
	}
}

func TestBadRecipesNameTheirNode(t *testing.T) {
	model := llama().filled(t, 1)
	for node, phrases := range map[string][]string{
		`{"op": "sleep", "of": ["a"]}`:    {`no operation "sleep"`},
		`{"op": "liner", "of": ["a"]}`:    {"try linear"},
		`{"op": "add", "of": ["a", "z"]}`: {`"z" is neither`},
		`{"op": "add", "of": ["a", "loop"]}, "loop": {"op": "add", "of": ["a", "out"]}`:               {"cycle", "→"},
		`{"op": "ties", "of": ["a", "b"], "params": {"weight": 1}}`:                                   {"needs a base"},
		`{"op": "subtract", "of": ["a"]}`:                                                             {"2 operands", "has 1"},
		`{"op": "slerp", "base": "a", "of": ["b"]}`:                                                   {"needs the parameter t"},
		`{"op": "linear", "of": ["a", "b"], "params": {"wieght": 1}}`:                                 {"try weight"},
		`{"op": "linear", "of": ["a", "b"], "params": {"weight": "half"}}`:                            {"is a number"},
		`{"op": "linear", "of": ["a", "b"], "params": {"weight": [1, 0]}}`:                            {"layers.2"},
		`{"op": "ties", "base": "a", "of": ["b"], "params": {"weight": 1, "density": -1}}`:            {"density cannot be -1"},
		`{"op": "add", "of": ["a", "b"], "where": "layer.idx == 1"}`:                                  {"scope", "layer.idx"},
		`{"op": "add", "of": ["a", {"from": "b", "layers": [0, 1]}]}`:                                 {"range of layers"},
		`{"op": "slerp", "base": "a", "of": ["b"], "params": {"t": [{"filter": "mlp", "value": 1}]}}`: {"no rule", embedding},
	} {
		_, err := evaluate(t, `"nodes": {"out": `+node+`}`, model, model)
		testkit.WantError(t, err, phrases...)
		if problem, is := errors.AsType[*morph.Problem](err); !is || problem.Node != "out" && problem.Node != "loop" {
			t.Errorf("%s: %v lies in no node", node, err)
		}
	}
}

func TestUnfinishedNodesOnlyGiveANotice(t *testing.T) {
	model := llama().filled(t, 1)
	m := mustEvaluate(t, `"nodes": {"out": {"op": "add", "of": ["a", "a"]}, "later": {"op": "ties", "of": []}}`, model, model)
	wantNotice(t, m, `"later": it has no part`)
	wantNotice(t, m, `"b": it has no part`)
}

// chain has each node read the one before it, which %[1]q stands for.
func chain(length int, node string) string {
	var nodes []string
	previous := "a"
	for i := range length {
		name := fmt.Sprint("n", i)
		if i == length-1 {
			name = "out"
		}
		nodes = append(nodes, fmt.Sprintf("%q: ", name)+fmt.Sprintf(node, previous))
		previous = name
	}
	return `"nodes": {` + strings.Join(nodes, ",") + "}"
}

func TestALongChainOfEditsStaysCheap(t *testing.T) {
	edit := `{"op": "add", "of": [%q, "b"], "where": "model[\"layer.0.attn.q_proj\"][1, 1:3]"}`
	m := mustEvaluate(t, chain(60, edit), llama().filled(t, 0), llama().filled(t, 1))
	result := m.Exact.ByName()[query(0)].Tensor
	if key, cost := result.Identity().Key, result.Cost(); len(key) > 100 || cost.Bytes > 4*64 {
		t.Errorf("its key has %d bytes, and it costs %d", len(key), cost.Bytes)
	}
	if got, want := valuesOf(t, m, query(0))[4:8], []float32{0, 60, 60, 0}; !slices.Equal(got, want) {
		t.Errorf("the row is %v, want %v", got, want)
	}
}

func TestARecipeThatDoublesItsWorkAtEachNodeIsRefused(t *testing.T) {
	_, err := evaluate(t, chain(40, `{"op": "add", "of": [%[1]q, %[1]q]}`), llama().filled(t, 1))
	testkit.WantError(t, err, "4096 reads")
}

func TestAnyDAGOfSumsAddsUp(t *testing.T) {
	a, b := llama().filled(t, 1), llama().filled(t, 1000)
	rapid.Check(t, func(draw *rapid.T) {
		names, want := []string{"a", "b"}, map[string]float32{"a": 1, "b": 1000}
		var nodes []string
		for _, name := range append([]string{"c1", "c2", "c3"}[:rapid.IntRange(0, 3).Draw(draw, "count")], "out") {
			left, right := rapid.SampledFrom(names).Draw(draw, "left"), rapid.SampledFrom(names).Draw(draw, "right")
			op := rapid.SampledFrom([]string{"add", "subtract"}).Draw(draw, "op")
			if want[name] = want[left] + want[right]; op == "subtract" {
				want[name] = want[left] - want[right]
			}
			names, nodes = append(names, name), append(nodes, fmt.Sprintf(`%q: {"op": %q, "of": [%q, %q]}`, name, op, left, right))
		}
		m := mustEvaluate(t, `"nodes": {`+strings.Join(nodes, ",")+"}", a, b)
		if got := valuesOf(t, m, down(1))[5]; got != want["out"] {
			draw.Fatalf("got %v, want %v", got, want["out"])
		}
	})
}

func TestTheCommonestChatTemplateSurvivesAUnion(t *testing.T) {
	model := func(tokenizerConfig string) string {
		return testkit.Folder(t, map[string][]byte{
			"config.json":           []byte(`{"model_type": "llama", "vocab_size": 2}`),
			"model.safetensors":     testkit.Safetensors(testkit.F32(embedding, []int64{2, 1}, 1, 2)),
			"tokenizer.json":        []byte(`{"model": {"type": "BPE", "vocab": {"a": 0, "b": 1}, "merges": []}}`),
			"tokenizer_config.json": []byte(tokenizerConfig),
		})
	}
	m := mustEvaluate(t, average+`, "policy": {"vocabulary": {"source": "union"}}, "output": {"chat_template": "auto"}`,
		model(`{}`), model(`{"chat_template": "{{ messages }}"}`))
	files, err := m.Exact.Companions(t.Context())
	testkit.Check(t, err)
	if got := string(files["chat_template.jinja"]); got != "{{ messages }}" {
		t.Errorf("the template is %q", got)
	}
}

func TestALastCastRoundsWhateverTheOutputsType(t *testing.T) {
	const cast = `"nodes": {"out": {"op": "cast", "of": ["a"], "params": {"dtype": "bfloat16"}}}`
	for _, output := range []string{"", `, "output": {"dtype": "bfloat16"}`, `, "output": {"dtype": "float32"}`} {
		wantFilled(t, mustEvaluate(t, cast+output, llama().filled(t, 1+1.0/1024)), map[string]float32{query(0): 1})
	}
}
