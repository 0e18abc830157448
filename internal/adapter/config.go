package adapter

import (
	"math"
	"strconv"
	"strings"
)

// config is config.json, or the part of it that describes one tower. It may be nil, and may hold anything.
type config map[string]any

// count is the first of the keys that holds a positive whole number, or 0. Products of two counts cannot overflow.
func (c config) count(keys ...string) int64 {
	for _, key := range keys {
		value, _ := c[key].(float64)
		if quoted, ok := c[key].(string); ok {
			value, _ = strconv.ParseFloat(quoted, 64)
		}
		if value >= 1 && value <= 1<<28 && value == math.Trunc(value) {
			return int64(value)
		}
	}
	return 0
}

func (c config) modelType() string {
	modelType, _ := c["model_type"].(string)
	return modelType
}

func (c config) section(keys ...string) config {
	for _, key := range keys {
		if section, ok := c[key].(map[string]any); ok {
			return section
		}
	}
	return nil
}

// text is the part that describes the language model: all of it, unless the model is multimodal.
func (c config) text() config {
	if section := c.section("text_config", "llm_config"); section != nil {
		return section
	}
	return c
}

// forTower finds the part for a prefix such as "vision." or "audio_tower.", or nil.
func (c config) forTower(prefix string) config {
	prefix = strings.TrimSuffix(prefix, ".")
	last := prefix[strings.LastIndexByte(prefix, '.')+1:]
	stem, _, _ := strings.Cut(last, "_")
	return c.section(last, last+"_config", stem+"_config")
}

// sizes reads the counts for one side of a model: "encoder", "decoder", or empty where it has only one.
func (c config) sizes(side string) sizes {
	s := sizes{
		layers: c.count(side+"_layers", "num_"+side+"_layers",
			"num_hidden_layers", "num_layers", "n_layer", "n_layers"),
		extraLayers:     c.count("num_nextn_predict_layers"),
		hidden:          c.count("hidden_size", "d_model", "n_embd", "dim"),
		vocabulary:      c.count("vocab_size"),
		experts:         c.count("num_local_experts", "num_experts", "n_routed_experts"),
		expertsPerToken: c.count("num_experts_per_tok", "num_selected_experts"),
	}
	s.heads = heads{
		count:  c.count(side+"_attention_heads", "num_attention_heads", "num_heads", "n_head", "n_heads"),
		kv:     c.count("num_key_value_heads", "n_kv_heads"),
		size:   c.count("head_dim", "d_kv"),
		latent: c.count("kv_lora_rank"),
	}
	switch {
	case c["new_decoder_architecture"] == true: // Falcon then ignores multi_query
		s.heads.kv = c.count("num_kv_heads")
	case c["multi_query"] == true:
		s.heads.kv = 1
	}
	if s.heads.latent > 0 {
		s.heads.rotary = c.count("qk_rope_head_dim")
		s.heads.size = c.count("qk_nope_head_dim") + s.heads.rotary
		s.heads.valueSize = c.count("v_head_dim")
	}
	return s
}
