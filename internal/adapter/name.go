package adapter

import (
	"strings"

	"tensormorph/internal/model"
)

// A name's words after this many are kept together as one, which bounds the depth of the tree.
const mostWords = 32

// numberMark stands for the number of a layer or an expert in a word's key.
const numberMark = "#"

// word is a stretch of a stored name. A list of layers or experts makes one word with its number: "layers.12".
type word struct {
	text   string     // without the number, if kind is set
	end    int        // offset in the name
	kind   model.Kind // KindLayer, KindExpert or empty
	number int64
}

// key is the word as tables spell it, the same for every layer and expert.
func (w word) key() string {
	if w.kind != "" {
		return w.text + numberMark
	}
	return model.Escape(w.text)
}

var (
	layerLists  = setOf("layers layer blocks block blk h resblocks encoder_layer")
	expertLists = setOf("experts expert")

	// wrappers are the words that a saving class or a training tool puts in front of a model's own names.
	wrappers = setOf("model module transformer base_model language_model text_model state_dict " +
		"bert roberta distilbert electra vit deit gpt_neox")

	// transparent words come from tools that wrap a module at any depth.
	transparent = setOf("_orig_mod _checkpoint_wrapped_module _fsdp_wrapped_module base_layer")

	visionTowers = setOf("vision vision_tower vision_model vision_encoder visual")
)

// lists are a plugin's own words for its lists of layers and experts, beside the usual ones. Nil has none.
type lists struct{ layers, experts map[string]bool }

// hasItem recognises "unit_7" for a list "unit".
func (own *lists) hasItem(text string) bool {
	if own == nil {
		return false
	}
	stem, _, isNumbered := cutNumber(text)
	stem = strings.TrimSuffix(stem, "_")
	return isNumbered && (own.layers[stem] || own.experts[stem])
}

const visionWord = "vision"

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for text := range strings.FieldsSeq(words) {
		set[text] = true
	}
	return set
}

// splitName returns the words of a name that say where its tensor belongs, at least one. It reuses the buffer.
func (own *lists) splitName(buffer []word, name string) []word {
	return dropWrappers(own.joinNumbers(cutWords(buffer[:0], name)))
}

// cutWords cuts at dots and slashes. Flat names are also cut around their numbers and before "weight" or "bias".
func cutWords(words []word, name string) []word {
	flat := !strings.ContainsAny(name, "./")
	start := 0
	cut := func(end int) {
		if end > start && !transparent[name[start:end]] {
			words = append(words, word{text: name[start:end], end: end})
		}
		start = end + 1
	}
	for at, token := 0, 0; at < len(name) && len(words) < mostWords; at++ {
		switch name[at] {
		case '.', '/':
			cut(at)
		case '_':
			if isCounter(name[token:at]) {
				cut(token - 1)
				cut(at)
			} else if rest := name[at+1:]; flat && isLeafWord(rest) && !buffers[name] {
				cut(at)
			}
		default:
			continue
		}
		token = at + 1
	}
	cut(len(name))
	if len(words) == 0 {
		return append(words, word{text: name, end: len(name)})
	}
	return words
}

func isLeafWord(text string) bool { return text == weightLeaf || text == biasLeaf }

// isCounter recognises "3" and "layer3".
func isCounter(text string) bool {
	stem, _, ok := cutNumber(text)
	return ok && (stem == "" || layerLists[stem] || expertLists[stem])
}

// joinNumbers marks the first layer of a name, and its experts. The last word is always the tensor's own.
func (own *lists) joinNumbers(words []word) []word {
	joined, inLayer := words[:0], false
	for len(words) > 1 {
		counted, used := own.readCounted(words)
		switch {
		case used > 0 && own != nil && own.layers[counted.text] && !inLayer:
			counted.kind, inLayer = model.KindLayer, true
		case used > 0 && (expertLists[counted.text] || (own != nil && own.experts[counted.text])):
			counted.kind = model.KindExpert
		case used > 0 && layerLists[counted.text] && !inLayer:
			counted.kind, inLayer = model.KindLayer, true
		default:
			counted, used = words[0], 1
		}
		joined, words = append(joined, counted), words[used:]
	}
	return append(joined, words[0])
}

// readCounted reads "layers.12", "layer_12" or "layer12" from the start of the words, and says how many it took.
// ResNet's "layer1.0" reads as item 0 of the list "layer1".
func (own *lists) readCounted(words []word) (counted word, used int) {
	if value, ok := number(words[1].text); ok && len(words) > 2 && !own.hasItem(words[0].text) {
		return word{text: words[0].text, end: words[1].end, number: value}, 2
	}
	if stem, value, ok := cutNumber(words[0].text); ok {
		return word{text: strings.TrimSuffix(stem, "_"), end: words[0].end, number: value}, 1
	}
	return word{}, 0
}

// dropWrappers removes the wrappers before a name's layer, and gives every vision tower the same word.
// A wrapper that directly holds the tensor stays, unless it begins the name.
func dropWrappers(words []word) []word {
	kept := words[:0]
	for len(words) > 1 && words[0].kind == "" {
		next := words[0]
		words = words[1:]
		if visionTowers[next.text] {
			next.text = visionWord
			if len(kept) > 0 && kept[len(kept)-1].text == visionWord {
				continue
			}
		}
		if !wrappers[next.text] || (len(words) == 1 && len(kept) > 0) {
			kept = append(kept, next)
		}
	}
	return append(kept, words...)
}

// number reads a word such as "12". "012" is not a number, so that it keeps a place of its own.
func number(text string) (int64, bool) {
	const mostDigits = 9
	if text == "" || len(text) > mostDigits || (text[0] == '0' && text != "0") {
		return 0, false
	}
	var value int64
	for i := range len(text) {
		if !isDigit(text[i]) {
			return 0, false
		}
		value = 10*value + int64(text[i]-'0')
	}
	return value, true
}

// cutNumber splits a word such as "expert_7" or "conv2" into its stem and its number. "12" has the empty stem.
func cutNumber(text string) (stem string, value int64, ok bool) {
	stem = strings.TrimRightFunc(text, func(r rune) bool { return '0' <= r && r <= '9' })
	if value, ok = number(text[len(stem):]); !ok {
		return text, 0, false
	}
	return stem, value, true
}
