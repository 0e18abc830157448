package workspace_test

import (
	"slices"
	"testing"

	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

// Each value is its own number, so reading a part tells where it lies.
func TestPartsLieWhereTheirValuesAreRead(t *testing.T) {
	for _, example := range []struct {
		config, name string
		shape        tensor.Shape
		parts        int
	}{
		{`{"model_type": "gpt2", "n_head": 2, "n_embd": 4}`, "h.0.attn.c_attn.weight", tensor.Shape{4, 12}, 3},
		{`{"model_type": "gpt2", "n_head": 2, "n_embd": 4}`, "h.0.attn.c_attn.bias", tensor.Shape{12}, 3},
		{
			`{"model_type": "gpt_neox", "num_attention_heads": 2, "hidden_size": 4}`,
			"gpt_neox.layers.0.attention.query_key_value.weight", tensor.Shape{12, 4}, 3,
		},
		{
			`{"model_type": "qwen3_moe", "num_experts": 3, "hidden_size": 4, "moe_intermediate_size": 5}`,
			"model.layers.0.mlp.experts.gate_up_proj", tensor.Shape{3, 10, 4}, 6,
		},
	} {
		numbers := make([]float32, example.shape.Count())
		for i := range numbers {
			numbers[i] = float32(i)
		}
		m := openWithConfig(t, example.config, testkit.F32(example.name, example.shape, numbers...))
		parts := workspace.PartsOf(node(t, m, example.name))
		if len(parts) != example.parts {
			t.Fatalf("%s has %d parts, want %d", example.name, len(parts), example.parts)
		}
		for _, part := range parts {
			var got []float32
			for i := range part.Count {
				if place := i%part.Period - part.Start; place >= 0 && place < part.Length {
					got = append(got, float32(part.First+i))
				}
			}
			values := node(t, m, part.Address).Tensor
			want := make([]float32, values.Shape().Count())
			testkit.Check(t, values.Read32(t.Context(), tensor.Run(0, values.Shape().Count()), want))
			if !slices.Equal(got, want) {
				t.Errorf("%s lies at %v, want %v", part.Address, got, want)
			}
		}
	}
}
