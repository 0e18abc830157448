package align

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/text"
)

const formatGGUF = "GGUF"

// noise is keys that say who saved a config, or that repeat another.
var noise = []string{"transformers_version", "label2id"}

// respelt gives one spelling to keys that transformers has renamed.
var respelt = map[string]string{"torch_dtype": "dtype", "rope_parameters": "rope_scaling"}

// ggufSpelling gives the keys of other families the names that a GGUF file's config has.
var ggufSpelling = map[string]string{
	"n_layer": "num_hidden_layers", "num_layers": "num_hidden_layers",
	"n_head": "num_attention_heads", "num_heads": "num_attention_heads",
	"n_embd": "hidden_size", "d_model": "hidden_size",
	"n_inner": "intermediate_size", "d_ff": "intermediate_size",
	"num_experts": "num_local_experts", "n_routed_experts": "num_local_experts",
	"n_positions": "max_position_embeddings",
}

// configDifferences is empty if a side has no config, since nothing is known to differ.
func configDifferences(a, b Side) []Difference {
	if len(a.Config) == 0 || len(b.Config) == 0 {
		return nil
	}
	if (a.Format == formatGGUF) != (b.Format == formatGGUF) {
		return differences(asInGGUF(a.Config), asInGGUF(b.Config), true)
	}
	found := differences(flatten(a.Config), flatten(b.Config), false)
	if hasAdapter(a) == hasAdapter(b) {
		return found
	}
	return slices.DeleteFunc(found, func(one Difference) bool {
		setting, isOfAdapter := strings.CutPrefix(one.Key, adapterKey+".")
		return isOfAdapter && !slices.Contains(mainAdapterSettings, setting)
	})
}

// adapterKey holds an adapter's own config.
const adapterKey = "adapter"

// mainAdapterSettings say enough of an adapter that only one side has.
var mainAdapterSettings = []string{"peft_type", "r", "lora_alpha", "target_modules"}

func hasAdapter(side Side) bool {
	_, found := side.Config[adapterKey].(map[string]any)
	return found
}

// metadataDifferences leaves out what only one of two formats states.
func metadataDifferences(a, b Side) []Difference {
	return differences(a.Metadata, b.Metadata, a.Format != b.Format)
}

func differences[T any](a, b map[string]T, sharedOnly bool) (found []Difference) {
	for key, valueA := range a {
		switch valueB, shared := b[key]; {
		case shared && !reflect.DeepEqual(valueA, valueB):
			found = append(found, Difference{Key: key, A: valueA, B: valueB})
		case !shared && !sharedOnly:
			found = append(found, Difference{Key: key, A: valueA})
		}
	}
	for key, valueB := range b {
		if _, shared := a[key]; !shared && !sharedOnly {
			found = append(found, Difference{Key: key, B: valueB})
		}
	}
	slices.SortFunc(found, func(a, b Difference) int { return text.CompareNaturally(a.Key, b.Key) })
	return found
}

// flatten joins nested keys with dots, and takes null for absent.
func flatten(config map[string]any) map[string]any {
	flat := map[string]any{}
	flattenInto(flat, "", config)
	return flat
}

func flattenInto(flat map[string]any, prefix string, config map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(config)) {
		value, path := config[key], prefix+key
		if modern, found := respelt[key]; found {
			path = prefix + modern
		}
		switch section, isSection := value.(map[string]any); {
		case value == nil || strings.HasPrefix(key, "_") || slices.Contains(noise, key):
		case key == "rope_type" && value == "default":
		case key == "rope_theta":
			// Version 5 of transformers moves it into the section on scaling.
			flat[strings.TrimSuffix(prefix, "rope_scaling.")+key] = value
		case isSection && key != "id2label":
			flattenInto(flat, path+".", section)
		default:
			flat[path] = value
		}
	}
}

// asInGGUF keeps the numbers of the text model, at the precision that GGUF has for them.
func asInGGUF(config map[string]any) map[string]any {
	if section, found := config["text_config"].(map[string]any); found {
		config = section
	}
	numbers := map[string]any{}
	flat := flatten(config)
	for _, key := range slices.Sorted(maps.Keys(flat)) {
		if number, isNumber := flat[key].(float64); isNumber {
			if spelling, found := ggufSpelling[key]; found {
				key = spelling
			}
			numbers[key] = asFloat32(number)
		}
	}
	return numbers
}

// asFloat32 is the shortest decimal that float32 cannot tell from the number. Whole numbers are counts, and stay.
func asFloat32(number float64) float64 {
	if number == math.Trunc(number) {
		return number
	}
	short, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', -1, 32), 64)
	return short
}
