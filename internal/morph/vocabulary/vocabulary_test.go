package vocabulary_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/form/formtest"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/morph/vocabulary"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

const (
	embedding = "model.embed_tokens.weight"
	head      = "lm_head.weight"
	width     = 2
)

// saved is a model of which only the tokens matter. Those that begin with < are special.
type saved struct {
	Name   string
	Weight float32
	Tokens []string
	Tables map[string][]float32
	texts  map[string]string
}

// numbered has first, first + 1 and so on in the rows of its embedding.
func numbered(name string, first float32, tokens string) saved {
	s := saved{Name: name, Tokens: strings.Fields(tokens), Tables: map[string][]float32{}}
	for row := range s.Tokens {
		s.Tables[embedding] = append(s.Tables[embedding], first+float32(row), 0)
	}
	return s
}

func (s saved) files(t *testing.T) map[string][]byte {
	ids, added := map[string]int{}, []any{}
	for id, token := range s.Tokens {
		if ids[token] = id; strings.HasPrefix(token, "<") {
			added = append(added, map[string]any{"id": id, "content": token, "special": true})
		}
	}
	rows := int64(len(s.Tables[embedding]) / width)
	tensors := []testkit.Tensor{testkit.F32("model.layers.0.self_attn.q_proj.weight", []int64{width, width}, 1, 2, 3, 4)}
	for name, values := range s.Tables {
		tensors = append(tensors, testkit.F32(name, []int64{rows, width}[:len(values)/int(rows)], values...))
	}
	files := map[string][]byte{
		"model.safetensors": testkit.Safetensors(tensors...),
		"tokenizer.json":    formtest.JSON(t, map[string]any{"added_tokens": added, "model": map[string]any{"vocab": ids}}),
		"config.json":       fmt.Appendf(nil, `{"model_type": "llama", "vocab_size": %d}`, rows),
	}
	for name, text := range s.texts {
		if files[name] = []byte(text); text == "" {
			delete(files, name)
		}
	}
	return files
}

func open(t *testing.T, all ...saved) (inputs map[string]*form.Model, order []string) {
	inputs = map[string]*form.Model{}
	for _, s := range all {
		inputs[s.Name], _ = formtest.Open(t, s.Name, testkit.Folder(t, s.files(t)))
		order = append(order, s.Name)
	}
	return inputs, order
}

func unify(t *testing.T, settings *recipe.Vocabulary, all ...saved) (map[string]*form.Model, []error, error) {
	inputs, order := open(t, all...)
	return vocabulary.Unify(t.Context(), inputs, order, "", settings)
}

func union() *recipe.Vocabulary { return &recipe.Vocabulary{Source: recipe.Union} }

// writtenTokens reads the tokenizer that would be written.
func writtenTokens(t *testing.T, m *form.Model) map[string]int {
	var tokenizer struct {
		Added []struct {
			ID      int
			Content string
		} `json:"added_tokens"`
		Model struct{ Vocab map[string]int }
	}
	testkit.Check(t, json.Unmarshal([]byte(formtest.Written(t, m, form.TokenizerFile)), &tokenizer))
	for _, token := range tokenizer.Added {
		tokenizer.Model.Vocab[token.Content] = token.ID
	}
	return tokenizer.Model.Vocab
}

func wantWritten(t *testing.T, m *form.Model, name, want string) {
	t.Helper()
	if got := strings.Join(strings.Fields(formtest.Written(t, m, name)), ""); !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("%s is %s, want %s", name, got, want)
	}
}

func TestRowsAreThoseOfMergekit(t *testing.T) {
	var recorded struct {
		Inputs []saved
		Cases  []struct {
			saved
			Base     string
			Settings recipe.Vocabulary
		}
	}
	data, err := os.ReadFile("testdata/mergekit.json")
	testkit.Check(t, err)
	testkit.Check(t, json.Unmarshal(data, &recorded))
	inputs, order := open(t, recorded.Inputs...)
	for _, c := range recorded.Cases {
		unified, _, err := vocabulary.Unify(t.Context(), inputs, order, c.Base, &c.Settings)
		testkit.Check(t, err)
		ids := writtenTokens(t, unified[order[0]])
		for table, want := range c.Tables {
			merged := make([]float32, len(want))
			for _, in := range recorded.Inputs {
				values := formtest.Values(t, unified[in.Name].ByName()[table].Tensor)
				if len(values) != len(want) || len(ids) != len(c.Tokens) {
					t.Fatalf("%s: %d values for the tokens %v, want %d for %q", c.Name, len(values), ids, len(want), c.Tokens)
				}
				for i, value := range values {
					merged[i] += in.Weight * value
				}
			}
			// Tokens are added in another order, and padding follows them.
			for i, value := range want {
				row := i / width
				if row < len(c.Tokens) {
					row = ids[c.Tokens[row]]
				}
				if got := merged[row*width+i%width]; math.Abs(float64(got-value)) > 1e-5 {
					t.Errorf("%s: mergekit's row %d of %s has %v, and ours %v; its tokens are %q", c.Name, i/width, table, value, got, c.Tokens)
				}
			}
		}
	}
}

func TestAnyPartOfATableReadsAsTheWholeDoes(t *testing.T) {
	settings := &recipe.Vocabulary{Source: recipe.Union, PadToMultipleOf: 12}
	unified, _, err := unify(t, settings, numbered("a", 10, "p q r s"), numbered("b", 20, "s t u q v"), numbered("c", 30, "u v w p"))
	testkit.Check(t, err)
	table := unified["a"].ByName()[embedding].Tensor
	want := []float32{10, 11, 12, 13, 21, 26, 27.5, 32, 19.0625, 19.0625, 19.0625, 19.0625}
	rapid.Check(t, func(r *rapid.T) {
		start := rapid.Int64Range(0, 11).Draw(r, "start")
		got := make([]float32, rapid.Int64Range(1, 12-start).Draw(r, "rows"))
		testkit.Check(t, table.Read32(t.Context(), tensor.Box{Row: start, Rows: int64(len(got)), Cols: 1}.Within(width), got))
		if !slices.Equal(got, want[start:][:len(got)]) {
			r.Fatalf("the rows from %d are %v", start, got)
		}
	})
}

func TestHeadsFollowTheEmbedding(t *testing.T) {
	untied, tied := numbered("a", 10, "p q r"), numbered("b", 20, "s q p")
	untied.Tables[head], untied.Tables["lm_head.bias"] = []float32{1, 1, 2, 2, 3, 3}, []float32{7, 8, 9}
	unified, _, err := unify(t, union(), untied, tied)
	testkit.Check(t, err)
	for name, want := range map[string][]float32{head: {1, 1, 2, 2, 3, 3, 20, 0}, "lm_head.bias": {7, 8, 9, 0}} {
		own := unified["a"].ByName()[name]
		if got := formtest.Values(t, own.Tensor); !slices.Equal(got, want) || own.Origins[0].Values != own.Tensor {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
}

func TestSettingsFollowTheTokens(t *testing.T) {
	a, b := numbered("a", 10, "<pad> <end> <image> <gone> p"), numbered("b", 20, "p <image> <turn> <end> <pad>")
	a.texts = map[string]string{
		"config.json":            `{"model_type":"llama","eos_token_id":1,"image_token_index":2,"pad_token_id":0,"x_token_id":3}`,
		"generation_config.json": `{"eos_token_id": [1, 3], "temperature": 1.0}`, "merges.txt": "stale",
	}
	b.texts = map[string]string{"config.json": `{"model_type": "llama", "eos_token_id": 2}`, "chat_template.jinja": "turns"}
	unified, _, err := unify(t, &recipe.Vocabulary{Source: "b"}, a, b)
	testkit.Check(t, err)
	wantWritten(t, unified["a"], form.ConfigFile, `"eos_token_id":2,"image_token_index":1,"pad_token_id":4,"x_token_id":null`)
	wantWritten(t, unified["a"], form.GenerationConfigFile, `{"eos_token_id":[3],"temperature":1.0}`)
	wantWritten(t, unified["a"], "chat_template.jinja", "turns")
	wantWritten(t, unified["a"], "merges.txt", "")
}

func TestATokenizerWithoutTokenizerJSONGrows(t *testing.T) {
	a := numbered("a", 10, "p q r")
	a.texts = map[string]string{
		"tokenizer.json": "", "vocab.txt": "p\nq\n", "added_tokens.json": `{"r": 2}`, "tokenizer_config.json": `{"added_tokens_decoder": {}}`,
	}
	unified, _, err := unify(t, union(), a, numbered("b", 20, "r <s> p"))
	testkit.Check(t, err)
	wantWritten(t, unified["b"], form.AddedTokensFile, `{"<s>":3,"r":2}`)
	wantWritten(t, unified["b"], form.TokenizerConfigFile, `"3":{"content":"<s>"`)
	wantWritten(t, unified["b"], form.TokenizerFile, "")
	wantWritten(t, unified["b"], form.ConfigFile, `"vocab_size":4`)
}

func TestOnlyWhatChangesIsWorkedOutAgain(t *testing.T) {
	inputs, order := open(t, numbered("a", 10, "p q r"), numbered("b", 20, "q p r"))
	settings := union()
	again := func() map[string]*form.Model {
		unified, _, err := vocabulary.Unify(t.Context(), inputs, order, "", settings)
		testkit.Check(t, err)
		return unified
	}
	first := again()
	if again()["b"] != first["b"] || first["a"].ByName()[embedding].Tensor != inputs["a"].ByName()[embedding].Tensor {
		t.Error("something was made anew")
	}
	settings.Tokens = map[string]recipe.Token{"p": {Zero: true, Force: true}}
	if again()["b"].ByName()[embedding].Tensor.Identity() == first["b"].ByName()[embedding].Tensor.Identity() {
		t.Error("other values have the same identity")
	}
}

func TestTokenizersMustAgreeWithoutAPolicy(t *testing.T) {
	a := numbered("a", 0, "p q <a> <b> [unused1]")
	for tokens, want := range map[string]string{
		"p q <a> <b> [unused1] more": "", "p q <a> <tool> word": "notice",
		"q p <a> <b> [unused1]": "error", "p q <b> <a> [unused1]": "error", "p z <a> <b> [unused1]": "error",
	} {
		_, notices, err := unify(t, nil, a, numbered("b", 0, tokens))
		if (err != nil) != (want == "error") || (len(notices) > 0) != (want == "notice") {
			t.Errorf("%q gives %v and %v", tokens, err, notices)
		} else if err != nil {
			testkit.WantError(t, err, "b: ", `"vocabulary": {"source": "union"}`, "tokenizer: {source: union}")
		}
	}
}

func TestOnlyAPolicyDownloadsATokenizer(t *testing.T) {
	server := hubtest.New(t)
	server.Repo("org/b").Commit(numbered("b", 20, "q p r").files(t))
	client := hub.NewClient(hub.Settings{Endpoint: server.URL, CacheDir: t.TempDir()}, t.TempDir(), nil)
	inputs, _ := open(t, numbered("a", 10, "p q r"))
	inputs["b"], _ = formtest.OpenWith(t, checkpoint.Opener{Hub: client}, "b", "org/b")
	attempt := func(settings *recipe.Vocabulary) error {
		_, _, err := vocabulary.Unify(t.Context(), inputs, []string{"a", "b"}, "", settings)
		return err
	}
	if err := attempt(nil); err != nil || server.BytesOf(form.TokenizerFile) > 0 {
		t.Errorf("the check downloaded a tokenizer, or gave %v", err)
	}
	testkit.Check(t, attempt(union()))
	testkit.WantError(t, attempt(nil), "2 ids stand for other tokens")
}

func TestRefusals(t *testing.T) {
	a, bare := numbered("a", 10, "p q r"), numbered("bare", 20, "p q r")
	bare.texts = map[string]string{"tokenizer.json": ""}
	_, _, err := unify(t, union(), a, bare)
	testkit.WantError(t, err, "bare: it has no tokenizer")
	rule := func(token recipe.Token) recipe.Vocabulary {
		return recipe.Vocabulary{Source: "a", Tokens: map[string]recipe.Token{"new": token}}
	}
	for phrase, settings := range map[string]recipe.Vocabulary{
		`"x" is not an input`:  {Source: "x"},
		`"y" is not an input`:  rule(recipe.Token{From: "y"}),
		`a has no row for "z"`: rule(recipe.Token{From: "a", Token: "z"}),
		"no input has it":      rule(recipe.Token{}),
		"over the limit":       {Source: "a", PadToMultipleOf: 1 << 62},
	} {
		_, _, err := unify(t, &settings, a)
		testkit.WantError(t, err, phrase)
	}
}
