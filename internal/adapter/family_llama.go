package adapter

var (
	gatedMLP = table{"gate_proj": "gate", "up_proj": "up", "down_proj": "down"}
	// numberedMLP is the spelling of Meta and Mistral. Its numbers are not in the order of use.
	numberedMLP = table{"w1": "gate", "w2": "down", "w3": "up"}

	separateHeads = table{"q_proj": "q", "k_proj": "k", "v_proj": "v", "o_proj": "o", "out_proj": "o"}
	headNorms     = table{"self_attn.q_norm": "attn/q_norm", "self_attn.k_norm": "attn/k_norm"}

	llamaTies = []tie{{names: "embed_tokens.weight lm_head.weight"}, ggufTie}
)

// llamaWith is Llama's table, with more rows for its layers.
func llamaWith(layer ...table) table {
	return merged(
		table{"embed_tokens": "embed/token", "norm": "final_norm", "lm_head": "head", "score": "classifier"},
		inLayers("layers",
			table{"input_layernorm": "attn_norm", "post_attention_layernorm": "mlp_norm"},
			under("self_attn", "attn", separateHeads),
			under("mlp", "mlp", gatedMLP),
			merged(layer...),
		),
	)
}

// nativeLlamaWith is the table for the files that Meta and Mistral write themselves.
func nativeLlamaWith(layer ...table) table {
	return merged(
		table{"tok_embeddings": "embed/token", "output": "head"},
		inLayers("layers",
			table{"attention_norm": "attn_norm", "ffn_norm": "mlp_norm"},
			under("attention", "attn", table{"wq": "q", "wk": "k", "wv": "v", "wo": "o"}),
			under("feed_forward", "mlp", numberedMLP),
			merged(layer...),
		),
	)
}

var llama = family{
	name: "Llama", types: "llama mistral",
	table: merged(llamaWith(), nativeLlamaWith()),
	gguf:  ggufWith(),
	ties:  llamaTies,
}

var qwen = family{
	name: "Qwen", types: "qwen3 qwen2 qwen3_vl_text qwen2_vl_text qwen2_5_vl_text qwen3_vl qwen2_vl qwen2_5_vl",
	table: llamaWith(headNorms),
	gguf:  ggufWith(),
	ties:  llamaTies,
}

var gemma = family{
	name: "Gemma", types: "gemma",
	table: llamaWith(),
	gguf:  ggufWith(),
	ties:  llamaTies, tiedHead: true, gainFromOne: true,
}

var gemma2 = family{
	name: "Gemma 2/3", types: "gemma2 gemma3_text gemma3",
	table: llamaWith(headNorms, table{
		"post_attention_layernorm":   "attn_out_norm",
		"pre_feedforward_layernorm":  "mlp_norm",
		"post_feedforward_layernorm": "mlp_out_norm",
	}),
	gguf: ggufWith(table{"post_attention_norm": "attn_out_norm", "post_ffw_norm": "mlp_out_norm"}),
	ties: llamaTies, tiedHead: true, gainFromOne: true,
}

var phi3 = family{
	name: "Phi-3", types: "phi3",
	table: llamaWith(table{"self_attn.qkv_proj": "attn/qkv", "mlp.gate_up_proj": "mlp/gate_up"}),
	gguf:  ggufWith(table{"ffn_up": "mlp/gate_up"}),
	ties:  llamaTies,
}
