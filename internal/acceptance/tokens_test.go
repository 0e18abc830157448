package acceptance

import (
	"path/filepath"
	"testing"

	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func wantTokens(t *testing.T, m *workspace.Model, total int, texts map[int64]string) {
	t.Helper()
	embedding, err := m.Node("/embed/token/weight")
	testkit.Check(t, err)
	testkit.Check(t, m.FetchTokens(t.Context()))
	for id, want := range texts {
		listed, err := m.Tokens(t.Context(), embedding, id, 1, 1)
		if err != nil || listed.Total != total || len(listed.Tokens) != 1 || listed.Tokens[0].Text != want {
			t.Errorf("token %d is %+v, error %v; want %q of %d", id, listed, err, want, total)
		}
	}
}

func TestGPT2sTokensComeFromTheHub(t *testing.T) {
	_, m := open(t, hubSettings(t), gpt2)
	wantTokens(t, m, 50_257, map[int64]string{198: `\n`, 262: " the", 447: `\xE2\x80`, 50_256: "<|endoftext|>"})
}

func TestAGGUFFilesTokensComeFromItsHeader(t *testing.T) {
	corpus, settings := corpusSettings(t)
	_, m := open(t, settings, filepath.Join(corpus, "gguf/stories260k"))
	wantTokens(t, m, 512, map[int64]string{1: "<s>", 13: `\n`, 265: " the"})
}
