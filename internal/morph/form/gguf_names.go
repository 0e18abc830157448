package form

import "maps"

// dialect says how transformers stores one architecture of llama.cpp's.
type dialect struct {
	class string
	// layers is the start of every layer's names.
	layers string
	// ends and layer give the module for each of GGUF's, outside the layers and in one. A # is an expert's number.
	ends, layer table
	// configure adds to the config what is this architecture's own. It may be nil.
	configure func(ggufConfig)
}

type table map[string]string

func (t table) with(more table) table {
	all := maps.Clone(t)
	maps.Copy(all, more)
	return all
}

var (
	llamaLayer = table{
		"attn_norm":   "input_layernorm",
		"attn_q":      "self_attn.q_proj",
		"attn_k":      "self_attn.k_proj",
		"attn_v":      "self_attn.v_proj",
		"attn_output": "self_attn.o_proj",
		"attn_q_norm": "self_attn.q_norm",
		"attn_k_norm": "self_attn.k_norm",
		"ffn_norm":    "post_attention_layernorm",
		"ffn_gate":    "mlp.gate_proj",
		"ffn_up":      "mlp.up_proj",
		"ffn_down":    "mlp.down_proj",
	}
	gemmaLayer = llamaLayer.with(table{
		"post_attention_norm": "post_attention_layernorm",
		"ffn_norm":            "pre_feedforward_layernorm",
		"post_ffw_norm":       "post_feedforward_layernorm",
	})
	phiLayer     = llamaLayer.with(table{"attn_qkv": "self_attn.qkv_proj", "ffn_up": "mlp.gate_up_proj"})
	mixtralLayer = llamaLayer.with(table{
		"ffn_gate_inp":  "block_sparse_moe.gate",
		"ffn_gate_exps": "block_sparse_moe.experts.#.w1",
		"ffn_down_exps": "block_sparse_moe.experts.#.w2",
		"ffn_up_exps":   "block_sparse_moe.experts.#.w3",
	})
	qwenMixtureLayer = llamaLayer.with(table{
		"ffn_gate_inp":       "mlp.gate",
		"ffn_gate_exps":      "mlp.experts.#.gate_proj",
		"ffn_up_exps":        "mlp.experts.#.up_proj",
		"ffn_down_exps":      "mlp.experts.#.down_proj",
		"ffn_gate_inp_shexp": "mlp.shared_expert_gate",
		"ffn_gate_shexp":     "mlp.shared_expert.gate_proj",
		"ffn_up_shexp":       "mlp.shared_expert.up_proj",
		"ffn_down_shexp":     "mlp.shared_expert.down_proj",
	})
)

func llamaLike(class string, layer table, configure func(ggufConfig)) dialect {
	ends := table{"token_embd": "model.embed_tokens", "output_norm": "model.norm", "output": "lm_head"}
	return dialect{class: class, layers: "model.layers.", ends: ends, layer: layer, configure: configure}
}

// dialects are listed by model_type.
var dialects = map[string]dialect{
	"llama":       llamaLike("LlamaForCausalLM", llamaLayer, ggufConfig.biases),
	"mixtral":     llamaLike("MixtralForCausalLM", mixtralLayer, nil),
	"qwen2":       llamaLike("Qwen2ForCausalLM", llamaLayer, nil),
	"qwen3":       llamaLike("Qwen3ForCausalLM", llamaLayer, ggufConfig.biases),
	"qwen2_moe":   llamaLike("Qwen2MoeForCausalLM", qwenMixtureLayer, ggufConfig.qwenMixture),
	"qwen3_moe":   llamaLike("Qwen3MoeForCausalLM", qwenMixtureLayer, ggufConfig.qwenMixture),
	"gemma":       llamaLike("GemmaForCausalLM", llamaLayer, nil),
	"gemma2":      llamaLike("Gemma2ForCausalLM", gemmaLayer, ggufConfig.gemma),
	"gemma3_text": llamaLike("Gemma3ForCausalLM", gemmaLayer, ggufConfig.gemma),
	"phi3":        llamaLike("Phi3ForCausalLM", phiLayer, ggufConfig.phi),
	"gpt2": {
		class: "GPT2LMHeadModel", layers: "transformer.h.", configure: ggufConfig.gpt2,
		ends: table{
			"token_embd": "transformer.wte", "position_embd": "transformer.wpe", "output_norm": "transformer.ln_f",
			"output": "lm_head",
		},
		layer: table{
			"attn_norm": "ln_1", "attn_qkv": "attn.c_attn", "attn_output": "attn.c_proj",
			"ffn_norm": "ln_2", "ffn_up": "mlp.c_fc", "ffn_down": "mlp.c_proj",
		},
	},
	"gpt_neox": {
		class: "GPTNeoXForCausalLM", layers: "gpt_neox.layers.", configure: ggufConfig.neoX,
		ends: table{"token_embd": "gpt_neox.embed_in", "output_norm": "gpt_neox.final_layer_norm", "output": "embed_out"},
		layer: table{
			"attn_norm": "input_layernorm", "attn_qkv": "attention.query_key_value", "attn_output": "attention.dense",
			"ffn_norm": "post_attention_layernorm", "ffn_up": "mlp.dense_h_to_4h", "ffn_down": "mlp.dense_4h_to_h",
		},
	},
}
