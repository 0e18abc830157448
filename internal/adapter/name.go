package adapter

import (
	"strconv"
	"strings"

	"tensormorph/internal/model"
)

// A name's words after this many are kept together as one, which bounds the depth of the tree.
const mostWords = 32

// word is a stretch of a stored name between dots or slashes.
type word struct {
	text string
	end  int // offset in the name
}

// wrappers are the words that a saving class or a training tool puts in front of a model's own names.
var wrappers = setOf("model module transformer base_model language_model state_dict " +
	"bert roberta distilbert electra vit deit gpt_neox")

// transparent words come from tools that wrap a module at any depth.
var transparent = setOf("_orig_mod _checkpoint_wrapped_module _fsdp_wrapped_module base_layer")

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for text := range strings.FieldsSeq(words) {
		set[text] = true
	}
	return set
}

// splitName appends the name's words to the given slice. There is always at least one.
func splitName(words []word, name string) []word {
	for start := 0; start < len(name); {
		end := start
		for end < len(name) && (len(words) == mostWords || name[end] != '.' && name[end] != '/') {
			end++
		}
		if text := name[start:end]; text != "" && !transparent[text] {
			words = append(words, word{text, end})
		}
		start = end + 1
	}
	if len(words) == 0 {
		return append(words, word{name, len(name)})
	}
	return words
}

// number reads a word such as "12". "012" is not a number, so that it keeps a place of its own.
func number(text string) (int64, bool) {
	const mostDigits = 9
	if text == "" || len(text) > mostDigits || text[0] < '0' || text[0] > '9' || (text[0] == '0' && text != "0") {
		return 0, false
	}
	value, err := strconv.ParseInt(text, 10, 64)
	return value, err == nil
}

// cutNumber splits a word such as "expert_7" or "conv2" into its stem and its number. "12" has the empty stem.
func cutNumber(text string) (stem string, value int64, ok bool) {
	stem = strings.TrimRightFunc(text, func(r rune) bool { return '0' <= r && r <= '9' })
	if value, ok = number(text[len(stem):]); !ok {
		return text, 0, false
	}
	return stem, value, true
}

// numbered is the level of one layer or one expert, whose kind is also its word.
func numbered(kind model.Kind, value int64, rank int) model.Level {
	digits := strconv.FormatInt(value, 10)
	return model.Level{
		Kind:    kind,
		Label:   string(kind) + " " + digits,
		Path:    string(kind) + "." + digits,
		Address: string(kind) + "/" + digits,
		Rank:    rank,
		Number:  value,
	}
}
