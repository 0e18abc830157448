package ops_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/lora"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func extractedConfig(t *testing.T, adapter *form.Model) []byte {
	config, err := adapter.Files[lora.ConfigFile](t.Context())
	testkit.Check(t, err)
	return config
}

// mergeExtracted is BASE+ADAPTER, whose own tests hold it to PEFT.
func mergeExtracted(t *testing.T, base, adapter *form.Model) []model.Entry {
	merged, _, err := lora.Merge(
		model.Inventory{Entries: entriesOfEdit(base), Config: base.Config},
		lora.Adapter{Name: "adapter", Tensors: entriesOfEdit(adapter), Config: extractedConfig(t, adapter)})
	testkit.Check(t, err)
	return merged.Entries
}

func extractNode(rank, where string) string {
	return fmt.Sprintf(`{"op": "extract_lora", "base": "base", "of": ["tuned"], "params": {"rank": %s}, "where": %q}`, rank, where)
}

func wantAdapter(t *testing.T, adapter *form.Model, shapes map[string]string, options map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, one := range adapter.Tensors {
		got[strings.TrimPrefix(one.Name, "base_model.model.")] = one.Tensor.Shape().String()
	}
	if !maps.Equal(got, shapes) {
		t.Errorf("the tensors are %v, want %v", got, shapes)
	}
	var config map[string]any
	testkit.Check(t, json.Unmarshal(extractedConfig(t, adapter), &config))
	for key, want := range options {
		if fmt.Sprint(config[key]) != want {
			t.Errorf("%s is %v, want %s", key, config[key], want)
		}
	}
}

func TestAnAdapterForGPT2HasTheNamesAndAxesThatPEFTSeeks(t *testing.T) {
	ranks := `[{"filter": "c_proj", "value": 100}, {"value": 2}]`
	result, err := evaluateEdit(t, loadEditFixture(t).models(t, "gpt2"), extractNode(ranks, "model"))
	testkit.Check(t, err)
	wantAdapter(t, result.Shown, map[string]string{
		"transformer.wte.weight": "10 × 8", "transformer.wpe.weight": "4 × 8",
		"transformer.h.0.attn.c_attn.lora_A.weight": "2 × 8", "transformer.h.0.attn.c_attn.lora_B.weight": "24 × 2",
		"transformer.h.0.attn.c_proj.lora_A.weight": "8 × 8", "transformer.h.0.attn.c_proj.lora_B.weight": "8 × 8",
	}, map[string]string{
		"r": "8", "lora_alpha": "8", "rank_pattern": "map[transformer.h.0.attn.c_attn:2]",
		"fan_in_fan_out": "true", "modules_to_save": "[transformer.wpe]",
		"target_modules": "[c_attn c_proj]",
		"task_type":      "CAUSAL_LM", "base_model_name_or_path": "org/base",
	})
}

func TestAnAdapterHasWholeModulesAndNewHeads(t *testing.T) {
	models := loadEditFixture(t).models(t, "neox")
	tuned := models["tuned"].Contents
	head := tuned.ByName()["embed_out.weight"]
	head.Name = "score.weight"
	tuned.Tensors = append(slices.Clone(tuned.Tensors), head)
	models["tuned"] = form.New(tuned)
	where := `module.type == "qkv" or name == "score.weight" or layer.index == 1 or name like "*final_layer_norm.weight"`
	result, err := evaluateEdit(t, models, extractNode("2", where))
	testkit.Check(t, err)
	const qkv = "gpt_neox.layers.0.attention.query_key_value"
	const down = "gpt_neox.layers.1.mlp.dense_4h_to_h"
	wantAdapter(t, result.Shown, map[string]string{
		qkv + ".lora_A.weight": "2 × 8", qkv + ".lora_B.weight": "24 × 2", qkv + ".base_layer.bias": "24",
		down + ".lora_A.weight": "2 × 12", down + ".lora_B.weight": "8 × 2",
		"gpt_neox.final_layer_norm.weight": "8", "gpt_neox.final_layer_norm.bias": "8", "score.weight": "10 × 8",
	}, map[string]string{"bias": "all", "modules_to_save": "[gpt_neox.final_layer_norm score]", "target_modules": "[" + down + " query_key_value]"})
}

func TestWhatAnAdapterCannotHoldIsNotDroppedInSilence(t *testing.T) {
	models := loadEditFixture(t).models(t, "moe")
	models["tuned"] = models["other"]
	result, err := evaluateEdit(t, models, extractNode("2", "model"))
	testkit.Check(t, err)
	if notices := fmt.Sprint(result.Notices); !strings.Contains(notices, "leaves out 2 tensors") {
		t.Errorf("the notices are %s", notices)
	}
	factor := result.Shown.ByName()["base_model.model.model.layers.0.self_attn.o_proj.lora_A.weight"].Tensor
	testkit.Check(t, tensor.Prepare(t.Context(), factor))
	testkit.WantError(t, factor.Read32(t.Context(), tensor.Run(0, 1), make([]float32, 1)), "3 of its changes are NaN", "replace_nonfinite")
}
