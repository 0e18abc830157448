package gguf_test

import (
	"fmt"
	"testing"

	"tensormorph/internal/format/gguf"
	"tensormorph/internal/storage"
	"tensormorph/internal/testkit"
)

func TestTheVocabularyIsReadFromAmongTheOtherKeys(t *testing.T) {
	content := file(list{
		encode("tokenizer.ggml.merges", anArray, aString, uint64(1), "a b"),
		encode(gguf.TokensKey, anArray, aString, uint64(3), "<s>", "", "Ġthe"),
		counts("tokenizer.ggml.token_type", 3, 1, 1),
		encode("tokenizer.ggml.model", aString, "gpt2"),
	}, nil, nil)
	found, err := gguf.ReadVocabulary(t.Context(), storage.NewMemoryFile("f", content))
	if got := fmt.Sprintf("%s %q %d", found.Model, found.Tokens, found.Types); err != nil || got != `gpt2 ["<s>" "" "Ġthe"] [3 1 1]` {
		t.Errorf("%s, error %v", got, err)
	}
	_, err = gguf.ReadVocabulary(t.Context(), storage.NewMemoryFile("f", content[:140]))
	testkit.WantError(t, err, "cut off")
}
