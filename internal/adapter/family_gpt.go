package adapter

var gpt2 = family{
	name: "GPT-2", types: "gpt2",
	table: merged(
		table{
			"wte":     "embed/token",
			"wpe":     "embed/position",
			"ln_f":    "final_norm",
			"lm_head": "head",
			"score":   "classifier",
		},
		inLayers("h",
			table{"ln_1": "attn_norm", "ln_2": "mlp_norm"},
			under("attn", "attn", table{"c_attn": "qkv transposed", "c_proj": "o transposed", "bias": "mask"}),
			under("mlp", "mlp", table{"c_fc": "up transposed", "c_proj": "down transposed"}),
		),
	),
	gguf: ggufWith(),
	ties: []tie{{names: "wte.weight lm_head.weight"}, ggufTie}, tiedHead: true,
}

var neoXLayer = merged(
	table{"input_layernorm": "attn_norm", "post_attention_layernorm": "mlp_norm"},
	under("attention", "attn", table{"query_key_value": "qkv by-head", "dense": "o", "bias": "mask"}),
	under("mlp", "mlp", table{"dense_h_to_4h": "up", "dense_4h_to_h": "down"}),
)

var gptNeoX = family{
	name: "GPT-NeoX", types: "gpt_neox",
	table: merged(
		table{"embed_in": "embed/token", "final_layer_norm": "final_norm", "embed_out": "head", "lm_head": "head"},
		inLayers("layers", neoXLayer),
		inLayers("h", neoXLayer), // MLX
	),
	gguf: ggufWith(),
	ties: []tie{{names: "embed_in.weight embed_out.weight lm_head.weight"}, ggufTie},
}

// Falcon's larger models name their two norms after the blocks, which run side by side.
var falcon = family{
	name: "Falcon", types: "falcon bloom",
	table: merged(
		table{
			"word_embeddings":           "embed/token",
			"word_embeddings_layernorm": "embed/norm",
			"ln_f":                      "final_norm",
			"lm_head":                   "head",
		},
		inLayers("h",
			table{"input_layernorm": "attn_norm", "post_attention_layernorm": "mlp_norm"},
			table{"ln_attn": "attn_norm", "ln_mlp": "mlp_norm"},
			under("self_attention", "attn", table{"query_key_value": "qkv by-head", "dense": "o"}),
			under("mlp", "mlp", table{"dense_h_to_4h": "up", "dense_4h_to_h": "down"}),
		),
	),
	ties: []tie{{names: "word_embeddings.weight lm_head.weight"}}, tiedHead: true,
}

// OPT is BART's decoder alone. Its 350M model has no final norm, and norms after its blocks.
var (
	opt         = optWith(normsBefore, table{"decoder.final_layer_norm": "final_norm"})
	optPostNorm = optWith(normsAfter, table{"decoder.project_out": "head/transform"})
)

func optWith(norms, ends table) family {
	return family{
		name: "OPT", types: "opt",
		table: merged(
			table{"decoder.embed_tokens": "embed/token", "decoder.embed_positions": "embed/position"},
			inLayers("decoder.layers", bartLayer, norms),
			ends,
			table{"lm_head": "head"},
		),
		ties: []tie{{names: "decoder.embed_tokens.weight lm_head.weight"}}, tiedHead: true,
	}
}
