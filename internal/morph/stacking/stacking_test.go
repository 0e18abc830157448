package stacking_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/form/formtest"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/morph/stacking"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

const (
	embedding = "model.embed_tokens.weight"
	head      = "lm_head.weight"
)

func TestEveryFamilySurvivesBeingCutAndJoined(t *testing.T) {
	paths, _ := filepath.Glob(families + "/*.json")
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		t.Run(name, func(t *testing.T) {
			a, b, module := family(t, name, "a"), family(t, name, "b"), ""
			if a.Config["is_encoder_decoder"] == true {
				module = "decoder"
			} else if name == "clip" {
				module = "vision"
			}
			m, _ := stack(t, module, layers(a, 0, 0), stacking.Slice{Operand: recipe.Operand{From: "b"}, Model: b})
			if got, want := slices.Sorted(maps.Keys(m.ByName())), slices.Sorted(maps.Keys(a.ByName())); !slices.Equal(got, want) {
				t.Errorf("the names are\n%q, want\n%q", got, want)
			}
			parts := slices.Repeat([]stacking.Slice{layers(a, 0, 1)}, 3)
			if name == "switch_transformers" {
				parts = []stacking.Slice{layers(a, 0, 2), layers(a, 0, 1)} // every second layer has experts
			}
			grown, _ := stack(t, module, parts...)
			if warnings := grown.Graph().Warnings; len(warnings) > len(a.Graph().Warnings) {
				t.Errorf("its config does not fit its tensors: %q", warnings)
			}
			if string(formtest.JSON(t, grown.Config)) == string(formtest.JSON(t, a.Config)) && len(grown.Tensors) != len(a.Tensors) {
				t.Error("its config has not changed")
			}
		})
	}
}

func TestLayersComeFromTheirRanges(t *testing.T) {
	a, b := family(t, "llama", "a"), family(t, "llama", "b")
	deep, _ := stack(t, "", slices.Repeat([]stacking.Slice{layers(b, 0, 2)}, 6)...)
	query := func(layer int64) string { return fmt.Sprintf("model.layers.%d.self_attn.q_proj.weight", layer) }
	rapid.Check(t, func(r *rapid.T) {
		parts, want := []stacking.Slice{layers(a, 1, 2)}, map[string]string{query(0): "a:" + query(1), embedding: "a:" + embedding}
		count, last := int64(1), "a"
		for range rapid.IntRange(0, 3).Draw(r, "ranges") {
			start := rapid.Int64Range(0, 12).Draw(r, "start")
			end := rapid.Int64Range(start, 12).Draw(r, "end")
			parts, last = append(parts, layers(deep, start, end)), "b"
			for layer := start; layer < end; layer, count = layer+1, count+1 {
				want[query(count)] = "b:" + query(layer%2)
			}
		}
		want[query(count)], want["model.norm.weight"] = "", last+":model.norm.weight"
		m, _ := stack(t, "", parts...)
		wantSources(t, m, want)
		wantSettings(t, m.Config, fmt.Sprintf(`{"num_hidden_layers": %d}`, count))
	})
}

func TestOperandsTakeTheFirstOnesNames(t *testing.T) {
	bare := edited(family(t, "gpt2", "b"), func(own *form.Tensor) { own.Name = "wrapper." + strings.TrimPrefix(own.Name, "transformer.") })
	m, notices := stack(t, "", layers(family(t, "gpt2", "a"), 0, 2), layers(bare, 1, 2))
	wantSources(t, m, map[string]string{
		"transformer.h.2.ln_1.weight": "b:transformer.h.1.ln_1.weight", "transformer.ln_f.bias": "b:transformer.ln_f.bias",
	})
	wantSettings(t, m.Config, `{"n_layer": 3, "num_hidden_layers": null}`)
	if len(notices) != 1 {
		t.Fatalf("notices: %v", notices)
	}
	testkit.WantError(t, notices[0], "tied to the embedding")
}

func TestTheHeadIsTheLastOperands(t *testing.T) {
	untied := func(label string) *form.Model {
		contents := without(family(t, "llama", label), head).Contents
		contents.Tensors = append(contents.Tensors, unread(label, head, contents.ByName()[embedding].Tensor.Shape()))
		return configured(t, form.New(contents), `{"tie_word_embeddings": false}`)
	}
	tied := configured(t, without(family(t, "llama", "tied"), head), `{"tie_word_embeddings": true}`)
	for source, pair := range map[string][2]*form.Model{
		"b:" + head: {untied("a"), untied("b")}, "a:" + head: {tied, untied("a")}, "tied:" + embedding: {untied("a"), tied},
	} {
		m, _ := stack(t, "", layers(pair[0], 0, 1), layers(pair[1], 1, 2))
		wantSources(t, m, map[string]string{head: source})
		wantSettings(t, m.Config, `{"tie_word_embeddings": false}`)
	}

	contents := without(untied("c"), head).Contents
	contents.Tensors = append(contents.Tensors, unread("c", "score.weight", tensor.Shape{2, 24}))
	classifier := configured(t, form.New(contents), `{"architectures": ["Classifier"], "id2label": {"0": "no", "1": "yes"}}`)
	m, _ := stack(t, "", layers(untied("a"), 0, 1), layers(classifier, 1, 2))
	wantSources(t, m, map[string]string{"score.weight": "c:score.weight"})
	wantSettings(t, m.Config, `{"architectures": ["Classifier"], "id2label": {"0": "no", "1": "yes"}}`)
}

func TestT5KeepsItsPositionBiasInTheFirstLayer(t *testing.T) {
	t5 := configured(t, family(t, "t5", "a"), `{"num_decoder_layers": null}`)
	bias := func(layer int) string {
		return fmt.Sprintf("encoder.block.%d.layer.0.SelfAttention.relative_attention_bias.weight", layer)
	}
	m, _ := stack(t, "encoder", layers(t5, 1, 2), layers(t5, 0, 2))
	wantSources(t, m, map[string]string{
		bias(0): "a:" + bias(0), bias(1): "",
		"encoder.block.0.layer.1.layer_norm.weight": "a:encoder.block.1.layer.1.layer_norm.weight",
	})
	wantSettings(t, m.Config, `{"num_layers": 3, "num_decoder_layers": 2}`)
	m, _ = stack(t, "decoder", layers(t5, 0, 1))
	wantSettings(t, m.Config, `{"num_layers": 2, "num_decoder_layers": 1}`)
}

func TestEachTowerHasItsOwnCount(t *testing.T) {
	llava := family(t, "llava", "a")
	for module, changed := range map[string]string{"": "text_config", "text_decoder": "text_config", "vision_tower": "vision_config"} {
		m, _ := stack(t, module, slices.Repeat([]stacking.Slice{layers(llava, 0, 1)}, 5)...)
		for _, key := range []string{"text_config", "vision_config"} {
			if count := m.Config[key].(map[string]any)["num_hidden_layers"]; (count == 5.0) != (key == changed) {
				t.Errorf("stacking %q leaves %v layers in %s", module, count, key)
			}
		}
	}
}

// scripts/fixtures/morph_loads.py checks in transformers that such settings make each layer compute as before.
func TestSettingsMoveWithTheirLayers(t *testing.T) {
	const sliding, full = `"sliding_attention"`, `"full_attention"`
	for before, after := range map[string]string{
		`{"layer_types": ["x", "y"], "eos_token_id": [1, 2]}`:    `{"layer_types": ["x", "x", "y", "y"], "eos_token_id": [1, 2]}`,
		`{"model_type": "gemma2"}`:                               fmt.Sprintf(`{"layer_types": [%s, %[1]s, %s, %[2]s]}`, sliding, full),
		`{"use_sliding_window": true, "max_window_layers": 1}`:   fmt.Sprintf(`{"layer_types": [%s, %[1]s, %s, %[2]s]}`, full, sliding),
		`{"use_sliding_window": false, "max_window_layers": 2}`:  `{"layer_types": null, "max_window_layers": 4}`,
		`{"no_rope_layer_interval": 2}`:                          `{"no_rope_layers": [1, 1, 0, 0]}`,
		`{"mlp_only_layers": [1]}`:                               `{"mlp_only_layers": [2, 3]}`,
		`{"model_type": "qwen3_moe", "decoder_sparse_step": 2}`:  `{"mlp_only_layers": [0, 1], "decoder_sparse_step": 1}`,
		`{"first_k_dense_replace": 1}`:                           `{"first_k_dense_replace": 2}`,
		`{"hybrid_override_pattern": "M*", "moe_layer_freq": 1}`: `{"hybrid_override_pattern": "MM**"}`,
	} {
		a := configured(t, family(t, "llama", "a"), before)
		original := string(formtest.JSON(t, a.Config))
		m, _ := stack(t, "", layers(a, 0, 1), layers(a, 0, 2), layers(a, 1, 2))
		wantSettings(t, m.Config, after)
		if string(formtest.JSON(t, a.Config)) != original {
			t.Errorf("stacking changed its operand's config, which had %s", before)
		}
	}
}

func TestALayerOfAnotherKindGetsAWarningWhenItMoves(t *testing.T) {
	a := without(family(t, "llama", "a"), "layers.0.input_layernorm")
	if _, notices := stack(t, "", layers(a, 0, 2), layers(a, 1, 2)); len(notices) > 0 {
		t.Errorf("notices: %v", notices)
	}
	_, notices := stack(t, "", layers(a, 0, 2), layers(a, 0, 1))
	testkit.WantError(t, slices.Concat(notices, []error{nil})[0], "layer 0 of a", "at layer 2")
}

func TestRefusals(t *testing.T) {
	a, b, t5 := family(t, "llama", "a"), family(t, "llama", "b"), family(t, "t5", "t5")
	reshaped := func(part string, shape ...int64) *form.Model {
		return edited(b, func(own *form.Tensor) {
			if strings.Contains(own.Name, part) {
				*own = unread("b", own.Name, shape)
			}
		})
	}
	after := func(other *form.Model) error { return refusal("", layers(a, 0, 1), layers(other, 1, 2)) }
	swapped := func(settings string) error {
		m := configured(t, a, settings)
		return refusal("", layers(m, 1, 2), layers(m, 0, 1))
	}
	for phrase, err := range map[string]error{
		"[1, 3] is no range of its 2 layers": refusal("", layers(a, 1, 3)),
		"[2, 1] is no range":                 refusal("", layers(a, 2, 1)),
		"[-1, 1] is no range":                refusal("", layers(a, -1, 1)),
		"ranges of layers are empty":         refusal("", layers(a, 1, 1)),
		`module to "encoder" or "decoder"`:   refusal("", layers(t5, 0, 1)),
		`"vision" names 0`:                   refusal("vision", layers(a, 0, 1)),
		"no numbered layers":                 refusal("", layers(without(a, "layers"), 0, 1)),
		"layer 0 is missing":                 refusal("", layers(without(a, "layers.0"), 0, 1)),
		"no list of layers like":             after(t5),
		"up_proj.weight\" is 7 × 24":         after(reshaped("up_proj", 7, 24)),
		"nothing in the place of":            after(without(b, "down_proj")),
		"for which a has no place":           refusal("", layers(without(a, "down_proj"), 0, 1), layers(b, 1, 2)),
		"attention heads":                    after(configured(t, b, `{"num_attention_heads": 2, "num_key_value_heads": 1, "head_dim": 16}`)),
		"put all the dense layers first":     swapped(`{"first_k_dense_replace": 1}`),
		"moe_layer_freq makes its layers":    swapped(`{"moe_layer_freq": 2}`),
		"keys and values of earlier":         swapped(`{"num_kv_shared_layers": 1}`),
	} {
		testkit.WantError(t, err, phrase)
	}
}
