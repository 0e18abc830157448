package form_test

import (
	"testing"

	"tensormorph/internal/morph/form"
)

func TestUntyingReachesTheLanguageModelAndSparesTheParent(t *testing.T) {
	const key = "tie_word_embeddings"
	parent := form.Contents{
		Config:   map[string]any{key: true, "text_config": map[string]any{key: true}},
		Metadata: map[string]string{"lm_head.weight": "embed_tokens.weight"},
	}
	result := parent
	result.Untie("lm_head.weight")
	if result.Config[key] != false || form.TextConfig(result.Config)[key] != false || len(result.Metadata) != 0 {
		t.Errorf("still tied: %v, %v", result.Config, result.Metadata)
	}
	if parent.Config[key] != true || form.TextConfig(parent.Config)[key] != true || len(parent.Metadata) != 1 {
		t.Errorf("the parent changed: %v, %v", parent.Config, parent.Metadata)
	}
}
