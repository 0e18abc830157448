package adapter

import (
	"slices"
	"strings"

	"tensormorph/internal/model"
)

// layerLists are the usual names of a list of layers.
var layerLists = setOf("layers layer blocks block blk h resblocks")

// buffers are the last words of tensors that are state, not parameters.
var buffers = setOf("running_mean running_var num_batches_tracked moving_mean moving_variance " +
	"position_ids token_type_ids inv_freq original_inv_freq cos_cached sin_cached freqs_cis rope_freqs " +
	"masked_bias causal_mask attn_mask relative_position_index final_logits_bias _float_tensor")

// Ranks of what no table names. They all follow the ranks of the vocabulary.
const (
	rankWeight = 1000 * (iota + 1)
	rankBias
	rankInput
	rankBody
	rankEncoder
	rankMiddle
	rankDecoder
	rankOther
	rankBuffer
	rankFinalNorm
	rankOutput
)

// hint is what a word suggests about its module.
type hint struct {
	block, role string
	rank        int
}

// A numbered module, such as norm2, sits one turn later than the one before it.
const turn = 10

// wordHints go by a whole word, less its number.
var wordHints = hintsOf(map[string]hint{
	"wte wpe cls_token stem":              {model.BlockEmbedding, "", rankInput},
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
	const mostTurns = 90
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

// blockWithin settles which block a module is in. A norm inside attention is in attention; an MLP is its own
// block anywhere but in a mixture of experts.
func blockWithin(outer, own string) string {
	major := own == model.BlockAttention || own == model.BlockMLP || own == model.BlockMoE
	if outer == "" || (major && outer != model.BlockMoE) {
		return own
	}
	return outer
}

// appendGuessed adds the levels for the words of a name that no table knows, the last of which is the tensor's.
func appendGuessed(levels []model.Level, name string, words []word) []model.Level {
	inLayer := slices.ContainsFunc(levels, func(level model.Level) bool { return level.Kind == model.KindLayer })
	var outer model.Level
	if len(levels) > 0 {
		outer = levels[len(levels)-1]
	}
	for len(words) > 1 {
		level, used := guessGroup(words, inLayer, len(levels) == 0)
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

// guessGroup reads one group from the start of at least two words, and says how many it took.
func guessGroup(words []word, inLayer, atRoot bool) (model.Level, int) {
	stem, value, isNumbered := cutNumber(words[0].text)
	list, used := strings.TrimSuffix(stem, "_"), 1
	if next, ok := number(words[1].text); ok && !isNumbered && len(words) > 2 {
		list, value, isNumbered, used = stem, next, true, 2
	} else if list == stem && stem != "" {
		isNumbered = false // ResNet's layer1 is a stage, not a layer
	}
	switch {
	case !isNumbered:
	case list == "experts" || list == "expert":
		level := numbered(model.KindExpert, value, rankMiddle)
		level.Block = model.BlockMoE
		return level, used
	case inLayer:
	case layerLists[list], stem == "" && (atRoot || len(words) > 2):
		return numbered(model.KindLayer, value, rankEncoder), used
	}
	return wordLevel(words[0].text, hintFor(words[0].text, inLayer)), 1
}

func guessTensor(text string, outer model.Level, inLayer bool) model.Level {
	found, address := hint{}, text
	if outer.Block == model.BlockNorm || strings.Contains(outer.Role, "norm") {
		if modern, ok := legacyNormWords[text]; ok {
			address = modern
		}
	}
	switch {
	case address == "weight":
		found.rank = rankWeight
	case address == "bias":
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

var legacyNormWords = map[string]string{"gamma": "weight", "beta": "bias"}

func wordLevel(text string, found hint) model.Level {
	escaped := model.Escape(text)
	return model.Level{
		Kind: model.KindModule, Label: text, Path: escaped, Address: escaped,
		Block: found.block, Role: found.role, Rank: found.rank, Number: model.Unnumbered,
	}
}
