package adapter

import (
	"slices"
	"strings"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// buffers are the last words of tensors that are state, not parameters.
var buffers = setOf("running_mean running_var num_batches_tracked moving_mean moving_variance " +
	"position_ids token_type_ids inv_freq original_inv_freq cos_cached sin_cached freqs_cis rope_freqs " +
	"masked_bias causal_mask attn_mask relative_position_index final_logits_bias _float_tensor")

// hint is what a word suggests about its module.
type hint struct {
	block, role string
	rank        int
}

// A numbered module, such as norm2, sits one turn later than the one before it.
const (
	turn      = 10
	mostTurns = 90
)

// wordHints go by a whole word, less its number.
var wordHints = hintsOf(map[string]hint{
	visionWord + " audio_tower":           {"", "", rankTower},
	"multi_modal_projector mm_projector":  {"", "projector", rankProjector},
	"lora_a lora_down lora_embedding_a":   {"", "LoRA factor A", rankBody},
	"lora_b lora_up lora_embedding_b":     {"", "LoRA factor B", rankBody + 1},
	"wte wpe cls_token stem token_embd":   {model.BlockEmbedding, "", rankInput},
	"conv_in conv_stem":                   {model.BlockConvolution, "convolution", rankInput + turn},
	"ln ln_":                              {model.BlockNorm, "norm", rankBody},
	"bn":                                  {model.BlockNorm, "batch norm", rankBody + 3},
	"q q_proj to_q query wq":              {"", "query projection", rankBody + 1},
	"qkv qkv_proj to_qkv query_key_value": {"", "fused query, key and value projection", rankBody + 1},
	"k k_proj to_k key wk":                {"", "key projection", rankBody + 2},
	"v v_proj to_v value wv":              {"", "value projection", rankBody + 3},
	"o o_proj to_out out_proj":            {"", "output projection", rankOther},
	"gate_proj":                           {"", "gate projection", rankBody + 1},
	"up_proj":                             {"", "up projection", rankBody + 2},
	"down_proj":                           {"", "down projection", rankBody + 3},
	"router":                              {model.BlockMoE, "router", rankInput},
	"ff":                                  {model.BlockMLP, "", rankMiddle},
	"layer stage stages features encoder": {"", "", rankEncoder},
	"down_blocks input_blocks":            {"", "", rankEncoder},
	"mid_block middle_block":              {"", "", rankMiddle},
	"up_blocks output_blocks decoder":     {"", "", rankDecoder},
	"resnets":                             {"", "", rankBody},
	"conv_out":                            {model.BlockConvolution, "convolution", rankOutput},
	"head lm_head classifier score":       {model.BlockHead, "output head", rankOutput},
})

// fragmentHints go by a part of a word. The first that fits wins.
var fragmentHints = []struct {
	fragment string
	hint
}{
	{"norm", hint{model.BlockNorm, "norm", rankBody}},
	{"attn", hint{model.BlockAttention, "", rankBody + 1}},
	{"attention", hint{model.BlockAttention, "", rankBody + 1}},
	{"moe", hint{model.BlockMoE, "", rankMiddle}},
	{"expert", hint{model.BlockMoE, "", rankMiddle}},
	{"mlp", hint{model.BlockMLP, "", rankMiddle}},
	{"ffn", hint{model.BlockMLP, "", rankMiddle}},
	{"feed_forward", hint{model.BlockMLP, "", rankMiddle}},
	{"embed", hint{model.BlockEmbedding, "", rankInput}},
	{"conv", hint{model.BlockConvolution, "convolution", rankBody + 2}},
}

func hintsOf(byWords map[string]hint) map[string]hint {
	hints := map[string]hint{}
	for words, found := range byWords {
		for text := range strings.FieldsSeq(words) {
			hints[text] = found
		}
	}
	return hints
}

func hintFor(text string, inLayer bool) hint {
	stem, value, hasNumber := cutNumber(strings.ToLower(text))
	found, ok := wordHints[stem]
	for i := 0; !ok && i < len(fragmentHints); i++ {
		found, ok = fragmentHints[i].hint, strings.Contains(stem, fragmentHints[i].fragment)
	}
	switch {
	case !inLayer && text == "fc":
		return wordHints["head"]
	case !inLayer && !hasNumber && found.block == model.BlockNorm:
		found.rank = rankFinalNorm
	case !ok:
		return hint{rank: rankOther}
	case hasNumber:
		found.rank += turn * int(min(max(value-1, 0), mostTurns))
	}
	return found
}

// appendGuessed adds the levels for the words of a name that no table knows, the last of which is the tensor's.
func appendGuessed(levels []model.Level, name string, words []word) []model.Level {
	inLayer := slices.ContainsFunc(levels, func(level model.Level) bool { return level.Kind == model.KindLayer })
	var outer model.Level
	if len(levels) > 0 {
		outer = levels[len(levels)-1]
	}
	for len(words) > 1 {
		level, used := guessGroup(words, inLayer)
		level.Name = name[:words[used-1].end]
		if level.Kind == model.KindLayer {
			inLayer = true
		} else {
			level.Block = blockWithin(outer.Block, level.Block)
		}
		if level.Kind == model.KindModule && level.Role == "" && outer.Kind == model.KindModule {
			level.Role = outer.Role
		}
		levels, words, outer = append(levels, level), words[used:], level
	}
	return append(levels, guessTensor(words[0].text, outer, inLayer))
}

// guessGroup reads one group from the start of at least two words, and says how many it took. The items of any
// list are layers, unless they lie in a layer, hold one, or belong to a module such as a head.
func guessGroup(words []word, inLayer bool) (level model.Level, used int) {
	first := words[0]
	if first.kind != "" {
		return numbered(first.kind, first.number), 1
	}
	mayBeLayer := !inLayer && !slices.ContainsFunc(words, func(w word) bool { return w.kind == model.KindLayer })
	if value, ok := number(first.text); ok && mayBeLayer {
		return numbered(model.KindLayer, value), 1
	}
	found := hintFor(first.text, inLayer)
	level = wordLevel(first.text, found)
	item, isList := number(words[1].text)
	holdsLayers := mayBeLayer && found.block == "" && found.rank != rankBody
	if !isList || len(words) == 2 || holdsLayers {
		return level, 1
	}
	// An item stands in for its list, so that resnets.0, attentions.0, resnets.1 can follow the data.
	level.Label += "." + words[1].text
	level.Path += "." + words[1].text
	level.Address += "/" + words[1].text
	level.Rank += turn * int(min(item, mostTurns))
	return level, 2
}

func guessTensor(text string, outer model.Level, inLayer bool) model.Level {
	found, address := hint{}, text
	if outer.Block == model.BlockNorm || strings.Contains(outer.Role, "norm") {
		address = modernLeaf(text)
	}
	switch {
	case address == weightLeaf:
		found.rank = rankWeight
	case address == biasLeaf:
		found.rank = rankBias
	case buffers[text]:
		found.rank = rankBuffer
	case outer.Role != "" && outer.Kind == model.KindModule:
		found.rank = rankOther
	default:
		found = hintFor(text, inLayer)
	}
	if found.role == "" && outer.Kind == model.KindModule {
		found.role = outer.Role
	}
	found.block = blockWithin(outer.Block, found.block)
	level := wordLevel(text, found)
	level.Address = model.Escape(address)
	return level
}

// modernLeaf translates the words that early checkpoints use for a norm's tensors.
func modernLeaf(text string) string {
	switch text {
	case "gamma":
		return weightLeaf
	case "beta":
		return biasLeaf
	}
	return text
}

func looksLikeBuffer(text string, shape tensor.Shape) bool {
	causalMask := text == biasLeaf && len(shape) == 4 && shape[:2].Count() == 1 && shape[2] > 1 && shape[2] == shape[3]
	return causalMask || buffers[text]
}

// guessAxes names only the axes of a norm. Any matrix or kernel might be stored in another order.
func guessAxes(level model.Level, entry model.Entry) []model.Axis {
	shape := entry.Tensor.Shape()
	if len(shape) == 2 && entry.InOut {
		return []model.Axis{{Meaning: axisIn}, {Meaning: axisOut}}
	}
	if len(shape) == 1 && strings.Contains(level.Role, "norm") {
		return []model.Axis{{Meaning: axisChannel}}
	}
	if len(shape) > 2 && level.Block == model.BlockConvolution {
		window := slices.Repeat([]model.Axis{{Meaning: axisKernel}}, len(shape)-2)
		return append([]model.Axis{{Meaning: axisOut}, {Meaning: axisIn}}, window...)
	}
	return nil
}

func wordLevel(text string, found hint) model.Level {
	escaped := model.Escape(text)
	return model.Level{
		Kind: model.KindModule, Label: text, Path: escaped, Address: escaped,
		Block: found.block, Role: found.role, Rank: found.rank, Number: model.Unnumbered,
	}
}
