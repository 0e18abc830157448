package gguf

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/format"
)

// architecture is the part of the metadata that describes the model. Its keys begin with its name.
type architecture struct {
	name     string
	metadata metadata
}

func architectureOf(m metadata) architecture {
	return architecture{name: m["general.architecture"].text, metadata: m}
}

func (a architecture) number(key string) float64 { return a.metadata.number(a.name + "." + key) }

// modelTypes holds the names that transformers spells otherwise, apart from its underscores for hyphens.
var modelTypes = map[string]string{
	"command-r":       "cohere",
	"deepseek2":       "deepseek_v2",
	"gemma-embedding": "gemma3_text",
	"gemma3":          "gemma3_text",
	"gemma3n":         "gemma3n_text",
	"gemma4":          "gemma4_text",
	"glm-dsa":         "glm_moe_dsa",
	"glm4moe":         "glm4_moe",
	"gptneox":         "gpt_neox",
	"granitehybrid":   "granitemoehybrid",
	"hunyuan-dense":   "hunyuan_v1_dense",
	"hunyuan-moe":     "hunyuan_v1_moe",
	"lfm2moe":         "lfm2_moe",
	"llama4":          "llama4_text",
	"modern-bert":     "modernbert",
	"nemotron_h_moe":  "nemotron_h",
	"phi2":            "phi",
	"qwen2moe":        "qwen2_moe",
	"qwen2vl":         "qwen2_vl",
	"qwen35":          "qwen3_5",
	"qwen35moe":       "qwen3_5_moe",
	"qwen3moe":        "qwen3_moe",
	"qwen3next":       "qwen3_next",
	"qwen3vl":         "qwen3_vl",
	"qwen3vlmoe":      "qwen3_vl_moe",
	"starcoder":       "gpt_bigcode",
	"t5encoder":       "t5",
}

func (a architecture) modelType() string {
	const sigmoidGating = 2
	switch {
	case a.name == "llama" && a.number("expert_count") > 0:
		return "mixtral"
	case a.name == "deepseek2" && a.number("expert_gating_func") == sigmoidGating:
		return "deepseek_v3"
	}
	return cmp.Or(modelTypes[a.name], strings.ReplaceAll(a.name, "-", "_"))
}

// configKeys gives config.json's name for each of GGUF's that means the same.
var configKeys = map[string]string{
	"attention.head_count":             "num_attention_heads",
	"attention.head_count_kv":          "num_key_value_heads",
	"attention.key_length":             "head_dim",
	"attention.kv_lora_rank":           "kv_lora_rank",
	"attention.layer_norm_rms_epsilon": "rms_norm_eps",
	"attention.q_lora_rank":            "q_lora_rank",
	"attention.sliding_window":         "sliding_window",
	"context_length":                   "max_position_embeddings",
	"decoder_block_count":              "num_decoder_layers",
	"embedding_length":                 "hidden_size",
	"expert_count":                     "num_local_experts",
	"expert_feed_forward_length":       "moe_intermediate_size",
	"expert_shared_count":              "n_shared_experts",
	"expert_used_count":                "num_experts_per_tok",
	"feed_forward_length":              "intermediate_size",
	"leading_dense_block_count":        "first_k_dense_replace",
	"nextn_predict_layers":             "num_nextn_predict_layers",
	"rope.freq_base":                   "rope_theta",
}

// config is nil for a file that names no architecture.
func (a architecture) config() map[string]any {
	if a.name == "" {
		return nil
	}
	sizes := map[string]float64{
		"num_hidden_layers": a.number("block_count") - a.number("nextn_predict_layers"),
		"vocab_size":        cmp.Or(a.number("vocab_size"), float64(a.metadata["tokenizer.ggml.tokens"].items)),
	}
	for key, configKey := range configKeys {
		sizes[configKey] = a.number(key)
	}
	if sizes["kv_lora_rank"] > 0 {
		a.describeLatentAttention(sizes)
	} else if sizes["head_dim"] == 0 {
		sizes["head_dim"] = math.Floor(sizes["hidden_size"] / sizes["num_attention_heads"])
	}
	config := map[string]any{"model_type": a.modelType()}
	for key, size := range sizes {
		if size > 0 && !math.IsInf(size, 0) {
			config[key] = size
		}
	}
	return config
}

// describeLatentAttention gives the original's heads. Newer files describe one shared head of the latent's size under
// the usual keys, and the original's under keys of their own.
func (a architecture) describeLatentAttention(sizes map[string]float64) {
	rotary := a.number("rope.dimension_count")
	sizes["qk_rope_head_dim"] = rotary
	sizes["qk_nope_head_dim"] = cmp.Or(a.number("attention.key_length_mla"), a.number("attention.key_length")) - rotary
	sizes["v_head_dim"] = cmp.Or(a.number("attention.value_length_mla"), a.number("attention.value_length"))
	sizes["num_key_value_heads"] = sizes["num_attention_heads"]
	delete(sizes, "head_dim")
}

// What llama.cpp's converter does to an architecture's tensors.
var (
	pairsHeads = []string{
		"arcee", "arctic", "baichuan", "bailingmoe", "chameleon", "deci", "deepseek", "granite", "granitehybrid",
		"granitemoe", "internlm2", "llada", "llama", "llama-embed", "minicpm", "mistral3", "nemotron_h",
		"nemotron_h_moe", "olmo", "smollm3", "xverse",
	}
	addsOneToNorms = []string{
		"gemma", "gemma-embedding", "gemma2", "gemma3", "nemotron", "qwen35", "qwen35moe", "qwen3next",
	}
)

var (
	queryOrKey = regexp.MustCompile(`^blk\.(\d+)\.attn_([qk])\.(?:weight|bias)$`)
	// buffer matches constants that the converter works out, and the scales of activations.
	buffer = regexp.MustCompile(
		`(?:^|\.)(?:rope_freqs|rope_factors_long|rope_factors_short|mel_filters|d2t|input_scale|[kv]_scale)(?:\.weight)?$`)
)

func (a architecture) annotate(named *format.Named) {
	named.Buffer = buffer.MatchString(named.Name)
	if named.PairedHeads = a.pairedHeads(named); named.PairedHeads > 0 {
		order := fmt.Sprintf("llama.cpp interleaves the halves of each head: its rows are the original's 0, %d, 1, %d…",
			named.PairedHeads/2, named.PairedHeads/2+1)
		named.Notes = append(named.Notes, format.Note{Label: "Row order", Text: order})
	}
	if named.PlusOne = a.holdsOneMore(named.Name); named.PlusOne {
		const gain = "Each value is the original's + 1: the converter adds the 1 that the original model adds as it runs."
		named.Notes = append(named.Notes, format.Note{Label: "Offset", Text: gain})
	}
}

func (a architecture) pairedHeads(named *format.Named) int64 {
	match, shape := queryOrKey.FindStringSubmatch(named.Name), named.Tensor.Shape()
	if match == nil || len(shape) == 0 || !slices.Contains(pairsHeads, a.name) {
		return 0
	}
	layer, _ := strconv.Atoi(match[1])
	heads := int64(a.metadata.ofLayer(a.name+".attention.head_count", layer))
	if match[2] == "k" {
		heads = cmp.Or(int64(a.metadata.ofLayer(a.name+".attention.head_count_kv", layer)), heads)
	}
	if heads <= 0 || heads > shape[0] || shape[0]%(2*heads) != 0 {
		return 0
	}
	return shape[0] / heads
}

func (a architecture) holdsOneMore(name string) bool {
	if a.name == "clip" {
		return name == "mm.soft_emb_norm.weight" && a.metadata["clip.projector_type"].text == "gemma3"
	}
	return slices.Contains(addsOneToNorms, a.name) &&
		strings.HasSuffix(name, "norm.weight") && !strings.HasSuffix(name, ".ssm_norm.weight")
}
