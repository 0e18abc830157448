package ask

import (
	"fmt"
	"slices"
	"strconv"
)

// groupPhrase reads a group's noun: as a place if numbers follow, and otherwise as what the question is about.
func (r *reading) groupPhrase() error {
	start := r.at
	before, noun := r.peek(-1), r.take()
	next, group := r.peek(0), noun.group
	isIndex := func(places int) bool {
		index, after := r.peek(places), r.peek(places+1)
		_, isWhole := index.quantity.whole()
		isAmount := after.after == "" && after.is(figureWord, property, valuesNoun) && noun.plural
		return group.index != "" && index.is(number) && isWhole && !isAmount
	}
	switch {
	case isIndex(0) && (next.from == noun.to || next.after == "from"),
		next.is(between) && isIndex(1) && !r.peek(4).is(figureWord):
		return r.indices(start, group)
	case next.is(comparator) && !next.bySize && !next.spelt("more", "less", "fewer") && isIndex(1):
		return r.indexBound(start, group, r.take().sign)
	case group == dtypes && (next.condition.facet == dtypeFacet || before.condition.facet == dtypeFacet || next.is(negation)):
		return nil // "with dtype F16"
	case group == experts && (r.inPlace || r.negation != nil || next.after == "" && next.isNounOrClass()):
		return r.add(being(kindFacet, `tensor.address like "*/expert*"`).condition, start)
	case group == layers && before.is(class) && (r.inPlace || !before.isInEveryLayer()):
		noun.kind = tensorsNoun // "the embedding layer"
		r.terms[start], r.at = noun, start
		return r.noun()
	case r.negation != nil:
	case group == layers && r.inPlace:
		return r.add(being(formFacet, "layer.index >= 0").condition, start)
	case r.group == nil && (r.subject.is(noKind) || group == dtypes):
		r.subject, r.group = noun, group
		r.endPhrase(noun)
		return nil
	}
	return unclear(noun.typed, "give its number, or ask “per "+group.noun+"”")
}

func (t term) isNounOrClass() bool { return t.is(tensorsNoun, weightsNoun, class, name) }

func (t term) isInEveryLayer() bool {
	return t.spelt("attention", "attn", "mlp", "ffn", "feed forward", "moe", "encoder", "decoder")
}

// isCount tells the number in "and 5 largest" from that in "and 5 top 10".
func (r *reading) isCount(places int) bool {
	return r.peek(places+1).is(superlative) && !r.peek(places+1).spelt("top", "bottom")
}

func facetOf(group *grouping) facet {
	if group == experts {
		return expertFacet
	}
	return layerFacet
}

// indices reads "3", "10 to 20", "1, 2 and 5 to 7", "between 1 and 3" or "10 and up".
func (r *reading) indices(start int, group *grouping) error {
	made := condition{facet: facetOf(group), field: group.index}
	for {
		opening := r.peek(0)
		if opening.is(between) {
			r.take()
		}
		if r.peek(1).is(through) && r.peek(2).group == group {
			r.terms = slices.Delete(r.terms, r.at+2, r.at+3) // "layer 1 to layer 3"
		}
		limits := bounds{sign: "=="}
		if err := r.numbers(start, opening, &limits); err != nil {
			return err
		}
		_, isLowWhole := limits.low.whole()
		if _, isHighWhole := limits.high.whole(); !isLowWhole || !isHighWhole {
			return unclear(r.typedSince(start), group.noun+"s have whole numbers, from 0")
		}
		if limits.sign == "==" {
			made.values = append(made.values, limits.low.String())
		} else {
			made.alternatives = append(made.alternatives, group.index+" "+limits.String())
		}
		if !r.peek(0).is(conjunction) {
			break
		}
		joins := 1
		if r.peek(1).is(conjunction) {
			joins++ // ", and"
		}
		if !r.peek(joins).is(number) || r.peek(joins).quantity.suffix != "" || r.isCount(joins) {
			break
		}
		r.at += joins
	}
	return r.add(made, start)
}

func (r *reading) indexBound(start int, group *grouping, sign string) error {
	index := r.take().quantity
	if _, isWhole := index.whole(); !isWhole || group.index == "" {
		return unclear(r.typedSince(start), "only layers and experts have numbers, which are whole")
	}
	return r.add(being(testFacet, group.index+" "+sign+" "+index.String()).condition, start)
}

// ordinalLayers reads "the first layer", "the last 3 layers" and "the first and last layers".
func (r *reading) ordinalLayers() error {
	start := r.at
	word := r.take()
	count := int64(1)
	if r.peek(0).is(number) {
		var err error
		if count, err = countOf(r.take()); err != nil {
			return err
		}
	}
	place, _ := word.quantity.whole()
	first := place - 1
	if word.descending {
		first = max(0, r.model.lastLayer-count+1)
	}
	switch {
	case r.peek(0).group == layers:
		r.take()
	case !r.peek(0).is(conjunction) || !r.peek(1).is(ordinal):
		return unclear(r.typedSince(start), "only layers can be counted off, as in “the first 3 layers”")
	}
	switch {
	case word.descending && r.model.lastLayer < 0:
		return unclear(r.typedSince(start), "this model has no one last layer, so give its number")
	case first < 0 || (count > 1 && place > 1):
		return unclear(r.typedSince(start), "give the layers' numbers")
	}
	made := condition{facet: layerFacet, field: layers.index, note: "Layers are numbered from 0."}
	if count == 1 {
		made.values = []string{strconv.FormatInt(first, 10)}
	} else {
		made.alternatives = []string{fmt.Sprintf("%s in %d..%d", layers.index, first, first+count-1)}
	}
	return r.add(made, start)
}
