package adapter

import (
	"maps"
	"slices"
	"strings"

	"tensormorph/internal/model"
)

// pattern is all the tensors whose names differ only in wrappers and in the numbers of layers and experts.
// A large model has few patterns, so the work of matching tables is done once for each.
type pattern struct {
	text    string // the keys of the words, joined by dots
	stem    string // the start of text that comes before the layer
	entries []*model.Entry
	first   model.Entry    // the one of least name
	layers  map[int64]bool // the numbers that occur; nil outside layers

	// What recognition finds:
	outerWords int    // how many words are a prefix that addresses leave out
	towerWords int    // how many of the next name the tower
	tower      *tower // nil if the fallback reads the whole name
	stack      *stack // nil if rule is
	rule       *rule
	leaf       string // see rule.leafOf
}

// patternsOf groups the entries. The patterns are sorted by their text.
func patternsOf(entries []model.Entry) []*pattern {
	byText := map[string]*pattern{}
	var words []word
	var text []byte
	for i := range entries {
		entry := &entries[i]
		words, text = splitName(words, entry.Name), text[:0]
		stemEnd, layer := 0, int64(model.Unnumbered)
		for _, w := range words {
			if w.kind == model.KindLayer {
				stemEnd, layer = len(text), w.number
			}
			text = append(append(text, w.key()...), '.')
		}
		text = text[:len(text)-1]
		p := byText[string(text)]
		if p == nil {
			p = &pattern{text: string(text), first: *entry}
			p.stem, byText[p.text] = p.text[:stemEnd], p
		}
		p.add(entry, layer)
	}
	return slices.SortedFunc(maps.Values(byText), func(a, b *pattern) int { return strings.Compare(a.text, b.text) })
}

func (p *pattern) add(entry *model.Entry, layer int64) {
	p.entries = append(p.entries, entry)
	if entry.Name < p.first.Name {
		p.first = *entry
	}
	if layer != model.Unnumbered {
		if p.layers == nil {
			p.layers = map[int64]bool{}
		}
		p.layers[layer] = true
	}
}

// looksLayered is true if the pattern lies in a layer, or in an item of some other list of modules.
func (p *pattern) looksLayered() bool {
	words := strings.Split(p.text, ".")
	isNumber := func(text string) bool { _, ok := number(text); return ok }
	return p.layers != nil || slices.ContainsFunc(words[:max(0, len(words)-2)], isNumber)
}

// withPrefix is the run of the sorted patterns that begin with the prefix.
func withPrefix(patterns []*pattern, prefix string) []*pattern {
	start, _ := slices.BinarySearchFunc(patterns, prefix, func(p *pattern, prefix string) int {
		return strings.Compare(p.text, prefix)
	})
	end := start
	for end < len(patterns) && strings.HasPrefix(patterns[end].text, prefix) {
		end++
	}
	return patterns[start:end]
}

// A prefix is whole words, each followed by its dot.

// parentOf drops the last word of a prefix, or the tensor's own word from a pattern.
func parentOf(prefix string) string {
	return prefix[:strings.LastIndexByte(strings.TrimSuffix(prefix, "."), '.')+1]
}

// sharedStart is the longest start of the prefix with which the text begins too.
func sharedStart(prefix, text string) string {
	for !strings.HasPrefix(text, prefix) {
		prefix = parentOf(prefix)
	}
	return prefix
}

func wordsIn(prefix string) int { return strings.Count(prefix, ".") }

// appendLevels adds the way from the root to the tensor of the given name, which fits the pattern.
func (p *pattern) appendLevels(levels []model.Level, name string, words []word) []model.Level {
	words = words[p.outerWords:]
	for _, w := range words[:p.towerWords] {
		level := wordLevel(w.text, hintFor(w.text, false))
		level.Name, level.Block = name[:w.end], ""
		levels = append(levels, level)
	}
	if p.rule == nil {
		return appendGuessed(levels, name, words[p.towerWords:])
	}
	return p.rule.appendLevels(levels, name, words[p.towerWords:])
}
