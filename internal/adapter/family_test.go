package adapter

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

func TestParametersAreThoseOfTransformers(t *testing.T) {
	forEachFixture(t, func(t *testing.T, _ string, f *fixture) {
		for _, spelling := range []*fixture{f, f.v5()} {
			graph := spelling.build()
			expect(t, "parameters", graph.Root.Parameters, f.Parameters)
			expectLines(t, graph.Warnings, nil)
			checkGraph(t, spelling, graph)
		}
	})
}

func TestPublishedGPT2(t *testing.T) {
	// The file on the Hub has no prefix and no head, and a causal mask in each layer.
	f := load(t, "gpt2_full").renamed("transformer.", "")
	f.Tensors = slices.DeleteFunc(f.Tensors, func(s storedTensor) bool { return s.name == "lm_head.weight" })
	for layer := range 12 {
		f = f.with(floats(fmt.Sprintf("h.%d.attn.bias", layer), 1, 1, 1024, 1024))
	}
	graph := f.build()
	expect(t, "parameters", graph.Root.Parameters, 124_439_808)
	expect(t, "parameters without a config", f.withoutConfig().build().Root.Parameters, 124_439_808)
	expect(t, "architecture", graph.Architecture, model.Architecture{
		Type: "gpt2", Family: "GPT-2", Layers: 12, Hidden: 768, Vocabulary: 50257, Heads: 12, KVHeads: 12, HeadSize: 64,
	})
	expect(t, "mask", find(t, graph, "/layer/11/attn/mask").Buffer, true)
	expect(t, "head", find(t, graph, "/head/weight").Name, "wte.weight")
}

// Every tensor of a fixture has a role and axes, but for these, which no table describes.
var undescribed = []string{
	"multi_modal_projector.", "vision_tower.head.", "final_logits_bias", "project_in",
	".visual.", ".linear_attn.",
	"logit_scale", "text_projection", "visual_projection",
}

func TestTablesKnowTheirFamilies(t *testing.T) {
	seen := map[string]bool{}
	forEachFixture(t, func(t *testing.T, _ string, f *fixture) {
		for _, spelling := range []*fixture{f, f.v5()} {
			graph := spelling.build()
			seen[graph.Architecture.Family] = true
			for _, node := range graph.Tensors() {
				inName := func(text string) bool { return strings.Contains(node.Name, text) }
				described := node.Axes != nil && node.Role != "" && !strings.Contains(node.Address, "~")
				if !described && !slices.ContainsFunc(undescribed, inName) {
					t.Errorf("%s is at %s, as %q with the axes %v", node.Name, node.Address, node.Role, node.Axes)
				}
			}
		}
	})
	for _, family := range families() {
		if !seen[family.name] {
			t.Errorf("no fixture is read as %s", family.name)
		}
	}
}

func TestAddresses(t *testing.T) {
	for _, row := range [][3]string{
		{"llama", "model.layers.1.self_attn.q_proj.weight", "/layer/1/attn/q/weight"},
		{"llama", "model.layers.1.post_attention_layernorm.weight", "/layer/1/mlp_norm/weight"},
		{"llama", "layer.1.attn.q_proj.weight", "/layer/1/attn/q/weight"},
		{"llama", "model.layers.1.self_attn", "/layer/1/attn"},
		{"llama", "model.layers.1", "/layer/1"},
		{"gemma2", "model.layers.1.post_attention_layernorm.weight", "/layer/1/attn_out_norm/weight"},
		{"gemma2", "model.layers.1.pre_feedforward_layernorm.weight", "/layer/1/mlp_norm/weight"},
		{"gemma3", "language_model.model.layers.0.mlp.up_proj.weight", "/layer/0/mlp/up/weight"},
		{"gemma3", "vision_tower.encoder.layers.0.mlp.fc1.bias", "/vision/layer/0/mlp/up/bias"},
		{"clip", "vision_model.encoder.layers.0.mlp.fc1.bias", "/vision/layer/0/mlp/up/bias"},
		{"gpt2", "transformer.h.0.mlp.c_proj.weight", "/layer/0/mlp/down/weight"},
		{"gpt2", "/layer/0/attn/q", "/layer/0/attn/q/weight"},
		{"gpt_neox", "embed_out.weight", "/head/weight"},
		{"opt", "model.decoder.layers.0.final_layer_norm.bias", "/layer/0/mlp_norm/bias"},
		{"opt_post_norm", "model.decoder.layers.0.final_layer_norm.bias", "/layer/0/mlp_out_norm/bias"},
		{"bert", "bert.encoder.layer.0.attention.output.dense.weight", "/layer/0/attn/o/weight"},
		{"bert", "bert.encoder.layer.0.output.dense.weight", "/layer/0/mlp/down/weight"},
		{"vit", "vit.embeddings.position_embeddings", "/embed/position/weight"},
		{"t5", "encoder.block.1.layer.1.layer_norm.weight", "/encoder/layer/1/mlp_norm/weight"},
		{"t5", "decoder.block.1.layer.1.layer_norm.weight", "/decoder/layer/1/cross_attn_norm/weight"},
		{"t5_gated", "encoder.block.0.layer.1.DenseReluDense.wi_0.weight", "/encoder/layer/0/mlp/gate/weight"},
		{"switch_transformers", "encoder.block.1.layer.1.mlp.experts.expert_2.wi.weight",
			"/encoder/layer/1/moe/expert/2/up/weight"},
		{"whisper", "model.decoder.layers.0.encoder_attn.out_proj.bias", "/decoder/layer/0/cross_attn/o/bias"},
		{"mixtral", "model.layers.0.block_sparse_moe.experts.2.w2.weight", "/layer/0/moe/expert/2/down/weight"},
		{"qwen2_moe", "model.layers.0.mlp.gate.weight", "/layer/0/moe/router/weight"},
		{"qwen2_moe", "model.layers.0.mlp.shared_expert.up_proj.weight", "/layer/0/moe/shared/up/weight"},
		{"deepseek_v3", "model.layers.1.mlp.shared_experts.up_proj.weight", "/layer/1/moe/shared/up/weight"},
		{"deepseek_v3", "model.layers.0.mlp.gate_proj.weight", "/layer/0/mlp/gate/weight"},
		{"llama4_text", "model.layers.0.feed_forward.gate_proj.weight", "/layer/0/mlp/gate/weight"},
		{"gpt_oss", "model.layers.0.mlp.experts.down_proj_bias", "/layer/0/moe/experts/down/bias"},
	} {
		expect(t, row[0]+" "+row[1], find(t, load(t, row[0]).build(), row[1]).Address, row[2])
	}
}

func TestAddressesSurviveAnyPrefixAndALostConfig(t *testing.T) {
	forEachFixture(t, func(t *testing.T, _ string, f *fixture) {
		want := addresses(f.build())
		expectLines(t, addresses(f.withoutConfig().build()), want)
		for _, prefix := range []string{"module._orig_mod.", "base_model.model.", "policy.net.", "0.auto_model."} {
			changed := f.prefixed(prefix).build()
			expectLines(t, addresses(changed), want)
			expect(t, "architecture under "+prefix, changed.Architecture, f.build().Architecture)
		}
	})
}

func TestOtherSpellingsHaveTheSameAddresses(t *testing.T) {
	native := []string{
		"model.embed_tokens", "tok_embeddings", "lm_head", "output", "model.", "",
		"self_attn.q_proj", "attention.wq", "self_attn.k_proj", "attention.wk",
		"self_attn.v_proj", "attention.wv", "self_attn.o_proj", "attention.wo",
		"mlp.gate_proj", "feed_forward.w1", "mlp.down_proj", "feed_forward.w2", "mlp.up_proj", "feed_forward.w3",
		"input_layernorm", "attention_norm", "post_attention_layernorm", "ffn_norm", "block_sparse_moe", "feed_forward",
	}
	for name, renames := range map[string][]string{
		"llama":   native,
		"mixtral": native,
		"qwen3":   {"model.", "backbone."}, // the head stays outside the new prefix
		"bert":    {"LayerNorm.weight", "LayerNorm.gamma", "LayerNorm.bias", "LayerNorm.beta", "bert.", ""},
		"llava":   {"vision_tower.", "vision_tower.vision_model."},
		"gpt2":    {".attn.", "._checkpoint_wrapped_module.attn."},
	} {
		f := load(t, name)
		expectLines(t, addresses(f.renamed(renames...).withoutConfig().build()), addresses(f.build()))
	}
}

func TestTwoModelsInOneFileKeepTheirPrefixes(t *testing.T) {
	teacher, student := load(t, "llama").prefixed("teacher."), load(t, "gpt2").prefixed("student.")
	graph := teacher.with(student.Tensors...).withoutConfig().build()
	expect(t, "teacher", find(t, graph, "/teacher/layer/0/attn/q/weight").Kind, model.KindTensor)
	expect(t, "student", find(t, graph, "/student/layer/0/attn/q/weight").Kind, model.KindPart)
	expect(t, "kind", find(t, graph, "/student").Kind, model.KindArchitecture)
}

func TestChildrenFollowTheData(t *testing.T) {
	for _, row := range [][3]string{
		{"llama", "/", "embed.token.weight, layer 0, layer 1, final_norm.weight, lm_head.weight"},
		{"qwen3", "/layer/0/attn",
			"q_proj.weight, q_norm.weight, k_proj.weight, k_norm.weight, v_proj.weight, o_proj.weight"},
		{"bert", "/layer/0", "attn, attn_out_norm, mlp, mlp_out_norm"},
		{"qwen2_moe", "/layer/0/moe", "router.weight, expert 0, expert 1, expert 2, shared, shared_gate.weight"},
		{"whisper", "/decoder/layer/0", "attn_norm, attn, cross_attn_norm, cross_attn, mlp_norm, mlp"},
		{"llava", "/",
			"vision, multi_modal_projector, embed.token.weight, layer 0, layer 1, final_norm.weight, lm_head.weight"},
	} {
		expect(t, row[0]+" "+row[1], labelsUnder(find(t, load(t, row[0]).build(), row[1])), row[2])
	}
}

func labelsUnder(node *model.Node) string {
	var labels []string
	for _, child := range node.Children {
		labels = append(labels, child.Label)
	}
	return strings.Join(labels, ", ")
}

func TestTensorsThatATableDoesNotKnow(t *testing.T) {
	graph := load(t, "llama").with(
		floats("model.layers.0.self_attn.q_proj.weight_scale", 32, 1),
		floats("model.layers.0.self_attn.rotary_emb.inv_freq", 4),
		floats("model.layers.1.adapter.down.weight", 2, 24),
		floats("value_head.weight", 1, 24),
	).build()
	expect(t, "family", graph.Architecture.Family, "Llama")
	expect(t, "scale", find(t, graph, "/layer/0/attn/q/weight_scale").Role, "query projection")
	expect(t, "frequencies", find(t, graph, "/layer/0/attn/rotary_emb/inv_freq").Buffer, true)
	expect(t, "adapter", find(t, graph, "/layer/1/adapter/down/weight").Parent.Address, "/layer/1")
	expect(t, "value head", find(t, graph, "/value_head/weight").Parameters, 24)
}

func TestPredictionLayerOfDeepSeek(t *testing.T) {
	graph := load(t, "deepseek_v3").with(
		floats("model.layers.2.eh_proj.weight", 24, 48),
		floats("model.layers.2.shared_head.head.weight", 50, 24),
	).build()
	expectLines(t, graph.Warnings, nil)
	expect(t, "children", labelsUnder(find(t, graph, "/layer/2")), "next_merge_proj.weight, lm_head.weight")
}

func TestGemmaGainIsExplainedOnlyForGemma(t *testing.T) {
	f := load(t, "gemma2")
	explains := func(f *fixture) bool { return strings.Contains(find(t, f.build(), "/final_norm").Role, "1 +") }
	expect(t, "Gemma", explains(f), true)
	expect(t, "a model named like Gemma", explains(f.withConfig(map[string]any{"model_type": "olmo2"})), false)
}

func TestAnUnknownTypeIsReadAsTheFamilyThatItResembles(t *testing.T) {
	// PhiMoE has the router and the stacks of gpt-oss, but its gate and up do not alternate.
	f := load(t, "mixtral").v5().renamed("mlp.gate.", "mlp.router.").withConfig(map[string]any{"model_type": "phimoe"})
	graph := f.build()
	expect(t, "type", graph.Architecture.Type, "phimoe")
	expect(t, "family", graph.Architecture.Family, "Qwen-MoE-like")
	expect(t, "axes", axesOf(find(t, graph, "/layer/0/moe/experts/gate_up")), "expert; out (gate 0+20) (up 20+20); in")
}

func TestTiedWeights(t *testing.T) {
	forEachFixture(t, func(t *testing.T, _ string, f *fixture) {
		f = f.v5()
		graph, withCopies := f.build(), f
		var aliases []string
		for _, node := range graph.Tensors() {
			aliases = append(aliases, node.Aliases...)
		}
		slices.Sort(aliases)
		expectLines(t, aliases, slices.Sorted(maps.Keys(f.Tied)))
		for dropped, kept := range f.Tied {
			original := find(t, graph, dropped)
			expect(t, dropped, original.Name, kept)
			withCopies = withCopies.with(floats(dropped, original.Tensor.Shape()...))
		}

		graph = withCopies.build()
		expect(t, "parameters with the copies stored", graph.Root.Parameters, f.Parameters)
		for dropped, kept := range f.Tied {
			expect(t, dropped+" is tied to "+kept, find(t, graph, dropped).TiedTo == find(t, graph, kept), true)
		}
	})
}

func TestAStoredHeadIsTiedOnlyOnEvidence(t *testing.T) {
	isTied := func(f *fixture) bool { return find(t, f.build(), "lm_head.weight").TiedTo != nil }
	silent := map[string]any{"tie_word_embeddings": nil}
	gpt2, llama := load(t, "gpt2_full"), load(t, "llama")
	expect(t, "GPT-2, silent config", isTied(gpt2.withConfig(silent)), true)
	expect(t, "GPT-2, untied", isTied(gpt2.withConfig(map[string]any{"tie_word_embeddings": false})), false)
	expect(t, "GPT-2, no config", isTied(gpt2.withoutConfig()), false)
	expect(t, "Llama, silent config", isTied(llama.withConfig(silent)), false)
}

func TestTiesInMetadata(t *testing.T) {
	f := load(t, "llama")
	const dropped = "model.embed_tokens.weight"
	f.Tensors = slices.DeleteFunc(f.Tensors, func(s storedTensor) bool { return s.name == dropped })
	inventory := f.inventory()
	inventory.Metadata = map[string]string{"format": "pt", dropped: "lm_head.weight", "a.b": "absent"}
	head := find(t, Build(inventory), "/embed/token/weight")
	expect(t, "name", head.Name, "lm_head.weight")
	expectLines(t, head.Aliases, []string{dropped})
}

func TestPackedWeightsAreNotDivided(t *testing.T) {
	graph := load(t, "phi3").edited(func(s *storedTensor) {
		if len(s.shape) == 2 {
			s.dtype, s.shape = tensor.U8, tensor.Shape{s.shape.Count() / 2, 1}
		}
	}).build()
	expectLines(t, graph.Warnings, nil)
	packed := find(t, graph, "/layer/0/mlp/gate_up/weight")
	expect(t, "parts and axes", len(packed.Children)+len(packed.Axes), 0)
}

func TestDocsListEveryRoleAndFamily(t *testing.T) {
	page, err := os.ReadFile("../../docs/inspect/addresses.md")
	if err != nil {
		t.Fatal(err)
	}
	for word := range roles {
		expect(t, "the role "+word+" is listed", strings.Contains(string(page), "`"+word+"`"), true)
	}
	for _, family := range families() {
		expect(t, family.name+" is listed", strings.Contains(string(page), "| "+family.name+" |"), true)
	}
}
