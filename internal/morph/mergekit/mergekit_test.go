package mergekit

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"tensormorph/internal/morph/ops"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/testkit"
)

const plain = `merge_method: dare_ties
base_model: org/origin@v2
models:
  - model: org/Maths-7B
    parameters:
      weight: [0.25, 1e-1]
  - model: other/Maths-7B
parameters:
  weight: 0.5
  normalize: true
dtype: bfloat16
tokenizer_source: org/Maths-7B
`

func parse(t *testing.T, source string) (*recipe.Recipe, []error) {
	t.Helper()
	r, notices, err := Parse("merge.yml", []byte(source))
	if err != nil {
		t.Fatalf("%v, in\n%s", err, source)
	}
	return r, notices
}

func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plain) }

func TestEveryMethodIsAnOperation(t *testing.T) {
	for _, id := range methods {
		if ops.Find(id) == nil {
			t.Errorf("%s is no operation", id)
		}
	}
}

func TestSpellingsOfOneConfig(t *testing.T) {
	want := &recipe.Recipe{
		Inputs: map[string]recipe.Input{
			"base": {Model: "org/origin@v2"}, "Maths-7B": {Model: "org/Maths-7B"}, "Maths-7B_2": {Model: "other/Maths-7B"},
		},
		Nodes: map[string]recipe.Node{"merge": {
			Op: "dare_ties", Base: "base", Seed: new(int64(0)),
			Of:     []recipe.Operand{{From: "Maths-7B", Params: map[string]recipe.Param{"weight": recipe.Number(0.25, 0.1)}}, {From: "Maths-7B_2"}},
			Params: map[string]recipe.Param{"weight": recipe.Number(0.5), "normalize": recipe.Truth(true)},
		}},
		Result: "merge",
		Policy: recipe.Policy{Vocabulary: &recipe.Vocabulary{Source: "Maths-7B"}},
		Output: recipe.Output{DType: "bfloat16"},
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(edited("\n", "\r\n"))
	testkit.Check(t, err)
	for _, source := range []string{
		plain, wide, "\ufeff" + plain, edited("\n", "  # why: not\n\n"), edited(" ", "\u00a0"),
		"# heading\n---\n" + plain + "---\n", "---\n---\n" + plain + "...\n", "%YAML 1.1\n---\n" + plain,
		"---\ntags: [merge]\n---\n# A model card\n```python\nx = 1\n```\nMade with:\n```yaml\n" + plain + "```\nEnjoy: it\n",
		edited("0.5", `"0.5"`, "true", "Yes", "dtype: b", "dtype: torch.b"),
		edited("0.5", ".5", "true", "1.0", "dtype: bfloat16", "dtype: float32\nout_dtype: bf16"),
		edited("0.5", "!!float 0.5", "tokenizer_source: ", "tokenizer_source: model:"),
		edited("0.5", "\n    - value: 0.5", "tokenizer_source: ", "tokenizer:\n  source: "),
		edited("  - model: other/Maths-7B\n", "  - model: other/Maths-7B/\n    parameters:\n  - model: org/origin@v2\n"),
		edited("org/origin@v2", "\n  model: {path: org/origin, revision: v2}\n  lora: null\n  override_architecture: ~"),
		"slices: null\nchat_template:\nmodules: {}\n" + plain,
		"shared: &shared {weight: 0.5, normalize: false}\nmore: &more {weight: 9}\n" + edited("  weight: 0.5", "  <<: [*shared, *more]"),
		edited("model: org/Maths-7B", "model: &maths org/Maths-7B", "source: org/Maths-7B", "source: *maths"),
	} {
		if got, notices := parse(t, source); !reflect.DeepEqual(got, want) || notices != nil {
			t.Errorf("%s\nis read as %s with %v", source, recipe.Marshal(got), notices)
		}
	}
}

func TestSettingsWithoutEffectAreNamed(t *testing.T) {
	want, _ := parse(t, plain)
	for source, phrase := range map[string]string{
		edited("  normalize", "  int8_mask: true\n  normalize"): "line 10: int8_mask has no effect",
		edited("  normalize", "  t: 0.5\n  normalize"):          "line 10: t has no effect, since dare_ties does not use it",
		edited("1e-1]", "1e-1]\n      lambda: 2"):               "line 7: lambda has no effect",
		edited("0.5", "[{value: 0.5}, {filter: a, value: 1}]"):  "line 9: a rule of weight has no effect",
		plain + "density: 0.5\n":                                "line 13: density has no effect, since mergekit looks for it only under",
		"dtype: float16\n" + plain:                              "line 1: dtype has no effect, since it is given again in line 12",

		edited("models:", "models:\n  - {model: org/origin@v2, parameters: {weight: 1}}"): "line 4: weight has no effect",
	} {
		got, notices := parse(t, source)
		testkit.WantError(t, errors.Join(notices...), phrase)
		if !reflect.DeepEqual(got, want) || len(notices) != 1 {
			t.Errorf("%s\nis read as %s with %v", source, recipe.Marshal(got), notices)
		}
	}
}

func sliced(method, sources string) string {
	return fmt.Sprintf("merge_method: %s\nparameters: {weight: 1}\nslices:\n  - sources: [%s]\n", method, sources)
}

func TestRefusalsNameTheLine(t *testing.T) {
	aliases := "a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]\n"
	for i := range 8 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [%s1]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	const a, b = "{model: a, layer_range: [0, 2]}", "{model: b, layer_range: [0, 2]}"
	for source, phrases := range map[string][]string{
		"# only this":                   {"nothing but comments"},
		"hello":                         {"neither a recipe.json nor a mergekit config"},
		aliases:                         {"with its aliases written out"},
		strings.Repeat("[", 1000):       {"nested more than 64"},
		strings.Repeat("#", 1<<20+1):    {"1 MiB"},
		strings.Repeat("? a\n", 20_001): {"more than 20000 keys"},
		strings.Repeat("k", 600) + ":\n  a: 1\n  b: {" + strings.Repeat("k", 600) + ": [1]}": {"line 3", "longer than 1024 bytes"},
		strings.Repeat("a: 1\n", 20_001):  {"more than 20000 keys"},
		"base_model: a\nexperts: [a]":     {"line 2", "mergekit-moe"},
		"merge_method: linear":            {"nothing to merge"},
		"```\n" + plain + "dtpye: x\n```": {"line 14", `no field "dtpye"`, "try dtype"},
		plain + "tokenizer: {}":           {"line 12", "both tokenizer and tokenizer_source"},
		plain + "slices: [{sources: []}]": {"line 13", "both models and slices"},
		plain + "chat_template: vicuna":   {"line 13", "not built in", "chatml"},
		plain + "---\n" + plain:           {"line 14", "second merge without a name"},

		edited("  weight: 0.5", "\tweight: 0.5"):      {"line 9", "not YAML"},
		edited("merge_method: dare_ties\n", ""):       {"no merge_method"},
		edited("dare_ties", "dare-ties"):              {"line 1", "try dare_ties"},
		edited("dare_ties", "scale"):                  {`no merge_method "scale"`},
		edited("base_model: org/origin@v2\n", ""):     {"dare_ties needs a base_model"},
		edited("dare_ties", "slerp"):                  {"line 4", "slerp takes 1 model beside the base_model, and has 2"},
		edited("normalize", "normalise"):              {"line 10", `no parameter "normalise"`, "try normalize"},
		edited("true", "maybe"):                       {"line 10", "true or false"},
		edited("true", "[1, 0]"):                      {"line 10", "gradient"},
		edited("0.5", "0,5"):                          {"line 9", `weight should be a number, and is "0,5"`},
		edited("0.5", ".nan"):                         {"line 9", "should be a number"},
		edited("0.5", "[]"):                           {"line 9", "lacks a value"},
		edited("0.5", "*half"):                        {"line 9", "no anchor"},
		edited("0.5", "!!python/name:math.pi x"):      {"line 9", "tag"},
		edited("0.5", "[{filter: mlp}, {value: 1}]"):  {"line 9", "has no value"},
		edited("0.5", "[{filter: a, value: 1}, 0.5]"): {"line 9", "mixes"},
		edited("  weight: 0.5\n", ""):                 {"line 7", "needs the parameter weight for other/Maths-7B"},
		edited("bfloat16", "int64"):                   {"line 11", `dtype cannot be "int64"`},
		edited("other/", "org/"):                      {"line 7", "listed twice"},
		edited("- model: other/Maths-7B", "- other"):  {"line 7", "write model: before it"},
		edited("- model: other/Maths-7B", "- model:"): {"line 7", "no model is named"},

		edited("other/Maths-7B", "x\n    revision: v1"):                                                {"line 8", `no field "revision"`},
		edited("other/Maths-7B", "{model: x, override_architecture: Llama}"):                           {"line 7", "override_architecture is not supported"},
		edited("_source: org/Maths-7B", ": {tokens: {x: {source: {kind: mean}}}}"):                     {"line 12", `no kind "mean"`},
		edited("_source: org/Maths-7B", ": {tokens: {x: {source: {kind: model_token, token_id: 3}}}}"): {"token_id is not supported"},

		sliced("linear", "{model: a}"):                          {"line 4", "no layer_range"},
		sliced("linear", "{model: a, layer_range: [3, 1]}"):     {"ends before it begins"},
		sliced("linear", "{model: a, layer_range: [0, -1]}"):    {"cannot be -1"},
		sliced("linear", a+", {model: b, layer_range: [0, 3]}"): {"has 3 layers", "has 2"},
		sliced("passthrough", a+", "+b):                         {"passthrough takes 1 model, and has 2"},
		sliced("ties", a) + "base_model: b":                     {"line 4", "b is no source of this slice"},

		"merge_method: linear\nmodules:\n  audio: {models: [{model: a}]}": {"line 3", "the module audio is not supported"},
	} {
		_, _, err := Parse("merge.yml", []byte(source))
		testkit.WantError(t, err, append(phrases, "merge.yml: ")...)
	}
}

func named(name, model, more string) string {
	return fmt.Sprintf("---\nname: %s\nmerge_method: dare_linear\nbase_model: origin\nmodels: [{model: %s}]\nparameters: {weight: 1}\n%s\n", name, model, more)
}

func TestChainedMerges(t *testing.T) {
	r, notices := parse(t, named("spare", "a", "")+named("last", "first", "random_seed: 7\ntokenizer_source: first")+named("first", "a", "dtype: half"))
	if r.Result != "last" || r.Nodes["last"].Of[0].From != "first_float16" || r.Policy.Vocabulary.Source != "base" || r.Output.DType != "" {
		t.Errorf("read as %s", recipe.Marshal(r))
	}
	if first, last := *r.Nodes["first"].Seed, *r.Nodes["last"].Seed; first != 0 || last != 8 {
		t.Errorf("the seeds are %d and %d", first, last)
	}
	testkit.WantError(t, errors.Join(notices...), "the merge spare has no effect")

	for source, phrase := range map[string]string{
		named("x", "y", "") + named("y", "x", ""):                                              "made from itself",
		named("x", "a", "") + named("x", "b", ""):                                              `two merges are named "x"`,
		named("x", "a", "") + named("y", "x+lora", ""):                                         "an adapter on the merge",
		named("x", "a", "tokenizer_source: union") + named("y", "x", "tokenizer_source: base"): "one vocabulary",
	} {
		_, _, err := Parse("merge.yml", []byte(source))
		testkit.WantError(t, err, phrase)
	}
}

func TestADamagedConfigIsRefusedOrGivesARecipe(t *testing.T) {
	paths, err := filepath.Glob("testdata/configs/*.yml")
	testkit.Check(t, err)
	slips := []string{"", "\n", " ", "-", ":", "[", "}", "&a ", "*a", "!!str ", "? ", "|", "'", "null", "[]", "{}", "\n---\n", "<<: ", "0"}
	rapid.Check(t, func(t *rapid.T) {
		data, err := os.ReadFile(rapid.SampledFrom(paths).Draw(t, "path"))
		if err != nil {
			t.Fatal(err)
		}
		start := rapid.IntRange(0, len(data)).Draw(t, "start")
		end := min(len(data), start+rapid.IntRange(0, 30).Draw(t, "length"))
		source := string(data[:start]) + rapid.SampledFrom(slips).Draw(t, "slip") + string(data[end:])
		if r, _, err := Parse("merge.yml", []byte(source)); err == nil {
			if _, err := recipe.Parse("recipe.json", recipe.Marshal(r)); err != nil {
				t.Fatalf("%s\n%v", source, err)
			}
		}
	})
}

func TestShortNames(t *testing.T) {
	for ref, want := range map[string]string{
		"org/Model-7B@refs/pr/1":                "Model-7B",
		"org/base+me/my lora":                   "my_lora",
		`D:\hub\models--org--name\snapshots\9f`: "name",
		"org/repo:q4.gguf":                      "q4",
		"..":                                    "model",
	} {
		if got := shortName(ref); got != want {
			t.Errorf("%s is called %s, want %s", ref, got, want)
		}
	}
}

func TestRenumberedFiltersTakeTheSameTensors(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"model.layers.%d.mlp.experts.x.w1.weight", "transformer.h.%d.ln_1.bias"}).Draw(t, "name")
		whole := fmt.Sprintf(name, rapid.IntRange(0, 25).Draw(t, "named"))
		start := rapid.IntRange(0, len(whole)-2).Draw(t, "start")
		filter := whole[start:rapid.IntRange(start+2, len(whole)).Draw(t, "end")]
		if strings.HasPrefix(filter, "1.w") || strings.HasPrefix(filter, "1.b") || filter == "1." {
			t.Skip("this 1 is no layer's number, which the filter does not show")
		}
		first := rapid.Int64Range(0, 20).Draw(t, "first")
		rules := renumbered(recipe.Param{{Filter: filter}}, first, 14)
		for layer := range int64(14) {
			takes := false
			for _, rule := range rules {
				inLayer := rule.Where == "" || rule.Where == fmt.Sprint("layer.index == ", layer)
				takes = takes || inLayer && strings.Contains(fmt.Sprintf(name, layer), rule.Filter)
			}
			if takes != strings.Contains(fmt.Sprintf(name, first+layer), filter) {
				t.Fatalf("%q in layer %d + %d: %v", filter, first, layer, rules)
			}
		}
	})
}
