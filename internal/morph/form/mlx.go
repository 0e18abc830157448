package form

import (
	"regexp"
	"strings"

	"tensormorph/internal/model"
)

// mlxPrefixes gives transformers' start of a name for mlx-lm's, in the families where they differ. The first that
// fits counts.
var mlxPrefixes = map[string][][2]string{
	"gpt2":     {{"model.", "transformer."}},
	"gpt_neox": {{"model.h.", "gpt_neox.layers."}, {"model.embed_out.", "embed_out."}, {"model.", "gpt_neox."}},
}

// mlxStack matches the experts that mlx-lm stacks and transformers saves one by one.
var mlxStack = regexp.MustCompile(`^(.*)\.switch_mlp\.(gate|up|down)_proj\.(weight|bias)$`)

// numberedProjections is Mixtral's spelling.
var numberedProjections = map[string]string{"gate": "w1", "down": "w2", "up": "w3"}

func (m *Contents) takeMLX(stored []model.Entry) (entries []model.Entry) {
	modelType, _ := m.Config["model_type"].(string)
	for _, entry := range stored {
		for _, prefixes := range mlxPrefixes[modelType] {
			if rest, found := strings.CutPrefix(entry.Name, prefixes[0]); found {
				entry.Name = prefixes[1] + rest
				break
			}
		}
		// Granite's originals are fused stacks.
		if parts := mlxStack.FindStringSubmatch(entry.Name); parts != nil && !strings.HasPrefix(modelType, "granite") {
			block, projection := parts[1], parts[2]+"_proj"
			if strings.HasSuffix(block, "block_sparse_moe") {
				projection = numberedProjections[parts[2]]
			}
			entries = append(entries, unstacked(entry.Tensor, block+".experts.#."+projection+"."+parts[3])...)
			continue
		}
		if len(entry.Tensor.Shape()) > 2 && !m.Foreign {
			m.doubt("MLX lays out "+entry.Name+" and its like in its own way, in which transformers will not load them",
				leadWithAnother)
		}
		entries = append(entries, entry)
	}
	return entries
}
