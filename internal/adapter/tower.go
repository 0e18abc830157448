package adapter

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"tensormorph/internal/model"
)

// tower is the part of a checkpoint that one family reads: all of most models, or one half of a multimodal one.
type tower struct {
	*reader
	prefix string
	config config
	stacks map[string]*stack   // by side
	fixed  map[string]*pattern // the patterns outside layers, by their text after the prefix

	storesHead bool
}

// survey is what the names, shapes and config of a checkpoint say of it as a whole.
type survey struct {
	config   config
	guest    *reader // a plugin's family, or nil
	outer    string
	towers   map[string]*tower // by prefix; the main one has the outer prefix
	warnings []string
}

// surveyOf assigns the patterns to towers and rules, and measures the towers.
func surveyOf(patterns []*pattern, c config, partial bool, guest *reader) *survey {
	readers := recognise(patterns, c, guest)
	s := &survey{config: c, guest: guest, outer: outerPrefix(patterns, readers), towers: map[string]*tower{}}
	if partial {
		s.allowForAbsentees(readers)
	}
	for prefix, r := range readers {
		t := &tower{
			reader: r, prefix: prefix, config: c.forTower(prefix),
			stacks: map[string]*stack{}, fixed: map[string]*pattern{},
		}
		if t.config == nil && prefix == s.outer {
			t.config = c.text()
		}
		s.towers[prefix] = t
	}
	for _, p := range patterns {
		if inner := s.match(p); p.tower != nil {
			p.tower.adopt(p, inner)
		}
	}
	for _, t := range s.sortedTowers() {
		for _, side := range slices.Sorted(maps.Keys(t.stacks)) {
			s.warnings = append(s.warnings, t.stacks[side].measure(t.config, t.given, partial)...)
		}
	}
	s.warnings = slices.Compact(s.warnings)
	return s
}

// allowForAbsentees is for an adapter, which may touch no layer at all, or only those of a vision tower.
func (s *survey) allowForAbsentees(readers map[string]*reader) {
	claimed := slices.IndexFunc(families(), func(r *reader) bool { return r.claims(s.config.text()) })
	if len(readers) == 0 && claimed >= 0 {
		readers[""] = families()[claimed]
	}
	if at := visionAt(s.outer); at >= 0 {
		s.outer = s.outer[:at]
	}
}

func (s *survey) sortedTowers() []*tower {
	byPrefix := func(a, b *tower) int { return strings.Compare(a.prefix, b.prefix) }
	return slices.SortedFunc(maps.Values(s.towers), byPrefix)
}

// patternOf matches a name that no tensor need have.
func (s *survey) patternOf(name string) *pattern {
	p := patternsOf([]model.Entry{{Name: name}}, s.guest.ownLists())[0]
	s.match(p)
	return p
}

// match finds a pattern's tower and rule, and returns its text after the tower's prefix. A name outside the outer
// prefix, such as a head beside a wrapped model, goes to the main tower.
func (s *survey) match(p *pattern) (inner string) {
	outer := sharedStart(s.outer, p.text)
	p.outerWords, p.tower, inner = wordsIn(outer), s.towers[s.outer], p.text[len(outer):]
	if outer == s.outer {
		// A tower's prefix ends before the first layer or expert.
		unnumbered, _, _ := strings.Cut(p.text, numberMark)
		for prefix := parentOf(unnumbered); len(prefix) > len(outer); prefix = parentOf(prefix) {
			if t := s.towers[prefix]; t != nil {
				p.tower, p.towerWords, inner = t, wordsIn(prefix)-p.outerWords, p.text[len(prefix):]
				break
			}
		}
	}
	if p.tower != nil {
		p.rule = p.tower.ruleFor(inner)
	}
	if p.rule != nil {
		p.leaf = p.rule.leafOf(p.wordsOf(p.first.Name)[p.outerWords+p.towerWords:], p.first.Derived)
	}
	return inner
}

func (t *tower) adopt(p *pattern, inner string) {
	if p.layers == nil && t.fixed[inner] == nil {
		t.fixed[inner] = p
	}
	if p.rule == nil {
		return
	}
	t.storesHead = t.storesHead || (p.layers == nil && p.leaf == weightLeaf && p.rule.role == roles["head"])
	if t.stacks[p.rule.side] == nil {
		t.stacks[p.rule.side] = &stack{side: p.rule.side}
	}
	p.stack = t.stacks[p.rule.side]
	p.stack.patterns = append(p.stack.patterns, p)
}

// architecture describes the main tower. The layers of an encoder and a decoder add up; for the other counts,
// the decoder speaks first.
func (s *survey) architecture() model.Architecture {
	main := s.towers[s.outer]
	if main == nil {
		generic := model.Architecture{Type: cmp.Or(s.config.modelType(), "unknown"), Family: "generic", Plugin: s.plugin()}
		return withSizes(generic, s.config.text().sizes(""))
	}
	architecture := model.Architecture{
		Type: cmp.Or(s.config.modelType(), main.typeList[0]), Family: main.name, Plugin: s.plugin(),
	}
	if main.given == nil && main.config.modelType() != "" && !main.claims(main.config) {
		architecture.Family += "-like"
	}
	for _, side := range []string{"decoder", "encoder", ""} {
		if stack := main.stacks[side]; stack != nil {
			architecture = withSizes(architecture, stack.sizes)
			architecture.Layers += stack.countLayers()
		}
	}
	return architecture
}

// plugin names the one whose family reads any of the towers.
func (s *survey) plugin() string {
	for _, t := range s.towers {
		if t.given != nil {
			return t.given.Plugin
		}
	}
	return ""
}

// withSizes fills the counts that are still unknown, but for the layers.
func withSizes(a model.Architecture, s sizes) model.Architecture {
	a.Hidden, a.Vocabulary = cmp.Or(a.Hidden, s.hidden), cmp.Or(a.Vocabulary, s.vocabulary)
	a.Experts, a.ExpertsPerToken = cmp.Or(a.Experts, s.experts), cmp.Or(a.ExpertsPerToken, s.expertsPerToken)
	if a.Heads == 0 {
		a.Heads, a.KVHeads, a.HeadSize = s.heads.count, s.heads.kv, s.heads.size
	}
	return a
}
