package adapter

import (
	"slices"

	"tensormorph/internal/model"
)

// placer places entries by their templates. A placement is good until the next.
type placer struct {
	words      []word
	counters   []counter
	numbered   map[numberedKey]*model.Level
	values     model.Slab[model.Values]
	precedents map[*template]*precedent
}

func newPlacer() *placer {
	return &placer{numbered: map[numberedKey]*model.Level{}, precedents: map[*template]*precedent{}}
}

// precedent is how a name of some template was placed.
type precedent struct {
	// placed is the last entry that was placed in full, unless it had parts.
	placed *model.Entry
	levels []model.Level
	values model.Values
	// nameEnds says where the Name of each level ends.
	nameEnds []nameEnd
}

// nameEnd lies some bytes after the end of a name's nth number, or for 0 after its start.
type nameEnd struct{ nth, bytes int }

type numberedKey struct {
	isLayer bool
	value   int64
}

func (p *placer) place(t *template, entry *model.Entry) model.Placement {
	p.counters, _ = t.read(p.counters[:0], entry.Name)
	last := p.precedents[t]
	if last == nil {
		last = &precedent{}
		p.precedents[t] = last
	}
	if last.placed == nil || !placedAlike(last.placed, entry) {
		return p.placeInFull(t, entry, last)
	}
	for i, end := range last.nameEnds {
		level, start := &last.levels[i], 0
		if end.nth > 0 {
			count := p.counters[end.nth-1]
			if start = count.end; end.bytes == 0 && level.Kind == t.kinds[end.nth-1] && level.Number != count.value {
				p.renumber(level, count.value)
			}
		}
		level.Name = entry.Name[:start+end.bytes]
	}
	values := p.values.New()
	*values = last.values
	takeFacts(values, entry)
	return model.Placement{Levels: last.levels, Values: values, Derived: entry.Derived}
}

// placedAlike compares all that a placement's axes, layout and parts depend on.
func placedAlike(a, b *model.Entry) bool {
	return a.InOut == b.InOut && a.Derived == b.Derived && a.Buffer == b.Buffer &&
		a.Tensor.DType() == b.Tensor.DType() && slices.Equal(a.Tensor.Shape(), b.Tensor.Shape())
}

func (p *placer) renumber(level *model.Level, value int64) {
	key := numberedKey{level.Kind == model.KindLayer, value}
	words := p.numbered[key]
	if words == nil {
		words = new(numbered(level.Kind, value))
		p.numbered[key] = words
	}
	level.Label, level.Path, level.Address, level.Number = words.Label, words.Path, words.Address, value
}

func (p *placer) placeInFull(t *template, entry *model.Entry, last *precedent) model.Placement {
	p.words = t.pattern.lists.splitName(p.words, entry.Name)
	last.levels = t.pattern.appendLevels(last.levels[:0], entry.Name, p.words)
	placement := t.pattern.place(*entry, p.words[len(p.words)-1], last.levels)
	if last.placed = nil; len(placement.Parts) > 0 {
		return placement
	}
	last.placed, last.values, last.nameEnds = entry, *placement.Values, last.nameEnds[:0]
	for _, level := range last.levels {
		end := nameEnd{bytes: len(level.Name)}
		for i, count := range p.counters {
			if count.end <= len(level.Name) {
				end = nameEnd{i + 1, len(level.Name) - count.end}
			}
		}
		last.nameEnds = append(last.nameEnds, end)
	}
	return placement
}
