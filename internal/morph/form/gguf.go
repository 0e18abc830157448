package form

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

var ggufName = regexp.MustCompile(`^(?:blk\.(\d+)\.)?(\w+)(\.weight|\.bias)$`)

// takeGGUF gives the tensors transformers' names, and the model a config, if the architecture is one of the dialects.
// Any other keeps llama.cpp's names, under which it can still be aligned to its original.
func (m *Contents) takeGGUF(entries []model.Entry, c *checkpoint.Checkpoint) []model.Entry {
	stored := c.Inventory()
	// Whatever config.json lies beside the file has not been read.
	delete(m.Files, ConfigFile)
	if template := stored.Metadata["tokenizer.chat_template"]; template != "" && !holdsAny(m.Files, chatTemplateFiles...) {
		m.Files[chatTemplateFile] = Text(template)
	}
	if tokenizer := (ggufTokenizer{stored.Metadata, c.Weights[0]}); !m.HasTokenizerFiles() && tokenizer.canBeRebuilt() {
		maps.Copy(m.Files, tokenizer.files())
	}
	modelType, _ := m.Config["model_type"].(string)
	d, isKnown := dialects[modelType]
	config := newGGUFConfig(m.Config, stored)
	var renamed []model.Entry
	for _, entry := range entries {
		originals := d.originalsOf(entry, int64(config.number("attention.head_count")))
		isKnown = isKnown && originals != nil
		renamed = append(renamed, originals...)
	}
	if !isKnown {
		m.doubt("this GGUF architecture keeps llama.cpp's names, under which transformers will not load the result",
			leadWithAnother)
		return entries
	}
	config.complete(d)
	m.doubt(m.ggufCaveat(stored), "copy the original model's small files into the result, or "+leadWithAnother)
	return renamed
}

func (m *Contents) ggufCaveat(stored model.Inventory) string {
	caveat := "config.json is rebuilt from GGUF's metadata"
	if slices.ContainsFunc(stored.Entries, func(entry model.Entry) bool { return strings.HasPrefix(entry.Name, "rope_") }) {
		caveat += " and lacks the scaling of its rotary embedding"
	}
	if !m.HasTokenizerFiles() {
		caveat += ", and no tokenizer files are written"
	}
	return caveat
}

// originalsOf gives several for a stack of experts, and none for a tensor that the dialect does not know.
func (d dialect) originalsOf(entry model.Entry, heads int64) []model.Entry {
	parts := ggufName.FindStringSubmatch(entry.Name)
	if parts == nil {
		return nil
	}
	layer, word, leaf := parts[1], parts[2], parts[3]
	prefix, module := "", d.ends[word]
	if layer != "" {
		prefix, module = d.layers+layer+".", d.layer[word]
	}
	entry.Name = prefix + module + leaf
	switch shape := entry.Tensor.Shape(); {
	case module == "":
		return nil
	case strings.Contains(module, "#"):
		return unstacked(entry.Tensor, entry.Name)
	case strings.HasSuffix(module, "query_key_value"):
		entry.Tensor = fusedByHead(entry.Tensor, max(heads, 1))
	case strings.HasSuffix(module, "shared_expert_gate") && len(shape) == 1:
		entry.Tensor = tensor.ViewOrUnreadable(entry.Tensor, tensor.Shape{1, shape[0]}, 0, tensor.Step{Count: shape[0], Stride: 1})
	}
	return []model.Entry{entry}
}

// fusedByHead regroups all of q, then k, then v as each head's q, k and v.
func fusedByHead(qkv tensor.Tensor, heads int64) tensor.Tensor {
	head := qkv.Shape().Count() / 3 / heads
	return tensor.ViewOrUnreadable(qkv, qkv.Shape(), 0,
		tensor.Step{Count: heads, Stride: head},
		tensor.Step{Count: 3, Stride: heads * head},
		tensor.Step{Count: head, Stride: 1})
}
