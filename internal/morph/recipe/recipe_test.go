package recipe

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"tensormorph/internal/testkit"
)

// sample is what testdata/sample.json says.
func sample() *Recipe {
	return &Recipe{
		Name: "maths & <prose>",
		Inputs: map[string]Input{
			"base":    {Model: "../base", Content: "sha256:2c26b46b68ffc68ff99b453c1d30413413422d706483bfa0f98a5e886266e7ae"},
			"tuned2":  {Model: "org/tuned", Commit: "0123456789abcdef0123456789abcdef01234567"},
			"tuned10": {Model: "./tuned.gguf"},
		},
		Nodes: map[string]Node{
			"deeper": {Op: "stack", Of: []Operand{{From: "merge", Layers: &[2]int64{0, 24}}, {From: "merge", Layers: &[2]int64{8, 32}}}},
			"merge": {
				Op: "dare_ties", Base: "base", Where: "not tensor.buffer", Seed: new(int64(1<<53 + 1)),
				Of: []Operand{
					{From: "tuned2", Params: map[string]Param{"weight": Number(0.2, 0.8)}},
					{From: "tuned10", Mapping: []Match{{A: "lm_head.weight", B: "out", Transpose: true}}},
				},
				Params: map[string]Param{
					"density":   {{Filter: "mlp", Where: "layer.index > 3", Value: Value{Numbers: []float64{0.3}}}, Number(1e-7)[0]},
					"normalize": Truth(false),
					"weight":    Number(0.5),
				},
			},
			"narrow": {Op: "cast", Of: []Operand{{From: "deeper"}}, Params: map[string]Param{"dtype": Text("float16")}},
		},
		Result: "narrow",
		Policy: Policy{Missing: Keep, Shapes: ShapesOverlap, Vocabulary: &Vocabulary{
			Source: Union, PadToMultipleOf: 64,
			Tokens: map[string]Token{"<end>": {From: "tuned2", Token: "</s>", Force: true}, "<pad>": {Zero: true}},
		}},
		Output: Output{DType: "bfloat16", ShardSize: 5e9, ChatTemplate: "auto"},
		Layout: map[string][2]int64{"merge": {240, -80}},
	}
}

func sampleText(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile("testdata/sample.json")
	testkit.Check(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func TestTheSampleOpensWholeHoweverItWasSaved(t *testing.T) {
	windows := strings.ReplaceAll(sampleText(t), "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	testkit.Check(t, err)
	for _, saved := range []string{sampleText(t), "\ufeff" + windows, wide} {
		r, err := Parse("recipe.json", []byte(saved))
		testkit.Check(t, err)
		if !reflect.DeepEqual(r, sample()) || !IsRecipe([]byte(saved)) {
			t.Errorf("read as %s", Marshal(r))
		}
	}
}

func TestMarshalWritesTheSamplesText(t *testing.T) {
	if got := string(Marshal(sample())); got != sampleText(t) {
		t.Errorf("wrote %s", got)
	}
}

func TestEncodingJSONSpeaksTheSameFormat(t *testing.T) {
	data, err := json.Marshal(sample())
	testkit.Check(t, err)
	var r Recipe
	testkit.Check(t, json.Unmarshal(data, &r))
	if !reflect.DeepEqual(&r, sample()) || !strings.Contains(string(data), `"weight":[0.2,0.8]`) {
		t.Errorf("%s came back as %s", data, Marshal(&r))
	}
}

func TestACloneSharesNothing(t *testing.T) {
	original := sample()
	clone := original.Clone()
	clone.Nodes["merge"].Of[0].Params["weight"][0].Value.Numbers[0]++
	clone.Nodes["deeper"].Of[0].Layers[1]++
	*clone.Nodes["merge"].Seed++
	delete(clone.Policy.Vocabulary.Tokens, "<end>")
	delete(clone.Inputs, "base")
	if !reflect.DeepEqual(original, sample()) {
		t.Errorf("the original became %s", Marshal(original))
	}
}

const heading = `{"format": "tmorph-recipe", "version": 1, "inputs": {"a": {"model": "x"}},` + "\n"

func TestShortForms(t *testing.T) {
	r, err := Parse("recipe.json", []byte(heading+`"name": null, "output": {"shard_size": 2e9},
		"nodes": {"last": {"op": "scale", "of": ["first"]}, "first": {"op": "scale", "of": ["a"]}}}`))
	testkit.Check(t, err)
	if r.Result != "last" || r.Nodes["last"].Of[0].From != "first" || r.Output.ShardSize != 2e9 {
		t.Errorf("read as %s", Marshal(r))
	}
}

func TestRefusalsNameThePlace(t *testing.T) {
	node := func(fields string) string { return heading + `"nodes": {"n": {"op": "scale", ` + fields + `}}}` }
	for source, phrases := range map[string][]string{
		" \n":                         {"empty"},
		"{\"name\": \"caf\xe9\"}":     {"UTF-8"},
		`[1]`:                         {"not a recipe"},
		`{"format": "tmorph-recipe"}`: {"no version"},

		`{"format": "tmorph-recipe", "version": 2, "novel": 1}`: {"version 2", "newer tmorph"},

		heading + `"name": "é" "result": "a"}`:                      {"line 2, column 13", "not JSON"},
		heading + `"result": "a",}`:                                 {"line 2, column 15", "remove the comma"},
		heading + `// why`:                                          {"line 2, column 1", "comment"},
		heading + "<<<<<<< HEAD\n":                                  {"merge conflict"},
		heading + `"result": "a`:                                    {"line 2", "unexpected end"},
		heading + `"result": "a", "result": "b"}`:                   {"line 2, column 16", `"result" stands twice`},
		heading + `"Result": "a"}`:                                  {"no field Result", "try result"},
		heading + `"name": ` + strings.Repeat("[", 40) + closed(40): {"nested more than 32"},
		heading + `"nodes": {"a": {"op": "scale"}}}`:                {`"a" names both`},
		heading + `"nodes": {" ": {"op": "scale"}}}`:                {"name is empty"},
		heading + `"nodes": {"a\nb": {"op": "scale"}}}`:             {"control character"},
		heading + `"nodes": {"n": {}}}`:                             {"no operation"},
		heading + `"nodes": {"m": {"op": "x"}, "n": {"op": "x"}}}`:  {"could be m or n"},
		heading + `"policy": {"missing": "kep"}}`:                   {"policy.missing", "try keep"},
		heading + `"policy": {"vocabulary": {"source": "b"}}}`:      {`"b" is no input`, "union or a"},
		heading + `"output": {"dtype": "int8"}}`:                    {"output.dtype", "bfloat16"},
		heading + `"output": {"shard_size": "5GB"}}`:                {"output.shard_size should be a whole number"},

		node(`"parms": {}`):                              {"line 2, column 32", "nodes.n.parms", "try params"},
		node(`"of": "a"`):                                {`nodes.n.of should be a list, and is "a"`},
		node(`"of": [{"from": "a", "layers": [1]}]`):     {"nodes.n.of[0].layers should have 2"},
		node(`"seed": 1.5`):                              {"nodes.n.seed", "whole"},
		node(`"params": {"t": []}`):                      {"nodes.n.params.t is an empty list"},
		node(`"params": {"t": 1e999}`):                   {"too large"},
		node(`"params": {"t": [1, "2"]}`):                {"each value of nodes.n.params.t"},
		node(`"params": {"t": [{"filter": "mlp"}]}`):     {`nodes.n.params.t[0] has no "value"`},
		node(`"params": {"t": [{"valeu": 1}]}`):          {"try value"},
		node(`"params": {"t": [{"value": 1}, 0.5]}`):     {"nodes.n.params.t[1] should be an object"},
		node(`"where": "` + strings.Repeat("x", 16<<20)): {"16 MiB"},
	} {
		_, err := Parse("recipe.json", []byte(source))
		testkit.WantError(t, err, append(phrases, "recipe.json: ")...)
	}
}

func closed(depth int) string { return strings.Repeat("]", depth) + "}" }

func TestIsRecipe(t *testing.T) {
	for source, want := range map[string]bool{
		heading: true,
		`{"version": 1,, "format":"tmorph-recipe"`: true,
		`{"format": "tmproj"}`:                     false,
		`{"name": "tmorph-recipe"}`:                false,
		`# "format": "tmorph-recipe"`:              false,
	} {
		if IsRecipe([]byte(source)) != want {
			t.Errorf("%s: want %v", source, want)
		}
	}
}
