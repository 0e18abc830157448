package adapter

var (
	// stackedExperts is the form of transformers 5.
	stackedExperts = under("experts", "experts", table{"gate_up_proj": "gate_up", "down_proj": "down"})

	mlxExperts = under("switch_mlp", "experts", gatedMLP)

	// mlxSplitStacks is how MLX stores the stacks that their originals fuse and transpose.
	mlxSplitStacks = table{"gate_proj": "gate", "up_proj": "up", "down_proj.weight": "down"}
)

// mixtureInMLP is for the families whose layers keep either a dense block or a mixture under the word "mlp".
func mixtureInMLP(tables ...table) table {
	mixture := under("mlp", "moe",
		table{"gate": "router", "router": "router"},
		stackedExperts,
		mlxExperts,
		under("experts.#", "expert/#", gatedMLP),
		merged(tables...),
	)
	delete(mixture, "mlp")
	return mixture
}

var qwenMixture = mixtureInMLP(
	under("shared_expert", "shared", gatedMLP),
	table{"shared_expert_gate": "shared_gate"},
)

var qwenMoE = family{
	name: "Qwen-MoE", types: "qwen3_moe qwen2_moe qwen3_vl_moe_text qwen3_vl_moe",
	table: llamaWith(headNorms, qwenMixture),
	gguf:  ggufWith(),
	ties:  llamaTies,
}

var qwenNext = family{
	name: "Qwen3-Next", types: "qwen3_next qwen3_5_text qwen3_5_moe_text qwen3_5 qwen3_5_moe",
	table: llamaWith(headNorms, qwenMixture, table{"self_attn.q_proj": "attn/q gated"}),
	gguf:  ggufWith(table{"attn_q": "attn/q gated", "attn_qkv": "attn/qkv undivided"}),
	ties:  llamaTies, gainFromOne: true,
}

var mixtralBlock = merged(table{"gate": "router"}, under("experts.#", "expert/#", numberedMLP), mlxExperts)

var mixtral = family{
	name: "Mixtral", types: "mixtral",
	table: merged(
		llamaWith(under("block_sparse_moe", "moe", mixtralBlock), mixtureInMLP()),
		nativeLlamaWith(under("feed_forward", "moe", mixtralBlock)),
	),
	gguf: ggufWith(),
	ties: llamaTies,
}

var deepSeek = family{
	name: "DeepSeek", types: "deepseek_v3 deepseek_v2 deepseek",
	table: llamaWith(
		under("self_attn", "attn", table{
			"q_a_proj":           "q_a",
			"q_a_layernorm":      "q_a_norm",
			"q_b_proj":           "q_b",
			"kv_a_proj_with_mqa": "kv_a",
			"kv_a_layernorm":     "kv_a_norm",
			"kv_b_proj":          "kv_b",
			"embed_q":            "k_b", // MLX
			"unembed_out":        "v_b",
		}),
		mixtureInMLP(
			under("shared_experts", "shared", gatedMLP),
			table{"gate.e_score_correction_bias": "router/correction_bias"},
		),
		// The layer after the last predicts one token further.
		table{
			"embed_tokens":     "embed/token",
			"enorm":            "next_embed_norm",
			"hnorm":            "next_hidden_norm",
			"eh_proj":          "next_merge",
			"shared_head.norm": "final_norm",
			"shared_head.head": "head",
		},
	),
	gguf: ggufWith(),
	ties: llamaTies,
}

var gptOSS = family{
	name: "gpt-oss", types: "gpt_oss",
	table: llamaWith(
		table{"self_attn.sinks": "attn/sinks", "mlp.router": "moe/router"},
		under("mlp.experts", "moe/experts", mlxSplitStacks, table{
			"gate_up_proj":      "gate_up alternating transposed",
			"gate_up_proj_bias": "gate_up alternating bias",
			"down_proj":         "down transposed",
			"down_proj_bias":    "down bias",
		}),
	),
	gguf: ggufWith(),
	ties: llamaTies,
}

var llama4 = family{
	name: "Llama 4", types: "llama4_text llama4",
	table: llamaWith(
		under("feed_forward", "moe",
			table{"router": "router"},
			under("experts", "experts",
				mlxSplitStacks,
				table{"gate_up_proj": "gate_up transposed", "down_proj": "down transposed"},
			),
			under("shared_expert", "shared", gatedMLP),
		),
		under("feed_forward", "mlp", gatedMLP),
	),
	gguf: ggufWith(),
	ties: llamaTies,
}

var graniteMLP = table{"input_linear": "gate_up", "output_linear": "down"}

var graniteMoE = family{
	name: "Granite MoE", types: "granitemoe granitemoeshared",
	table: llamaWith(
		under("block_sparse_moe", "moe/experts", graniteMLP),
		under("block_sparse_moe", "moe",
			table{"router": "router", "router.layer": "router"},
			stackedExperts,
			mlxExperts,
		),
		under("shared_mlp", "moe/shared", graniteMLP),
	),
	gguf: ggufWith(),
	ties: llamaTies,
}
