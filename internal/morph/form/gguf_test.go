package form_test

import (
	"encoding/binary"
	"strings"
	"testing"

	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/form/formtest"
	"tensormorph/internal/testkit"
)

func encodeGGUF(data []byte, values ...any) []byte {
	for _, value := range values {
		if text, isText := value.(string); isText {
			data = append(encodeGGUF(data, uint64(len(text))), text...)
		} else {
			data, _ = binary.Append(data, binary.LittleEndian, value)
		}
	}
	return data
}

// withTokenizer is a GGUF file of an embedding and five tokens.
func withTokenizer(t *testing.T, keys ...[]any) *form.Model {
	const aNumber, aText, aList = uint32(4), uint32(8), uint32(9)
	keys = append(keys,
		[]any{"general.architecture", aText, "llama"},
		[]any{"tokenizer.chat_template", aText, "turns"},
		[]any{"tokenizer.ggml.tokens", aList, aText, uint64(5), "<s>", "a", "b", "ab", "ba"},
		[]any{"tokenizer.ggml.token_type", aList, aNumber, uint64(5), []uint32{3, 1, 1, 1, 1}},
		[]any{"tokenizer.ggml.bos_token_id", aNumber, uint32(0)},
		[]any{"tokenizer.ggml.padding_token_id", aNumber, ^uint32(0)})
	data := encodeGGUF([]byte("GGUF"), uint32(3), uint64(1), uint64(len(keys)))
	for _, key := range keys {
		data = encodeGGUF(data, key...)
	}
	data = encodeGGUF(data, "token_embd.weight", uint32(2), []uint64{8, 5}, uint32(0), uint64(0))
	data = append(data, make([]byte, -len(data)&31+5*8*4)...)
	return open(t, testkit.Folder(t, files{"model.gguf": data}))
}

// scripts/fixtures/morph_loads.py checks that such files cut text as the tokenizers' own libraries do.
func TestATokenizerIsRebuiltFromGGUF(t *testing.T) {
	const aFloat, aText, aList = uint32(6), uint32(8), uint32(9)
	wantWritten := func(m *form.Model, name string, parts ...string) {
		t.Helper()
		got := strings.Join(strings.Fields(formtest.Written(t, m, name)), "")
		for _, part := range parts {
			if !strings.Contains(got, part) {
				t.Errorf("%s lacks %s: %s", name, part, got)
			}
		}
	}
	scored := withTokenizer(t, []any{"tokenizer.ggml.model", aText, "llama"},
		[]any{"tokenizer.ggml.scores", aList, aFloat, uint64(5), []float32{0, -3, -4, -2, -1}})
	wantWritten(scored, form.TokenizerFile, `"merges":[["b","a"],["a","b"]]`, `"content":"<s>","id":0`, `"TemplateProcessing"`)
	wantWritten(scored, form.TokenizerConfigFile, `{"bos_token":"<s>","clean_up_tokenization_spaces":false,"tokenizer_class"`)
	wantWritten(scored, form.ConfigFile, `"bos_token_id":0`, `"pad_token_id":null`, `"vocab_size":5`)
	wantWritten(scored, "chat_template.jinja", "turns")

	cutAs := func(pre string) *form.Model {
		return withTokenizer(t, []any{"tokenizer.ggml.model", aText, "gpt2"}, []any{"tokenizer.ggml.pre", aText, pre},
			[]any{"tokenizer.ggml.merges", aList, aText, uint64(2), "a b", "b a"})
	}
	wantWritten(cutAs("smollm"), form.TokenizerFile, `"merges":["ab","ba"]`, `"Digits"`, `"post_processor":null`)
	testkit.WantError(t, cutAs("unheard-of").Caveat, "no tokenizer files")
}
