package adapter

import (
	"strconv"

	"tensormorph/internal/model"
)

// Ranks order siblings as data flows through them. The roles of a layer come before rankWeight, in listed order.
const (
	rankTower = 1000 * (iota - 2)
	rankProjector
	_
	rankWeight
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

// The last words of most addresses.
const (
	weightLeaf = "weight"
	biasLeaf   = "bias"
)

// What axes mean.
const (
	axisOut     = "out"
	axisIn      = "in"
	axisChannel = "channel"
	axisKernel  = "kernel"
	axisExpert  = "expert"
	axisHead    = "head"
)

// role is one word of an address.
type role struct {
	word  string
	path  string // its word in a path, if that is another
	text  string
	block string
	rank  int

	axes   []string // of its weight, stored the usual way; a bias has the first. A mere group has none.
	rows   divider  // how the first axis divides, if it does
	cols   divider  // likewise the second
	joined string   // for a stack of heads: the role of the one matrix that they make
	single bool     // the role is one tensor, with no weight beneath it
	buffer bool
}

var (
	linear      = []string{axisOut, axisIn}
	vector      = []string{axisChannel}
	convolution = []string{axisOut, axisIn, axisKernel}
)

// stackWord is the group of tensors that each hold all the experts of a layer.
const stackWord = "experts"

// roles is the vocabulary of addresses. A released word keeps its meaning; docs/inspect/addresses.md lists them all.
var roles = indexRoles([]role{
	{word: "embed", text: "embeddings", block: model.BlockEmbedding},
	{word: "conv1", text: "first input convolution", axes: convolution},
	{word: "conv2", text: "second input convolution", axes: convolution},
	{word: "patch", text: "patch embedding", axes: []string{axisOut, axisIn, axisKernel, axisKernel}},
	{word: "class", text: "class token", axes: vector},
	{word: "token", text: "token embedding", axes: []string{"vocabulary", axisChannel}},
	{word: "position", text: "position embedding", axes: []string{"position", axisChannel}},
	{word: "token_type", text: "token type embedding", axes: []string{"token type", axisChannel}},
	{word: "transform", text: "projection before the output head", axes: linear},
	norm("norm", "norm"),

	norm("next_embed_norm", "norm of the next token's embedding"),
	norm("next_hidden_norm", "norm of the previous hidden state"),
	projection("next_merge", "projection that merges the next token", nil),

	norm("attn_norm", "norm before attention"),
	{word: "attn", text: "self-attention", block: model.BlockAttention},
	norm("attn_out_norm", "norm after attention"),
	norm("cross_attn_norm", "norm before cross-attention"),
	{word: "cross_attn", text: "cross-attention", block: model.BlockAttention},
	norm("cross_attn_out_norm", "norm after cross-attention"),
	norm("mlp_norm", "norm before the feed-forward block"),
	{word: "mlp", text: "feed-forward block", block: model.BlockMLP},
	{word: "moe", text: "mixture of experts", block: model.BlockMoE},
	norm("mlp_out_norm", "norm after the feed-forward block"),

	projection("qkv", "fused query, key and value projection", fusedHeads),
	projection("q", "query projection", queryHeads),
	norm("q_norm", "query norm"),
	projection("q_a", "query compression", nil),
	norm("q_a_norm", "norm of the compressed query"),
	projection("q_b", "query expansion", queryHeads),
	projection("kv_a", "key and value compression", latentAndRotary),
	norm("kv_a_norm", "norm of the compressed key and value"),
	projection("kv_b", "fused key and value expansion", expandedHeads),
	{word: "k_b", path: "k_b_proj", text: "key expansion", axes: []string{axisHead, axisIn, axisOut}, joined: "k"},
	{word: "v_b", path: "v_b_proj", text: "value expansion", axes: []string{axisHead, axisOut, axisIn}, joined: "v"},
	projection("k", "key projection", keyHeads),
	norm("k_norm", "key norm"),
	projection("v", "value projection", valueHeads),
	{word: "position_bias", text: "relative position bias", axes: []string{"bucket", axisHead}},
	{word: "mask", text: "causal mask", single: true, buffer: true},
	{word: "sinks", text: "attention sinks", axes: []string{axisHead}, single: true},
	{word: "o", path: "o_proj", text: "output projection", axes: linear, cols: mixedHeads},

	projection("gate_up", "fused gate and up projection", gateThenUp),
	projection("gate", "gate projection", nil),
	projection("up", "up projection", nil),
	projection("down", "down projection", nil),

	{word: "router", text: "router", axes: []string{axisExpert, axisIn}},
	{
		word: "correction_bias", text: "load-balancing bias of the router", rank: rankBuffer,
		axes: []string{axisExpert}, single: true, buffer: true,
	},
	{word: stackWord, text: "stacked experts", rank: rankMiddle},
	{word: "shared", text: "shared expert", rank: rankDecoder},
	{word: "shared_gate", text: "gate of the shared expert", rank: rankDecoder, axes: linear},

	{word: "encoder", text: "encoder", rank: rankEncoder},
	{word: "decoder", text: "decoder", rank: rankDecoder},
	{word: "final_norm", text: "final norm", block: model.BlockNorm, rank: rankFinalNorm, axes: vector},
	{word: "pooler", text: "pooler", block: model.BlockHead, rank: rankOutput, axes: linear},
	{
		word: "head", path: "lm_head", text: "output head", block: model.BlockHead, rank: rankOutput,
		axes: []string{"vocabulary", axisIn},
	},
	{word: "classifier", text: "classifier", block: model.BlockHead, rank: rankOutput, axes: []string{"class", axisIn}},
})

func norm(word, text string) role {
	return role{word: word, text: text, block: model.BlockNorm, axes: vector}
}

func projection(word, text string, rows divider) role {
	return role{word: word, path: word + "_proj", text: text, axes: linear, rows: rows}
}

func indexRoles(list []role) map[string]*role {
	index := map[string]*role{}
	for position, r := range list {
		r.rank += position
		if r.path == "" {
			r.path = r.word
		}
		index[r.word] = &r
	}
	return index
}

func (r *role) levelWithin(outerBlock string) model.Level {
	return model.Level{
		Kind: model.KindModule, Label: r.path, Path: r.path, Address: r.word,
		Block: blockWithin(outerBlock, r.block), Role: r.text, Rank: r.rank, Number: model.Unnumbered,
	}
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

// numbered is the level of one layer or one expert, whose kind is also its word.
func numbered(kind model.Kind, value int64) model.Level {
	digits := strconv.FormatInt(value, 10)
	level := model.Level{
		Kind:    kind,
		Label:   string(kind) + " " + digits,
		Path:    string(kind) + "." + digits,
		Address: string(kind) + "/" + digits,
		Rank:    rankEncoder,
		Number:  value,
	}
	if kind == model.KindExpert {
		level.Block, level.Rank = model.BlockMoE, rankMiddle
	}
	return level
}
