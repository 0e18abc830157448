package adapter

// llama.cpp gives every architecture the same names, so each family's table for GGUF holds all the usual ones and
// model_type chooses among them. Matrices are always [out, in], and a fused qkv is q, then k, then v.

var (
	ggufAttention = table{
		"attn_qkv":    "attn/qkv",
		"attn_q":      "attn/q",
		"attn_k":      "attn/k",
		"attn_v":      "attn/v",
		"attn_output": "attn/o",
		"attn_q_norm": "attn/q_norm",
		"attn_k_norm": "attn/k_norm",
	}
	ggufLatentAttention = table{
		"attn_q_a":       "attn/q_a",
		"attn_q_a_norm":  "attn/q_a_norm",
		"attn_q_b":       "attn/q_b",
		"attn_kv_a_mqa":  "attn/kv_a",
		"attn_kv_a_norm": "attn/kv_a_norm",
		"attn_kv_b":      "attn/kv_b",
		"attn_k_b":       "attn/k_b",
		"attn_v_b":       "attn/v_b",
	}
	ggufMLP     = table{"ffn_gate": "mlp/gate", "ffn_up": "mlp/up", "ffn_down": "mlp/down"}
	ggufMixture = table{
		"ffn_gate_inp":       "moe/router",
		"exp_probs_b.bias":   "moe/router/correction_bias",
		"ffn_gate_up_exps":   "moe/experts/gate_up",
		"ffn_gate_exps":      "moe/experts/gate",
		"ffn_up_exps":        "moe/experts/up",
		"ffn_down_exps":      "moe/experts/down",
		"ffn_gate_shexp":     "moe/shared/gate",
		"ffn_up_shexp":       "moe/shared/up",
		"ffn_down_shexp":     "moe/shared/down",
		"ffn_gate_inp_shexp": "moe/shared_gate",
	}
	ggufPrediction = table{
		"nextn.embed_tokens":     "embed/token",
		"nextn.enorm":            "next_embed_norm",
		"nextn.hnorm":            "next_hidden_norm",
		"nextn.eh_proj":          "next_merge",
		"nextn.shared_head_norm": "final_norm",
		"nextn.shared_head_head": "head",
	}
	ggufEnds = table{
		"token_embd":      "embed/token",
		"token_embd_norm": "embed/norm",
		"position_embd":   "embed/position",
		"output_norm":     "final_norm",
		"output":          "head",
	}

	// GGUF has no setting for a tied head, and leaves it out.
	ggufTie = tie{names: "token_embd.weight output.weight", onlyAbsent: true}
)

// ggufWith is the table of a decoder, with more rows for its layers.
func ggufWith(layer ...table) table {
	return merged(ggufEnds, inLayers("blk",
		table{
			"attn_norm":           "attn_norm",
			"attn_sinks.weight":   "attn/sinks",
			"ffn_norm":            "mlp_norm",
			"post_attention_norm": "mlp_norm",
		},
		ggufAttention, ggufLatentAttention, ggufMLP, ggufMixture, ggufPrediction,
		merged(layer...),
	))
}

var ggufBERT = merged(
	ggufEnds,
	table{"token_types": "embed/token_type", "cls": "pooler", "cls.output": "classifier"},
	inLayers("blk",
		ggufAttention, ggufMLP, ggufMixture,
		table{"attn_output_norm": "attn_out_norm", "layer_output_norm": "mlp_out_norm"},
	),
)

func ggufT5() table {
	layer := merged(ggufMLP, table{"ffn_norm": "mlp_norm"})
	for _, block := range []string{"attn", "cross_attn"} {
		layer[block+"_norm"], layer[block+"_rel_b"] = block+"_norm", block+"/position_bias"
		for _, projection := range []string{"q", "k", "v", "o"} {
			layer[block+"_"+projection] = block + "/" + projection
		}
	}
	side := merged(table{"output_norm": "final_norm"}, inLayers("blk", layer))
	return merged(
		table{"token_embd": "embed/token", "output": "head"},
		under("enc", "encoder", side),
		under("dec", "decoder", side),
	)
}
