package stacking

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/morph/form"
)

// countKeys are the families' names for the number of layers.
var countKeys = []string{"num_hidden_layers", "n_layer", "n_layers", "num_layers", "num_transformer_layers", "num_blocks", "depth"}

// whole is 0 for anything but a positive whole number.
func whole(section map[string]any, key string) int {
	value, _ := section[key].(float64)
	if value < 1 || value > 1<<30 || value != float64(int(value)) {
		return 0
	}
	return int(value)
}

// sectionOf is the part of a config that describes the list's tower.
func (l *list) sectionOf(config map[string]any) map[string]any {
	for _, word := range l.words() {
		stem, _, _ := strings.Cut(strings.Replace(word, "visual", "vision", 1), "_")
		for _, key := range []string{word, word + "_config", stem + "_config"} {
			if section, found := config[key].(map[string]any); found {
				return section
			}
		}
	}
	return form.TextConfig(config)
}

// rewriteConfig makes a copy of the leading model's config describe the picked layers.
func rewriteConfig(config map[string]any, lead *list, picks []pick, notify func(error)) error {
	if config == nil {
		return nil
	}
	sections := []map[string]any{lead.sectionOf(config)}
	// Some multimodal configs say at their top all that they say of the language model.
	if isNested := form.TextConfig(config)["num_hidden_layers"] != nil && config["text_config"] != nil; isNested &&
		lead.module() == mainModule && whole(config, "num_hidden_layers") == lead.depth {
		sections = append(sections, config)
	}
	for _, section := range sections {
		if err := rewritePatterns(section, lead, picks); err != nil {
			return err
		}
		lead.rewriteCount(section, len(picks))
	}
	if section := sections[0]; isT5(section) && whole(section, "num_decoder_layers") > whole(section, "num_layers") {
		notify(fault.New("", "the decoder is deeper than the encoder, by whose depth transformers 5 sizes a T5's cache").
			WithCure("generate with use_cache=False, or make the encoder as deep"))
	}
	if warning := unexplainedMove(lead, picks); warning != nil {
		notify(warning)
	}
	return nil
}

func (l *list) rewriteCount(section map[string]any, count int) {
	keys := countKeys
	switch module := l.module(); {
	case strings.HasSuffix(module, "encoder"):
		keys = slices.Concat([]string{"encoder_layers", "num_encoder_layers"}, countKeys)
		if isT5(section) && section["num_decoder_layers"] == nil {
			section["num_decoder_layers"] = section["num_layers"] // which it would otherwise follow
		}
	case strings.HasSuffix(module, "decoder") && (isT5(section) || section["num_decoder_layers"] != nil):
		keys = []string{"num_decoder_layers"}
	case strings.HasSuffix(module, "decoder") && section["decoder_layers"] != nil:
		keys = []string{"decoder_layers"}
	}
	stated := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return whole(section, key) != l.depth })
	if len(stated) == 0 {
		// The config leaves the count to its class's default, or has it wrong.
		at := slices.IndexFunc(keys, func(key string) bool { return section[key] != nil })
		stated = []string{countKeys[0]}
		if at >= 0 || len(keys) == 1 {
			stated[0] = keys[max(at, 0)]
		}
	}
	for _, key := range stated {
		section[key] = float64(count)
	}
}

func isT5(section map[string]any) bool { return section["d_kv"] != nil && section["num_layers"] != nil }

// unexplainedMove warns of a layer that stands where the model's code builds another kind: layers differ in their
// tensors, and no setting that we know tells them apart.
func unexplainedMove(lead *list, picks []pick) error {
	if lead.sharesPositionBias() {
		return nil
	}
	traits := traitsOf(lead)
	kinds, kindByTraits, isExplained := make([]string, lead.depth), map[string]string{}, true
	for layer := range kinds {
		kinds[layer] = kindOf(lead.layers[layer])
		var own []any
		for _, key := range slices.Sorted(maps.Keys(traits)) {
			own = append(own, traits[key][layer])
		}
		if earlier, isKnown := kindByTraits[fmt.Sprint(own)]; isKnown && earlier != kinds[layer] {
			isExplained = false
		}
		kindByTraits[fmt.Sprint(own)] = kinds[layer]
	}
	for number, p := range picks {
		if !isExplained && kinds[min(p.layer, lead.depth-1)] != kinds[min(number, lead.depth-1)] {
			return fault.New("", "layer %d of %s has other tensors than the model has at layer %d, and no known setting says so",
				p.layer, p.from.label, number).WithCure("keep such layers in their places, or check that transformers loads the result")
		}
	}
	return nil
}
