package channels_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/trace"
	"tensormorph/internal/trace/channels"
)

// call is a module that calls no other. One with no class has no weight.
type call struct {
	module, class string
	in, out       int64
}

func norm(module string) call { return call{module, "LayerNorm", 8, 8} }

func (c call) weightShape() []int64 {
	switch c.class {
	case "LayerNorm":
		return []int64{c.out}
	case "Linear":
		return []int64{c.out, c.in}
	}
	return []int64{c.in, c.out}
}

// wired answers with the lines that make and read a channel of an activation, named as "module input".
func wired(config map[string]any, calls []call) func(activation string, channel int64) (makers, readers string) {
	head := tmrun.Head{Config: config, Modules: []tmrun.Module{{Class: "Model"}}}
	for _, each := range calls {
		if each.class == "" {
			head.Modules = append(head.Modules, tmrun.Module{Name: each.module})
		} else {
			tmruntest.AddWeight(&head, each.module, each.class, each.weightShape()...)
		}
	}
	placer := trace.NewPlacer(&head)
	var names []string
	var activations []channels.Activation
	for _, each := range calls {
		for side, width := range []int64{each.in, each.out} {
			node := &model.Node{Values: &model.Values{Layout: tensor.Layout{Matrices: 1, Rows: 1, Cols: width}}}
			names = append(names, each.module+[]string{" input", " output"}[side])
			activations = append(activations, channels.Activation{
				Node: node, Module: placer.AddressOf(each.module), Class: each.class, IsOutput: side == 1,
			})
		}
	}
	pass := channels.NewPass(placer.Parameters(), activations)
	return func(activation string, channel int64) (string, string) {
		at := slices.Index(names, activation)
		var made []channels.Line
		for _, maker := range slices.Concat(pair(pass.Makers(at, channel))...) {
			made = append(made, maker.Lines...)
		}
		return spell(made), spell(pass.Readers(at, channel))
	}
}

func pair[T any](a, b T) []T { return []T{a, b} }

// spell writes each line as NumPy would index it.
func spell(lines []channels.Line) string {
	var words []string
	for _, line := range lines {
		module := strings.TrimPrefix(strings.TrimPrefix(line.Module, "/layer/0"), "/")
		words = append(words, fmt.Sprintf("%s[%s%d]", module, strings.Repeat(":,", line.Axis), line.Index))
	}
	return strings.Join(words, " ")
}

type wiringCase struct {
	activation      string
	channel         int64
	makers, readers string
}

func checkWiring(t *testing.T, config map[string]any, calls []call, cases []wiringCase) {
	t.Helper()
	follow := wired(config, calls)
	for _, want := range cases {
		if makers, readers := follow(want.activation, want.channel); makers != want.makers || readers != want.readers {
			t.Errorf("channel %d of %s\n made by %q, want %q\n read by %q, want %q",
				want.channel, want.activation, makers, want.makers, readers, want.readers)
		}
	}
}

func TestWiringOfTransposedAndFusedMatrices(t *testing.T) {
	checkWiring(t, map[string]any{"model_type": "gpt2", "n_embd": 8.0, "n_head": 2.0, "n_layer": 1.0}, []call{
		{"wte", "Embedding", 32, 8}, {"wpe", "Embedding", 16, 8},
		norm("h.0.ln_1"), {"h.0.attn.c_attn", "Conv1D", 8, 24}, {"h.0.attn.c_proj", "Conv1D", 8, 8},
		norm("h.0.ln_2"), {"h.0.mlp.c_fc", "Conv1D", 8, 32}, {"h.0.mlp.act", "", 32, 32}, {"h.0.mlp.c_proj", "Conv1D", 32, 8},
		{"h.0.mlp.dropout", "", 8, 8}, norm("ln_f"), {"lm_head", "Linear", 8, 32},
	}, []wiringCase{
		{"wte output", 3, "embed/token[:,3]", "attn_norm[3] attn/qkv[3]"},
		{"h.0.attn.c_attn input", 3, "attn_norm[3] embed/position[:,3] embed/token[:,3]", "attn/qkv[3]"},
		{"h.0.attn.c_attn output", 9, "attn/qkv[:,9]", ""},
		{"h.0.attn.c_attn output", 21, "attn/qkv[:,21]", "attn/o[5]"},
		{"h.0.attn.c_proj input", 5, "attn/v[:,5]", "attn/o[5]"},
		{"h.0.mlp.act output", 30, "mlp/up[:,30]", "mlp/down[30]"},
		{"h.0.mlp.dropout output", 3, "mlp/down[:,3]", "final_norm[3] head[:,3]"},
		{"ln_f input", 3, "mlp/down[:,3] attn/o[:,3] embed/position[:,3] embed/token[:,3]", "final_norm[3] head[:,3]"},
		{"lm_head output", 20, "head[20]", ""},
	})
}

func TestWiringOfSharedValueHeadsAndBranchNorms(t *testing.T) {
	const layer = "model.layers.0."
	config := map[string]any{"model_type": "gemma2", "hidden_size": 8.0, "num_attention_heads": 4.0, "num_key_value_heads": 2.0, "head_dim": 2.0}
	checkWiring(t, config, []call{
		{"model.embed_tokens", "Embedding", 32, 8}, norm(layer + "input_layernorm"),
		{layer + "self_attn.q_proj", "Linear", 8, 8}, {layer + "self_attn.k_proj", "Linear", 8, 4},
		{layer + "self_attn.v_proj", "Linear", 8, 4}, {layer + "self_attn.o_proj", "Linear", 8, 8},
		norm(layer + "post_attention_layernorm"), norm(layer + "pre_feedforward_layernorm"),
		{layer + "mlp.gate_proj", "Linear", 8, 16}, {layer + "mlp.act_fn", "", 16, 16},
		{layer + "mlp.up_proj", "Linear", 8, 16}, {layer + "mlp.down_proj", "Linear", 16, 8},
		norm(layer + "post_feedforward_layernorm"), norm("model.norm"),
	}, []wiringCase{
		{layer + "input_layernorm output", 1, "attn_norm[1] embed/token[:,1]", "attn/q[:,1] attn/k[:,1] attn/v[:,1]"},
		{layer + "self_attn.v_proj output", 3, "attn/v[3]", "attn/o[:,5] attn/o[:,7]"},
		{layer + "self_attn.o_proj input", 7, "attn/v[3]", "attn/o[:,7]"},
		{layer + "mlp.act_fn output", 12, "mlp/gate[12]", "mlp/down[:,12]"},
		{layer + "mlp.down_proj input", 12, "mlp/gate[12] mlp/up[12]", "mlp/down[:,12]"},
		{layer + "post_feedforward_layernorm output", 2, "mlp_out_norm[2] mlp/down[2]", "final_norm[2]"},
		{"model.norm input", 2, "mlp_out_norm[2] attn_out_norm[2] embed/token[:,2]", "final_norm[2]"},
	})
}

func TestWiringStopsAtANormThatReplacesTheStream(t *testing.T) {
	const layer = "encoder.layer.0."
	checkWiring(t, map[string]any{"model_type": "bert", "hidden_size": 8.0, "num_attention_heads": 2.0}, []call{
		{"embeddings.word_embeddings", "Embedding", 32, 8}, norm("embeddings.LayerNorm"),
		{layer + "attention.self.query", "Linear", 8, 8}, {layer + "attention.self.key", "Linear", 8, 8},
		{layer + "attention.self.value", "Linear", 8, 8}, {layer + "attention.output.dense", "Linear", 8, 8},
		norm(layer + "attention.output.LayerNorm"), {layer + "intermediate.dense", "Linear", 8, 16},
		{layer + "output.dense", "Linear", 16, 8}, norm(layer + "output.LayerNorm"),
	}, []wiringCase{
		{layer + "attention.output.LayerNorm input", 4, "attn/o[4] embed/norm[4]", "attn_out_norm[4] mlp/up[:,4]"},
		{layer + "output.LayerNorm output", 4, "mlp_out_norm[4] mlp/down[4] attn_out_norm[4]", ""},
	})
}

func TestWiringAcrossEncoderAndDecoder(t *testing.T) {
	const encoder, decoder = "encoder.block.0.layer.0.", "decoder.block.0.layer.1."
	checkWiring(t, map[string]any{"model_type": "t5", "d_model": 8.0, "num_heads": 2.0, "d_kv": 4.0}, []call{
		{"shared", "Embedding", 32, 8}, norm(encoder + "layer_norm"), {encoder + "SelfAttention.v", "Linear", 8, 8},
		{encoder + "SelfAttention.o", "Linear", 8, 8}, norm("encoder.final_layer_norm"), norm(decoder + "layer_norm"),
		{decoder + "EncDecAttention.q", "Linear", 8, 8}, {decoder + "EncDecAttention.k", "Linear", 8, 8},
	}, []wiringCase{
		{decoder + "layer_norm output", 1, "decoder/layer/0/cross_attn_norm[1]", "decoder/layer/0/cross_attn/q[:,1]"},
		{
			decoder + "EncDecAttention.k input", 1, "encoder/final_norm[1] encoder/layer/0/attn/o[1] embed/token[:,1]",
			"decoder/layer/0/cross_attn/k[:,1]",
		},
		{"encoder.final_layer_norm output", 1, "encoder/final_norm[1] encoder/layer/0/attn/o[1] embed/token[:,1]", "decoder/layer/0/cross_attn/k[:,1]"},
	})
}

func TestWiringOfModulesWithoutRoles(t *testing.T) {
	checkWiring(t, nil, []call{{"first", "Linear", 3, 5}, {"relu", "", 5, 5}, {"second", "Linear", 5, 2}}, []wiringCase{
		{"first input", 2, "", "first[:,2]"},
		{"relu output", 4, "first[4]", "second[:,4]"},
	})
}
