package tmruntest

import (
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/tensor"
)

// Llama describes a model with a hidden size of 8, 4 heads of size 2, 2 KV heads, an MLP of 16 and 32 tokens.
func Llama(layers int) tmrun.Head {
	head := tmrun.Head{
		Probe: "tmruntest", Started: "2026-01-01T00:00:00Z", Modules: []tmrun.Module{{Class: "LlamaForCausalLM"}},
		Config: map[string]any{
			"model_type": "llama", "hidden_size": 8.0, "num_attention_heads": 4.0, "num_key_value_heads": 2.0,
			"num_hidden_layers": float64(layers), "tie_word_embeddings": false,
		},
	}
	AddWeight(&head, "model.embed_tokens", "Embedding", 32, 8)
	for layer := range layers {
		prefix := fmt.Sprintf("model.layers.%d.", layer)
		AddWeight(&head, prefix+"self_attn.q_proj", "Linear", 8, 8)
		AddWeight(&head, prefix+"self_attn.k_proj", "Linear", 4, 8)
		AddWeight(&head, prefix+"self_attn.v_proj", "Linear", 4, 8)
		AddWeight(&head, prefix+"self_attn.o_proj", "Linear", 8, 8)
		AddWeight(&head, prefix+"mlp.gate_proj", "Linear", 16, 8)
		AddWeight(&head, prefix+"mlp.up_proj", "Linear", 16, 8)
		AddWeight(&head, prefix+"mlp.down_proj", "Linear", 8, 16)
		head.Modules = append(head.Modules, tmrun.Module{Name: prefix + "mlp.act_fn", Class: "SiLU"})
		AddWeight(&head, prefix+"input_layernorm", "RMSNorm", 8)
		AddWeight(&head, prefix+"post_attention_layernorm", "RMSNorm", 8)
	}
	AddWeight(&head, "model.norm", "RMSNorm", 8)
	AddWeight(&head, "lm_head", "Linear", 32, 8)
	return head
}

// AddWeight adds a module with a float32 weight, and the modules above it that the head still lacks.
func AddWeight(head *tmrun.Head, module, class string, shape ...int64) {
	words := strings.Split(module, ".")
	for count := 1; count < len(words); count++ {
		above := strings.Join(words[:count], ".")
		if !slices.ContainsFunc(head.Modules, func(m tmrun.Module) bool { return m.Name == above }) {
			head.Modules = append(head.Modules, tmrun.Module{Name: above, Class: "Module"})
		}
	}
	head.Modules = append(head.Modules, tmrun.Module{Name: module, Class: class})
	head.Parameters = append(head.Parameters, tmrun.Parameter{Name: module + ".weight", DType: tensor.F32, Shape: shape})
}

// Ramp is the values from, from + 1… for a shape.
func Ramp(shape tensor.Shape, from float32) []float32 {
	values := make([]float32, shape.Count())
	for i := range values {
		values[i] = from + float32(i)
	}
	return values
}
