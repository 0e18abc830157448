package form

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// TextSections are the keys under which a multimodal model's config describes its language model.
var TextSections = []string{"text_config", "llm_config", "language_config"}

// TextConfig is the part of a config that describes the language model: all of it, unless the model is multimodal.
func TextConfig(config map[string]any) map[string]any {
	for _, key := range TextSections {
		if section, found := config[key].(map[string]any); found {
			return section
		}
	}
	return config
}

// CloneConfig copies a config with all its sections, so that their keys may be changed. Lists stay shared.
func CloneConfig(config map[string]any) map[string]any {
	clone := maps.Clone(config)
	for key, value := range clone {
		if section, isSection := value.(map[string]any); isSection {
			clone[key] = CloneConfig(section)
		}
	}
	return clone
}

// Sections lists a config and, at any depth, the configs of its towers.
func Sections(config map[string]any) []map[string]any {
	if config == nil {
		return nil
	}
	all := []map[string]any{config}
	for _, key := range slices.Sorted(maps.Keys(config)) {
		section, _ := config[key].(map[string]any)
		if strings.HasSuffix(key, "_config") || section["model_type"] != nil {
			all = append(all, Sections(section)...)
		}
	}
	return all
}

var quantisationKeys = []string{"quantization_config", "quantization", "compression_config"}

// withoutQuantisation gives a copy.
func withoutQuantisation(config map[string]any) map[string]any {
	config = CloneConfig(config)
	for _, section := range Sections(config) {
		for _, key := range quantisationKeys {
			delete(section, key)
		}
	}
	return config
}

// writtenConfig describes the tensors as they are written.
func (c Contents) writtenConfig() map[string]any {
	config := withoutQuantisation(c.Config)
	// These name the parent's folder and its file of weights.
	delete(config, "_name_or_path")
	delete(config, "transformers_weights")

	counts := map[tensor.DType]int64{}
	for _, t := range c.Tensors {
		counts[t.WrittenAs] += t.Tensor.Shape().Count()
	}
	dtype := torchNames[commonest(counts)]
	for _, section := range Sections(config) {
		for _, key := range dtypeKeys {
			if section[key] != nil {
				section[key] = dtype
			}
		}
	}
	if config["dtype"] == nil {
		config["torch_dtype"] = dtype // the spelling that every version reads
	}
	return config
}

// foldedScales warns of the quantisers that move a scale from each channel of a weight into the operation before it.
func foldedScales(name string, stored model.Inventory) []error {
	var settings []any
	for _, section := range Sections(stored.Config) {
		for _, key := range quantisationKeys {
			settings = append(settings, section[key])
		}
	}
	described, _ := json.Marshal(settings) // it was decoded from JSON
	evidence := strings.ToLower(string(described))
	const cure = "use the model as it was before quantisation"
	for _, entry := range stored.Entries {
		if strings.HasSuffix(entry.Name, ".pre_quant_scale") || strings.HasSuffix(entry.Name, ".act.scales") {
			return []error{fault.New(name, "its weights are scaled channel by channel to go with %q and its like, "+
				"which a plain model has no place for, so the result will not compute the same", entry.Name).WithCure(cure)}
		}
		for _, note := range entry.Notes {
			if note.Label == "Scheme" && strings.HasPrefix(note.Text, "AWQ") {
				evidence = "awq"
			}
		}
	}
	for _, method := range []string{"AWQ", "SmoothQuant", "SpinQuant", "QuaRot"} {
		if strings.Contains(evidence, strings.ToLower(method)) {
			return []error{fault.New(name, "%s has folded channel scales or rotations into its weights and norms, "+
				"so it computes what its original does with other values, and mixing it with other models mixes unlike numbers",
				method).WithCure(cure)}
		}
	}
	return nil
}
