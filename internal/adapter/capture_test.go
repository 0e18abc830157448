package adapter

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// modules lists all that lie above the fixture's tensors, the root first.
func (f *fixture) modules() []string {
	found := map[string]bool{"": true}
	for _, s := range f.Tensors {
		for module := parentModule(s.name); module != ""; module = parentModule(module) {
			found[module] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

func (f *fixture) outline(more ...string) *Outline {
	return NewOutline(f.inventory(), append(f.modules(), more...))
}

func captured(module, kind string, shape ...int64) Captured {
	values := tensor.NewUnreadable(tensor.F32, shape, 0, os.ErrNotExist)
	return Captured{Capture: model.Capture{Module: module, Kind: kind}, Tensor: values}
}

func TestCapturesLeaveEveryFamilysWeightsInPlace(t *testing.T) {
	forEachFixture(t, func(t *testing.T, _ string, stored *fixture) {
		ran := stored.v5()
		var pass Pass
		for _, module := range ran.modules() {
			pass.Captures = append(pass.Captures, captured(module, "output", 1, 5, 7))
		}
		weights, outline := stored.build(), ran.outline()
		both, alone := outline.Build("", new(stored.inventory()), pass), outline.Build("", nil, pass)
		expect(t, "parameters", both.Root.Parameters, weights.Root.Parameters)
		expect(t, "tensors", both.Root.Tensors, weights.Root.Tensors+len(pass.Captures))
		for _, weight := range weights.Tensors() {
			expect(t, weight.Name, find(t, both, weight.Name).Address, weight.Address)
		}
		for _, capture := range alone.Tensors() {
			expect(t, capture.Name, find(t, both, capture.Name).Address, capture.Address)
			if strings.Contains(capture.Address, "~") {
				t.Errorf("%s has a rival at %s", capture.Name, capture.Address)
			}
		}
		for _, weight := range outline.Graph().Tensors() {
			if module, isWeight := strings.CutSuffix(weight.Name, ".weight"); isWeight && weight.Axes != nil {
				expect(t, module, find(t, alone, module+".output").Address, strings.TrimSuffix(weight.Address, "weight")+"output")
			}
		}
	})
}

func TestAModulesPlace(t *testing.T) {
	for _, test := range []struct {
		family, prefix, module, want string
	}{
		{"llama", "", "", "/"},
		{"llama", "", "model", "/model"},
		{"llama", "", "model.rotary_emb", "/rotary_emb"},
		{"llama", "", "model.layers.1.mlp.act_fn", "/layer/1/mlp/act_fn"},
		{"llama", "_orig_mod.", "model.layers.1", "/layer/1"},
		{"llama", "module.policy.", "model.layers.1.self_attn", "/layer/1/attn"},
		{"qwen3_moe", "", "model.layers.1.mlp", "/layer/1/moe"},
		{"gpt2", "", "lm_head", "/head"},
		{"bert", "", "bert.encoder.layer.0.attention.self", "/layer/0/attn"},
		{"bert", "", "bert.encoder.layer.0.attention.output", "/layer/0/attention_output"},
		{"bert", "", "bert.encoder.layer.0.intermediate.dense", "/layer/0/mlp/up"},
		{"bert", "", "bert.encoder.layer.0.intermediate.intermediate_act_fn", "/layer/0/mlp/intermediate_act_fn"},
		{"t5", "", "decoder.block.0.layer.1.EncDecAttention", "/decoder/layer/0/cross_attn"},
		{"t5", "", "decoder.block.0.layer.1.dropout", "/decoder/layer/0/layer_1/dropout"},
	} {
		module := test.prefix + test.module
		expect(t, module, load(t, test.family).prefixed(test.prefix).outline(module).AddressOf(module), test.want)
	}
	sequential := named("0.weight", "0.bias", "2.weight").outline("1")
	expectLines(t, []string{sequential.AddressOf("0"), sequential.AddressOf("1")}, []string{"/layer/0", "/layer/1"})
}

func TestCapturesHaveHeadsPartsAndAnOrder(t *testing.T) {
	const attention = "transformer.h.0.attn"
	f := load(t, "gpt2")
	a := f.build().Architecture
	gradient := captured(attention+".c_attn", paramGrad, a.Hidden, 3*a.Hidden)
	gradient.Part = "weight"
	graph := f.outline().Build("", new(f.inventory()), Pass{Tokens: tensor.Shape{2, 5}, Captures: []Captured{
		gradient,
		captured(attention, "output", 2, 5, a.Hidden),
		captured(attention, "probs", 2, a.Heads, 5, 5),
		captured(attention+".c_attn", "output", 2, 5, 3*a.Hidden),
		captured(attention, "input", 2, 5, a.Hidden),
		captured("", "output", 2, 5, a.Vocabulary),
	}})
	expect(t, "order", labelsUnder(find(t, graph, "/layer/0/attn")), "input, qkv_proj, probs, o_proj, output")
	expect(t, "order", labelsUnder(find(t, graph, "/layer/0/attn/qkv")), "weight, weight_grad, bias, output")
	expect(t, "logits", axesOf(find(t, graph, "/output")), "batch; token; vocabulary")
	expect(t, "gradient", axesOf(find(t, graph, "/layer/0/attn/k/weight_grad")), axesOf(find(t, graph, "/layer/0/attn/k/weight")))

	keys := find(t, graph, "/layer/0/attn/k/output")
	expect(t, "role", keys.Role, "output of the key projection")
	expect(t, "share", keys.Share, model.Share{Start: a.Hidden, Length: a.Hidden, Period: 3 * a.Hidden})
	expect(t, "head size", keys.Axes[2].Bands[0].UnitLength, a.HeadSize)
	expect(t, "layout", keys.Layout, tensor.StackLayout(tensor.Shape{2, 5, a.Hidden}))
}

func TestProbabilitiesKnowTheirKVGroups(t *testing.T) {
	f := load(t, "llama")
	a := f.build().Architecture
	graph := f.outline().Build("", nil, Pass{Captures: []Captured{
		captured("model.layers.0.self_attn", "probs", 1, a.Heads, 5, 5),
		captured("model.layers.0.self_attn", "key", 1, a.KVHeads, 5, a.HeadSize),
	}})
	expect(t, "heads per group", find(t, graph, "/layer/0/attn/probs").Axes[1].HeadsPerGroup, a.Heads/a.KVHeads)
	expect(t, "keys", axesOf(find(t, graph, "/layer/0/attn/key")), "batch; kv head; token; channel")
}

func TestEveryCaptureOfAnyModelIsFoundByItsReferences(t *testing.T) {
	words := rapid.SampledFrom([]string{"", "0", "1", "model", "layers", "experts", "attn", "output", "weight", "_orig_mod", "a/b", "x_1"})
	name := rapid.Map(rapid.SliceOfN(words, 1, 4), func(words []string) string { return strings.Join(words, ".") })
	rapid.Check(t, func(r *rapid.T) {
		f := named(rapid.SliceOfNDistinct(name, 0, 6, rapid.ID).Draw(r, "parameters")...)
		listed, late := rapid.SliceOfN(name, 0, 4).Draw(r, "modules"), name.Draw(r, "made later")
		var pass Pass
		for _, module := range slices.Concat(f.modules(), listed, []string{late}) {
			c := captured(module, rapid.SampledFrom([]string{"output", "probs", paramGrad, "new.kind"}).Draw(r, "kind"), 4, 2)
			c.Part = words.Draw(r, "part")
			pass.Captures = append(pass.Captures, c)
		}
		graph := f.outline(listed...).Build("", new(f.inventory()), pass)
		if graph.Root.Tensors != len(f.Tensors)+len(pass.Captures) {
			r.Fatalf("there are %d tensors", graph.Root.Tensors)
		}
		for _, node := range graph.Tensors() {
			for _, reference := range []string{node.Name, node.Path, node.Address} {
				if found, _ := graph.Find(reference); found != node {
					r.Fatalf("%q does not find %q", reference, node.Name)
				}
			}
		}
	})
}
