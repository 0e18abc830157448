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
	// lastLayer is that of the last entry.
	lastLayer int64
	lists     *lists // with which its names are split

	// What recognition finds:
	outerWords int    // how many words are a prefix that addresses leave out
	towerWords int    // how many of the next name the tower
	tower      *tower // nil if the fallback reads the whole name
	stack      *stack // nil if rule is
	rule       *rule
	leaf       string // see rule.leafOf
	keptWhole  bool   // its stacks of experts get no parts
}

// patternsOf groups the entries. The patterns are sorted by their text.
func patternsOf(entries []model.Entry, own *lists) []*pattern {
	patterns, _ := classify(entries, own)
	return patterns
}

// classify is patternsOf, and also gives the template of each entry.
func classify(entries []model.Entry, own *lists) (patterns []*pattern, templateOf []*template) {
	byText, known := map[string]*pattern{}, templates{alike: map[string][]*template{}}
	templateOf = make([]*template, len(entries))
	var words []word
	for i := range entries {
		entry := &entries[i]
		t, counters := known.find(entry.Name)
		if t == nil {
			words = own.splitName(words, entry.Name)
			t = newTemplate(patternFor(byText, words, entry, own), entry.Name, words)
			known.add(t)
			counters, _ = t.read(nil, entry.Name)
		}
		layer := int64(model.Unnumbered)
		if at := slices.Index(t.kinds, model.KindLayer); at >= 0 {
			layer = counters[at].value
		}
		t.pattern.add(entry, layer)
		templateOf[i] = t
	}
	byTheirText := func(a, b *pattern) int { return strings.Compare(a.text, b.text) }
	return slices.SortedFunc(maps.Values(byText), byTheirText), templateOf
}

// patternFor finds the pattern of an entry's words, or begins it.
func patternFor(byText map[string]*pattern, words []word, entry *model.Entry, own *lists) *pattern {
	var text []byte
	stemEnd := 0
	for _, w := range words {
		if w.kind == model.KindLayer {
			stemEnd = len(text)
		}
		text = append(append(text, w.key()...), '.')
	}
	text = text[:len(text)-1]
	p := byText[string(text)]
	if p == nil {
		p = &pattern{text: string(text), first: *entry, lastLayer: model.Unnumbered, lists: own}
		p.stem, byText[p.text] = p.text[:stemEnd], p
	}
	return p
}

func (p *pattern) add(entry *model.Entry, layer int64) {
	p.entries = append(p.entries, entry)
	if entry.Name < p.first.Name {
		p.first = *entry
	}
	if layer != p.lastLayer {
		if p.layers == nil {
			p.layers = map[int64]bool{}
		}
		p.layers[layer], p.lastLayer = true, layer
	}
}

// wordsOf splits a name that fits the pattern.
func (p *pattern) wordsOf(name string) []word { return p.lists.splitName(nil, name) }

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
