package ask

import "cmp"

// measure is a figure, and how to take it over several tensors if the question says so.
type measure struct {
	*figure
	aggregate string
}

type total struct {
	measure
	test string // "> 5"
}

// howMany tells "how many NaNs", a sum, from "how many NaN tensors", a count.
func (r *reading) howMany(word term) error {
	ahead := 0
	for r.peek(ahead).is(class, name) {
		ahead++
	}
	counted := r.peek(ahead)
	if counted.figure == peak {
		return unclear(word.typed+" "+counted.typed, "ask how many tensors have them, or how many values lie above a number")
	}
	noun := r.peek(ahead + 1)
	isAdjective := counted.is(property) && noun.is(tensorsNoun, groupNoun) && noun.after == "" && !counted.plural
	switch {
	case !counted.is(figureWord, property) || !counted.figure.additive || isAdjective:
		r.counts = true
	case r.aggregate == nil && !r.peek(-2).is(superlative, by):
		r.aggregate = &term{kind: howMany, sign: pooledSign, occurrence: word.occurrence}
	}
	return nil
}

// settleAggregate takes an aggregate that no figure followed for that of the figures before it: "bytes in total".
func (r *reading) settleAggregate() error {
	if r.aggregate == nil || (r.aggregate.sign == pooledSign && r.counts) {
		return nil
	}
	if len(r.measures) == 0 {
		return unclear(r.aggregate.typed, "name the figure to take it of")
	}
	for i := range r.measures {
		r.measures[i].aggregate = cmp.Or(r.measures[i].aggregate, r.aggregate.sign)
	}
	return nil
}

func (r *reading) figurePhrase() error {
	start := r.at
	word := r.take()
	next := r.peek(0)
	isAdjective := word.is(property) && next.is(tensorsNoun, class) && next.after == ""
	if next.is(valuesNoun) && next.after == "" && word.is(figureWord) {
		r.take() // "mean value"
		next = r.peek(0)
	}
	switch {
	case word.figure == shape && shapePattern.MatchString(next.typed):
	case word.spelt("negative", "positive") && next.is(figureWord) && next.after == "":
		sign := map[*figure]string{lowest: "<", highest: ">"}[word.figure]
		return r.addComparison(start, r.take().figure, bounds{sign: sign})
	case word.is(figureWord) && (next.is(comparator, between) || (next.is(number) && !r.peek(1).is(superlative))):
		return r.comparison(start, word.figure)
	case word.is(property) && next.is(comparator, between) && (word.figure.additive || word.figure == peak):
		return unclear(r.typedSince(start)+" "+next.typed, "put the number first, as in “more than 5 NaNs”")
	case r.order != nil && r.order.isOpen && !isAdjective && r.join == nil && (word.is(figureWord) || word.isMeasured()):
		r.order.measure, r.order.isOpen = r.measureOf(word.figure), false
		r.speaksOfValues = r.speaksOfValues || word.figure == magnitude
	case word.is(figureWord) || (r.aggregate != nil && !isAdjective && word.figure.additive):
		if r.negation != nil {
			return unclear(r.negation.typed+" "+word.typed, "compare the figure with a number instead")
		}
		r.measures, r.join = append(r.measures, r.measureOf(word.figure)), nil
		if next.is(valuesNoun) && next.after == "" {
			r.take() // "NaN values"
		}
	default:
		return r.propertyCondition(word, start)
	}
	return nil
}

// isMeasured says that a property's figure is how much of it there is.
func (t term) isMeasured() bool { return t.figure.additive || t.descending }

// measureOf gives a figure the aggregate that waits, which goes on waiting for the rest of a list of figures.
func (r *reading) measureOf(f *figure) measure {
	r.note(f.note)
	if r.aggregate == nil {
		return measure{figure: f}
	}
	made := measure{f, r.aggregate.sign}
	if !r.peek(0).is(conjunction) || !r.peek(1).is(figureWord, property) {
		r.aggregate = nil
	}
	return made
}

func (r *reading) propertyCondition(word term, start int) error {
	r.note(word.figure.note)
	if r.negation != nil && r.subject.is(groupNoun) {
		return r.absence(word)
	}
	word.condition.ranks = word.descending
	if word.spelt("negative", "positive") {
		word.condition.compared = signed
	}
	if r.join != nil && r.join.sign != "or" && r.negation == nil && word.condition.facet == contentFacet {
		if last := len(r.conditions) - 1; last >= 0 && r.conditions[last].facet == contentFacet {
			r.note("Either is enough.")
		}
	}
	return r.add(word.condition, start)
}

// absence reads "layers without NaNs or Infs", which is about all of a group's tensors at once.
func (r *reading) absence(word term) error {
	if !word.figure.additive {
		return unclear(r.negation.typed+" "+word.typed, "ask which tensors, or which "+r.group.noun+"s do")
	}
	r.totals, r.join = append(r.totals, total{measure{word.figure, pooledSign}, "== 0"}), nil
	if !r.peek(0).is(conjunction) || !r.peek(1).is(property) {
		r.negation = nil
	}
	return nil
}
