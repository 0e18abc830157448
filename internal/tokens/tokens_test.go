package tokens

import (
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/fuzzkit"
)

func parserOf(name string) func([]byte) (*Vocabulary, error) {
	return Files[slices.IndexFunc(Files, func(kind File) bool { return kind.Name == path.Base(name) })].Parse
}

func parse(t *testing.T, name, content string) *Vocabulary {
	t.Helper()
	vocabulary, err := parserOf(name)([]byte(content))
	testkit.Check(t, err)
	return vocabulary
}

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	testkit.Check(t, err)
	return data
}

func textsOf(tokens []Token) (texts []string) {
	for _, token := range tokens {
		texts = append(texts, token.Text)
	}
	return texts
}

func TestTokensReadAsTheirLibrariesDecodeThem(t *testing.T) {
	var expected map[string][][2]*string
	testkit.ReadJSON(t, "testdata/expected.json", &expected)
	if len(expected) != 4 {
		t.Fatalf("%d files have a reference", len(expected))
	}
	for name, records := range expected {
		vocabulary := parse(t, name, string(fixture(t, name)))
		if vocabulary.Len() != len(records) {
			t.Errorf("%s has %d tokens, want %d", name, vocabulary.Len(), len(records))
		}
		for id, want := range records {
			token, _ := vocabulary.Token(int64(id))
			text := token.Text
			if len(text) > 1 && strings.Contains(text, `\`) {
				text, _ = strconv.Unquote(`"` + text + `"`)
			}
			if token.Stored != *want[0] || want[1] != nil && text != *want[1] {
				t.Errorf("%s: token %d is %+v, want the spelling %q", name, id, token, *want[0])
			}
			if isSpecial := slices.Contains([]string{"<|end|>", "<unk>", "<s>", "</s>"}, token.Stored); token.Special !=
				(isSpecial && path.Base(name) != "vocab.json") {
				t.Errorf("%s: %+v", name, token)
			}
		}
	}
}

func TestListsOfEveryOtherKind(t *testing.T) {
	fromGGUF := func(model string, types []int64, stored ...string) *Vocabulary {
		vocabulary, err := FromGGUF(model, stored, types)
		testkit.Check(t, err)
		return vocabulary
	}
	for _, c := range []struct {
		got  *Vocabulary
		want []string
	}{
		{parse(t, "vocab.txt", "\uFEFF[PAD]\r\n##ing\n\nlast"), []string{"[PAD]", "##ing", "", "last"}},
		{parse(t, "vocab.txt", "\xFF\xFEa\x00\n\x00\xE9\x00"), []string{"a", "é"}},
		{parse(t, "vocab.json", "\uFEFF"+`{"a": 0}`), []string{"a"}},
		{parse(t, "tokenizer.json", "\uFEFF"+`{"model": {"vocab": {"a": 0}}}`), []string{"a"}},
		{parse(t, "tokenizer.model", "IHRoZQ== 1\n4oA= 0\n"), []string{`\xE2\x80`, " the"}},
		{fromGGUF("gpt2", []int64{1, 1, 4}, "Ġthe", "Ċĉ", "Ġadded"), []string{" the", `\n\t`, "Ġadded"}},
		{fromGGUF("llama", nil, "▁▁a", "<0x0A>", "\u202e\x1b"), []string{"  a", `\n`, `\u202e\x1b`}},
		{
			parse(t, "tokenizer.json", `{"added_tokens": [{"id": 1, "content": "▁new"}], "pre_tokenizer": null,
				"decoder": {"type": "Sequence", "decoders": [{"type": "ByteFallback"}]},
				"model": {"vocab": {"▁a": 0, "old": 1, "<0x41>": 900}}}`),
			[]string{" a", "▁new", "A"},
		},
	} {
		if got := textsOf(c.got.tokens); !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestSearchPutsTheCloserMatchFirst(t *testing.T) {
	vocabulary := parse(t, "vocab.json", `{"Ġother": 0, "Ġthey": 1, "ĠThe": 2, "Ġthe": 3, "the": 4, "cat": 5, "Ġthen": 6}`)
	for _, c := range []struct {
		query string
		want  []string
	}{
		{"the", []string{"the", " the", " The", " they"}},
		{" the", []string{" the", "the", " The", " they"}},
		{"Ġthe", []string{" the"}},
		{"dog", nil},
		{"", nil},
	} {
		if best, _ := vocabulary.Search(c.query, 6, 4); !slices.Equal(textsOf(best), c.want) {
			t.Errorf("%q finds %q", c.query, textsOf(best))
		}
	}
	if _, total := vocabulary.Search("the", 6, 1); total != 5 {
		t.Errorf("%d tokens under id 6 match", total)
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	pieces := fixture(t, "tokenizer.model")
	for _, c := range [][3]string{
		{"tokenizer.json", `{"model": {"vocab": {"a"`, "not valid JSON"},
		{"tokenizer.json", `{"model": {}}`, "no vocabulary"},
		{"vocab.json", `{"en": {"a": 0}}`, "no vocabulary"},
		{"vocab.json", `{"a": -1}`, "the id -1"},
		{"vocab.txt", "", "no tokens"},
		{"tokenizer.model", string(pieces[:100]), "cut off"},
		{"tokenizer.model", "<html>", "no vocabulary"},
	} {
		if _, err := parserOf(c[0])([]byte(c[1])); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s of %.30q gives %v", c[0], c[1], err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"tokenizer.model", "unigram/tokenizer.json", "bytes/vocab.json"} {
		f.Add(fixture(f, name), []byte{})
	}
	f.Add([]byte("[PAD]\nplay\n##ing\n"), []byte{})
	f.Add([]byte("IQ== 0\nIGE= 1\n"), []byte{})
	f.Fuzz(func(t *testing.T, data, swaps []byte) {
		data = fuzzkit.Swapped(data, swaps)
		fuzzkit.LimitMemory(t, len(data))
		for _, kind := range Files {
			// An error here is only a cause, since the checkpoint knows the file's name and the cure.
			vocabulary, err := kind.Parse(data)
			if err != nil {
				continue
			}
			if strings.ContainsAny(strings.Join(textsOf(vocabulary.tokens), ""), "\n\x1b") {
				t.Errorf("%s lets a control character through", kind.Name)
			}
			for token := range vocabulary.All() {
				if _, found := vocabulary.Token(token.ID); !found {
					t.Errorf("%s lists the token %d, and does not find it", kind.Name, token.ID)
				}
			}
			vocabulary.Search("a", math.MaxInt64, 3)
		}
	})
}
