package stacking

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"tensormorph/internal/fault"
)

// A config tells layers apart in four ways: by a list with an item for each, a list of their numbers, a count of
// the first ones, or a period. Each is read as one trait of every layer, which moves with the layer.

var (
	// perLayerKey matches the lists that have an item for each layer, if they are as long as the model is deep.
	perLayerKey = regexp.MustCompile(`layer|block|heads|intermediate_size|window|pattern|multipliers|rope_theta|experts|topk`)
	numberKeys  = []string{
		"mlp_only_layers", "moe_layers", "cross_attention_layers", "full_attn_idxs", "attn_layer_indices", "attn_layer_idx",
		"fullatt_block_indexes", "hybrid_layer_ids", "full_attention_layers",
	}
	firstKeys = []string{"first_k_dense_replace", "num_dense_layers", windowKey}
	// periodKeys are the periods that no list can replace.
	periodKeys = []string{
		"moe_layer_freq", "attn_layer_period", "expert_layer_period", "encoder_sparse_step", "decoder_sparse_step",
		"global_attn_every_n_layers",
	}
)

const (
	typesKey  = "layer_types"
	windowKey = "max_window_layers"
	// lettersKey is a text with a letter for each layer.
	lettersKey = "hybrid_override_pattern"
)

// fullEvery is the period of full attention among sliding layers, in the families whose configs may not state it.
var fullEvery = map[any]int{"gemma2": 2, "gpt_oss": 2, "gemma3_text": 6, "cohere2": 4}

func each(depth int, item func(layer int) any) []any {
	items := make([]any, depth)
	for layer := range items {
		items[layer] = item(layer)
	}
	return items
}

func numbersWhere(depth int, holds func(layer int) bool) []any {
	numbers := []any{}
	for layer := range depth {
		if holds(layer) {
			numbers = append(numbers, float64(layer))
		}
	}
	return numbers
}

func isListed(numbers any, layer int) bool {
	list, _ := numbers.([]any)
	return slices.Contains(list, any(float64(layer)))
}

// spellOut replaces each rule that transformers also takes as a list with that list.
func spellOut(section map[string]any, depth int) {
	if section[typesKey] == nil {
		if types := impliedTypes(section, depth); types != nil {
			section[typesKey] = types
		}
	}
	if period := whole(section, "no_rope_layer_interval"); period > 0 && section["no_rope_layers"] == nil {
		section["no_rope_layers"] = each(depth, func(layer int) any { return float64(min((layer+1)%period, 1)) })
	}
	if period := whole(section, "interleave_moe_layer_step"); period > 0 && section["moe_layers"] == nil {
		section["moe_layers"] = numbersWhere(depth, func(layer int) bool { return (layer+1)%period == 0 })
	}
	modelType, _ := section["model_type"].(string)
	if period := whole(section, "decoder_sparse_step"); period > 1 && strings.HasPrefix(modelType, "qwen") {
		dense := section["mlp_only_layers"]
		section["mlp_only_layers"] = numbersWhere(depth, func(layer int) bool { return (layer+1)%period != 0 || isListed(dense, layer) })
		section["decoder_sparse_step"] = 1.0
	}
}

// impliedTypes is nil if all layers attend alike.
func impliedTypes(section map[string]any, depth int) []any {
	modelType, _ := section["model_type"].(string)
	usual := "sliding_attention"
	period := cmp.Or(whole(section, "sliding_window_pattern"), whole(section, "_sliding_window_pattern"), fullEvery[modelType])
	if interval := whole(section, "full_attention_interval"); interval > 0 {
		usual, period = "linear_attention", interval
	}
	isFull := func(layer int) bool { return (layer+1)%period == 0 }
	switch {
	case section["use_sliding_window"] == true && section[windowKey] != nil:
		isFull = func(layer int) bool { return layer < whole(section, windowKey) }
	case period == 0:
		return nil
	}
	return each(depth, func(layer int) any {
		if isFull(layer) {
			return "full_attention"
		}
		return usual
	})
}

// traitsOf gives, for each setting that tells layers apart, what it says of each.
func traitsOf(l *list) map[string][]any {
	section := map[string]any{}
	maps.Copy(section, l.sectionOf(l.model.Config))
	spellOut(section, l.depth)
	traits := map[string][]any{}
	for key, value := range section {
		items, isList := value.([]any)
		letters, _ := value.(string)
		_, isNumber := value.(float64)
		switch count := whole(section, key); {
		case isList && slices.Contains(numberKeys, key):
			traits[key] = each(l.depth, func(layer int) any { return isListed(items, layer) })
		case isList && len(items) == l.depth && perLayerKey.MatchString(key):
			traits[key] = items
		case key == lettersKey && len(letters) == l.depth:
			traits[key] = each(l.depth, func(layer int) any { return letters[layer : layer+1] })
		case isNumber && slices.Contains(firstKeys, key):
			traits[key] = each(l.depth, func(layer int) any { return layer < count })
		case count > 1 && slices.Contains(periodKeys, key) && section[typesKey] == nil:
			traits[key] = each(l.depth, func(layer int) any { return layer % count })
		}
	}
	return traits
}

// rewritePatterns makes the settings that tell layers apart describe the picked ones.
func rewritePatterns(section map[string]any, lead *list, picks []pick) error {
	spellOut(section, lead.depth)
	leading, traits := traitsOf(lead), map[*operand]map[string][]any{}
	for _, p := range picks {
		if traits[p.from] == nil {
			traits[p.from] = traitsOf(p.from.list)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(leading)) {
		picked := each(len(picks), func(number int) any {
			p := picks[number]
			if own := traits[p.from][key]; own != nil {
				return own[p.layer]
			}
			return leading[key][min(p.layer, lead.depth-1)]
		})
		if err := express(section, key, picked); err != nil {
			return err
		}
	}
	if layers, isList := section["attention_layers"].([]any); isList && section["attention_types"] != nil {
		section["attention_types"] = []any{[]any{layers, 1.0}} // GPT-Neo's patterns, each with its repeats
	}
	if whole(section, "num_kv_shared_layers") > 0 {
		return fault.New(lead.label, "its last layers use the keys and values of earlier ones, so they cannot be rearranged").
			WithCure("stack a model without num_kv_shared_layers")
	}
	return nil
}

// express writes one trait of the picked layers in the form that its setting has.
func express(section map[string]any, key string, picked []any) error {
	_, isList := section[key].([]any)
	switch {
	case slices.Contains(numberKeys, key):
		section[key] = numbersWhere(len(picked), func(layer int) bool { return picked[layer] == true })
	case isList:
		section[key] = picked
	case key == lettersKey:
		var letters strings.Builder
		for _, letter := range picked {
			own, _ := letter.(string)
			letters.WriteString(own)
		}
		section[key] = letters.String()
	case slices.Contains(firstKeys, key):
		count := slices.Index(append(picked, false), any(false))
		// With layer_types written, or no window in use, max_window_layers decides nothing.
		if late := slices.Index(picked[count:], any(true)); late >= 0 && key != windowKey {
			return fault.New("", "layer %d would be dense after a layer of experts, which %s cannot say", count+late, key).
				WithCure("put all the dense layers first")
		}
		section[key] = float64(count)
	default:
		period := whole(section, key)
		for number, phase := range picked {
			if period > 1 && phase != number%period {
				return fault.New("", "%s makes its layers repeat every %d, and layer %d would be out of step", key, period, number).
					WithCure("begin and end each range at a multiple of %d", period)
			}
		}
	}
	return nil
}
