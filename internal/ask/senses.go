package ask

import "slices"

// disambiguate settles, by their neighbours, the words that have two meanings.
func (r *reading) disambiguate() {
	for i, t := range r.terms {
		before, after := r.peek(i-1), r.peek(i+1)
		isCompared := after.is(comparator, between)
		become := func(other term) {
			other.occurrence = t.occurrence
			r.terms[i] = other
		}
		switch {
		case t.spelt("value", "values") && before.is(conjunction) && r.peek(i-2).condition.facet == roleFacet:
			become(role("v"))
		case t.spelt("norm", "norms") && !after.is(tensorsNoun, weightsNoun) &&
			(isCompared || after.after == "of" || before.is(superlative, leaning, aggregate, by)):
			become(term{kind: figureWord, figure: l2.noting("The norm is the L2 norm.")})
		case t.spelt("rank") && (after.is(by) || i == 0) && !isCompared && !after.is(number) && after.after == "":
			become(term{kind: sortWord})
		case t.spelt("size") && isCompared && r.peek(i+2).quantity.unit == parameters.unit:
			become(term{kind: figureWord, figure: parameters})
		case t.spelt("but") && after.is(class, name, groupNoun, ordinal):
			become(lexicon[exceptSign])
		case t.spelt("zero") && after.is(figureWord, property, aggregate) && after.after == "":
		case t.spelt("zero") && !before.is(comparator, between, through, conjunction, groupNoun, figureWord, aggregate):
			become(lexicon["all zero"])
		case t.is(locator) && t.spelt("where") && i > 0:
			become(term{kind: filler})
		case t.is(aggregate) && t.sign != pooledSign:
			become(r.aggregateOrFigure(i))
		}
	}
	r.terms = slices.DeleteFunc(r.terms, func(t term) bool { return t.is(filler) })
}

// aggregateOrFigure tells "mean kurtosis" and "the maximum value" from "a mean above 1".
func (r *reading) aggregateOrFigure(at int) term {
	word, next := r.peek(at), at+1
	for r.peek(next).is(class, name) || (r.peek(next).is(groupNoun, tensorsNoun, howMany) && r.peek(next).after == "") {
		next++
	}
	measured := r.peek(next)
	isOfValues := measured.is(valuesNoun, weightsNoun) && measured.after == ""
	switch {
	case (word.sign == "max" || word.sign == "min") && (measured.is(figureWord) || isOfValues) &&
		!r.peek(next+1).is(comparator, between) && !r.peek(at-1).is(superlative, by):
		return term{kind: superlative, descending: word.descending, sign: word.sign}
	case word.sign == "median", measured.is(figureWord) || (measured.is(property) && r.peek(next-1).is(howMany)):
		return word
	}
	return term{kind: figureWord, figure: declared(word.sign)}
}
