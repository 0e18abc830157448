package form

import (
	"math"
	"strconv"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// ggufConfig completes the sizes that a GGUF file's reader gives into a config that transformers accepts.
type ggufConfig struct {
	values   map[string]any
	metadata map[string]string
	shapes   map[string]tensor.Shape
}

func newGGUFConfig(values map[string]any, stored model.Inventory) ggufConfig {
	c := ggufConfig{values: values, metadata: stored.Metadata, shapes: map[string]tensor.Shape{}}
	for _, entry := range stored.Entries {
		c.shapes[entry.Name] = entry.Tensor.Shape()
	}
	return c
}

// text reads a key of the architecture's own.
func (c ggufConfig) text(key string) string {
	return c.metadata[c.metadata["general.architecture"]+"."+key]
}

// number is 0 for a key that is absent.
func (c ggufConfig) number(key string) float64 {
	number, err := strconv.ParseFloat(c.text(key), 64)
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		return 0
	}
	return number
}

func (c ggufConfig) size(key string) float64 {
	size, _ := c.values[key].(float64)
	return size
}

// set leaves a setting to its default if the number is unknown.
func (c ggufConfig) set(key string, number float64) {
	if number > 0 && !math.IsInf(number, 0) {
		c.values[key] = number
	}
}

// measure sets a size to the length of a tensor's axis, if the tensor is there.
func (c ggufConfig) measure(key, name string, axis int) {
	if shape := c.shapes[name]; axis < len(shape) {
		c.set(key, float64(shape[axis]))
	}
}

func (c ggufConfig) rename(from, to string) {
	c.set(to, c.size(from))
	delete(c.values, from)
}

func (c ggufConfig) complete(d dialect) {
	c.values["architectures"] = []any{d.class}
	c.values[tieKey] = c.shapes["output.weight"] == nil
	c.measure("vocab_size", "token_embd.weight", 0)
	c.measure("intermediate_size", "blk.0.ffn_down.weight", 1)
	if c.size("num_key_value_heads") == 0 {
		c.set("num_key_value_heads", c.size("num_attention_heads"))
	}
	if c.values["model_type"] == "mixtral" {
		c.measure("intermediate_size", "blk.0.ffn_down_exps.weight", 2)
	}
	// An architecture's default may lie outside this vocabulary, so an unknown token is null.
	for key, word := range map[string]string{"bos_token_id": "bos", "eos_token_id": "eos", "pad_token_id": "padding"} {
		c.values[key] = nil
		if id, err := strconv.ParseUint(c.metadata["tokenizer.ggml."+word+"_token_id"], 10, 32); err == nil && float64(id) < c.size("vocab_size") {
			c.values[key] = float64(id)
		}
	}
	c.ropeScaling()
	if d.configure != nil {
		d.configure(c)
	}
}

func (c ggufConfig) ropeScaling() {
	kind, factor := c.text("rope.scaling.type"), c.number("rope.scaling.factor")
	if kind != "linear" && kind != "yarn" || factor <= 0 {
		return
	}
	scaling := map[string]any{"rope_type": kind, "factor": factor}
	if original := c.number("rope.scaling.original_context_length"); original > 0 && kind == "yarn" {
		scaling["original_max_position_embeddings"] = original
	}
	c.values["rope_scaling"] = scaling
}

func (c ggufConfig) biases() {
	c.values["attention_bias"] = c.shapes["blk.0.attn_q.bias"] != nil
	if c.shapes["blk.0.ffn_up.bias"] != nil {
		c.values["mlp_bias"] = true
	}
}

func (c ggufConfig) qwenMixture() {
	c.rename("num_local_experts", "num_experts")
	c.measure("moe_intermediate_size", "blk.0.ffn_down_exps.weight", 2)
	c.measure("shared_expert_intermediate_size", "blk.0.ffn_down_shexp.weight", 1)
	c.values["norm_topk_prob"] = c.values["model_type"] == "qwen3_moe"
}

func (c ggufConfig) gemma() {
	c.set("attn_logit_softcapping", c.number("attn_logit_softcapping"))
	c.set("final_logit_softcapping", c.number("final_logit_softcapping"))
	// GGUF does not record the scale of the queries. Only the models of 27B, told by their depth, depart from the usual.
	const depthOfGemma2, depthOfGemma3 = 46, 62
	c.set("query_pre_attn_scalar", c.size("head_dim"))
	if depth := c.size("num_hidden_layers"); depth == depthOfGemma2 || depth == depthOfGemma3 {
		c.set("query_pre_attn_scalar", math.Floor(c.size("hidden_size")/c.size("num_attention_heads")))
	}
}

func (c ggufConfig) phi() {
	c.set("partial_rotary_factor", c.number("rope.dimension_count")/c.size("head_dim"))
	c.set("original_max_position_embeddings", c.number("rope.scaling.original_context_length"))
}

func (c ggufConfig) gpt2() {
	for from, to := range map[string]string{
		"hidden_size": "n_embd", "num_hidden_layers": "n_layer", "num_attention_heads": "n_head",
		"intermediate_size": "n_inner", "max_position_embeddings": "n_positions",
	} {
		c.rename(from, to)
	}
	c.measure("n_positions", "position_embd.weight", 0)
	c.set("layer_norm_epsilon", c.number("attention.layer_norm_epsilon"))
	delete(c.values, "head_dim")
	delete(c.values, "num_key_value_heads")
}

func (c ggufConfig) neoX() {
	c.set("rotary_pct", c.number("rope.dimension_count")/c.size("head_dim"))
	c.set("layer_norm_eps", c.number("attention.layer_norm_epsilon"))
	c.rename("rope_theta", "rotary_emb_base")
	c.values["use_parallel_residual"] = c.text("use_parallel_residual") != "false"
	delete(c.values, "head_dim")
	delete(c.values, "num_key_value_heads")
}
