package ask

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// reading is what a question asks, gathered from left to right.
type reading struct {
	model Outline
	terms []term
	at    int

	// subject is the first noun, which says what the rows are. group is set if they are groups.
	subject    term
	group      *grouping
	conditions []condition
	// totals are conditions on groups.
	totals   []total
	measures []measure
	order    *ordering
	notes    []string

	counts, locates, speaksOfValues, speaksOfWeights bool

	// What has been said, and waits for the condition or the figure that it applies to.
	join      *term
	negation  *term
	aggregate *term
	afterNoun bool
	// inPlace says that a preposition has begun the present phrase.
	inPlace bool
}

// measure is a figure, and how to take it over several tensors if the question says so.
type measure struct {
	*figure
	aggregate string
}

type total struct {
	measure
	test string // "> 5"
}

type ordering struct {
	measure
	word term
	// count is 0 if the question gives none.
	count int64
	// isOpen says that the next figure is the one to order by.
	isOpen bool
}

func unclear(typed, why string) error { return fmt.Errorf("%s: %s", quoted(typed), why) }

// peek is the term that lies so many places after the next.
func (r *reading) peek(places int) term {
	if at := r.at + places; at >= 0 && at < len(r.terms) {
		return r.terms[at]
	}
	return term{}
}

func (r *reading) take() term {
	r.at++
	return r.peek(-1)
}

func (t term) is(kinds ...kind) bool { return slices.Contains(kinds, t.kind) }

func (t term) spelt(words ...string) bool { return slices.Contains(words, strings.ToLower(t.typed)) }

// typedSince is the words from an earlier place up to the next term.
func (r *reading) typedSince(start int) string {
	var words []string
	for _, t := range r.terms[start:min(r.at, len(r.terms))] {
		words = append(words, t.typed)
	}
	return strings.Join(words, " ")
}

func (r *reading) note(note string) {
	if note != "" {
		r.notes = appendNew(r.notes, note)
	}
}

func (r *reading) read() error {
	r.disambiguate()
	for r.at < len(r.terms) {
		next := r.peek(0)
		r.inPlace = next.after != "" || (r.inPlace && r.peek(-1).is(class, name))
		if err := r.phrase(next); err != nil {
			return err
		}
	}
	if r.negation != nil {
		return unclear(r.negation.typed, "nothing follows that it could apply to")
	}
	return r.settleAggregate()
}

// disambiguate settles, by their neighbours, the words that have two meanings.
func (r *reading) disambiguate() {
	for i, t := range r.terms {
		before, after := r.peek(i-1), r.peek(i+1)
		isCompared := after.is(comparator, between)
		become := func(other term) {
			other.typed, other.plural, other.after = t.typed, t.plural, t.after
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
	case word.sign != "mean" && (measured.is(figureWord) || isOfValues) && !r.peek(next+1).is(comparator, between) &&
		!r.peek(at-1).is(superlative, by):
		return term{kind: superlative, descending: word.descending, sign: word.sign}
	case measured.is(figureWord) || (measured.is(property) && r.peek(next-1).is(howMany)):
		return word
	}
	return term{kind: figureWord, figure: declared(word.sign)}
}

func (r *reading) phrase(next term) error {
	switch next.kind {
	case tensorsNoun, weightsNoun, valuesNoun:
		return r.noun()
	case groupNoun:
		return r.groupPhrase()
	case class, name, naming:
		return r.classPhrase()
	case figureWord, property:
		return r.figurePhrase()
	case comparator, between:
		return r.comparison(r.at, nil)
	case number:
		return r.numberPhrase()
	case ordinal:
		return r.ordinalLayers()
	case superlative, leaning, sortWord:
		return r.orderPhrase(0)
	case by, per:
		return r.byPhrase()
	}
	return r.modifier(r.take())
}

// modifier takes a word that changes what is around it.
func (r *reading) modifier(word term) error {
	switch {
	case word.is(conjunction):
		r.join = &word
	case word.is(negation) && r.negation == nil:
		r.negation = &word
	case word.is(locator):
		r.locates = true
	case word.is(quantifier) && (r.subject.is(noKind) || r.negation != nil && r.negation.sign == exceptSign):
	case word.is(direction) && r.order != nil && !r.order.word.is(superlative):
		r.order.word.descending = word.descending
	case word.is(aggregate) && word.figure != nil:
		r.measures = append(r.measures, measure{parameters, pooledSign}, measure{word.figure, pooledSign})
	case word.is(aggregate) && r.aggregate == nil:
		r.aggregate = &word
	case word.is(howMany):
		return r.howMany(word)
	default:
		return unclear(word.typed, "it does not fit here")
	}
	return nil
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
		r.aggregate = &term{kind: howMany, sign: pooledSign, typed: word.typed}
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

func (r *reading) noun() error {
	noun := r.take()
	if r.negation != nil && noun.is(weightsNoun, valuesNoun) && !r.peek(0).is(comparator, between, property) {
		return unclear(r.negation.typed+" "+noun.typed, "name the kind of tensor to leave out")
	}
	if r.subject.is(noKind) && (r.group == nil || !r.inPlace) {
		r.subject = noun
	}
	if noun.is(weightsNoun) {
		r.speaksOfWeights = true
	}
	if noun.is(valuesNoun) || (noun.is(weightsNoun) && r.subject.is(tensorsNoun, groupNoun) && r.peek(0).is(comparator, between)) {
		r.speaksOfValues = true
	}
	r.endPhrase(noun)
	return nil
}

// endPhrase marks that a noun has taken the words before it: "largest" in "largest tensors with NaNs".
func (r *reading) endPhrase(noun term) {
	r.afterNoun = true
	if r.order == nil || !r.order.isOpen {
		return
	}
	r.order.isOpen = false
	if noun.is(valuesNoun, weightsNoun) && r.order.figure == nil && (noun.is(valuesNoun) || r.subject.kind != weightsNoun) {
		r.order.figure = signed
	}
}

func (r *reading) add(c condition, start int) error {
	c.typed, c.negation, c.afterNoun = r.typedSince(start), r.negation, r.afterNoun
	if r.join != nil {
		c.join = r.join.sign
	}
	if c.join == "or" && len(r.totals) > 0 {
		return unclear(c.typed, "a total cannot be one side of an “or”")
	}
	r.note(c.note)
	r.conditions, r.join, r.negation, r.afterNoun = append(r.conditions, c), nil, nil, false
	return nil
}

func (r *reading) classPhrase() error {
	start, word := r.at, r.take()
	if word.is(class) {
		if word.condition.facet == rankFacet && r.subject.is(noKind) && word.after == "" {
			r.subject = term{kind: tensorsNoun, typed: word.typed, plural: word.plural || !word.spelt("matrix", "vector")}
			if r.order != nil {
				r.order.isOpen = false
			}
		}
		return r.add(r.model.widen(word.condition), start)
	}
	pattern := "*%s*"
	if word.is(naming) {
		if pattern, word = word.sign, r.take(); !word.is(name) {
			return unclear(r.typedSince(start), "give the name after it")
		}
	}
	glob, field := word.sign, "tensor.name"
	if !strings.Contains(glob, "*") {
		glob = fmt.Sprintf(pattern, glob)
	}
	if strings.HasPrefix(word.sign, "/") {
		field = "tensor.address"
	} else if r.model.isOnlyInPaths(glob) {
		field = "tensor.path"
	}
	return r.add(condition{facet: nameFacet, alternatives: []string{field + " like " + strconv.Quote(glob)}}, start)
}

func (r *reading) figurePhrase() error {
	start, word := r.at, r.take()
	next := r.peek(0)
	isAdjective := word.is(property) && (next.is(tensorsNoun, class) && next.after == "")
	if next.is(valuesNoun) && next.after == "" && word.is(figureWord) {
		r.take() // "mean value"
		next = r.peek(0)
	}
	switch {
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

func (r *reading) numberPhrase() error {
	if !r.peek(1).is(superlative) {
		return r.comparison(r.at, nil)
	}
	count, err := r.count()
	if err != nil {
		return err
	}
	return r.orderPhrase(count)
}

func (r *reading) count() (int64, error) {
	word := r.take()
	count, isWhole := word.quantity.whole()
	if !isWhole || count == 0 {
		return 0, unclear(word.typed, "a count is a whole number from 1")
	}
	return count, nil
}

func (r *reading) orderPhrase(count int64) (err error) {
	before, word := r.peek(-1), r.take()
	if r.negation != nil {
		return unclear(r.negation.typed+" "+word.typed, "an order cannot be negated")
	}
	if count == 0 && r.peek(0).is(number) && word.is(superlative) {
		if count, err = r.count(); err != nil {
			return err
		}
	}
	if word.spelt("top", "bottom") && r.peek(0).is(superlative) {
		word = r.take() // "top 5 sparsest"
	}
	if word.is(sortWord) && r.order != nil && r.order.figure == nil {
		return nil // "top 5 tensors sorted by"
	}
	if r.order != nil {
		return unclear(word.typed, "the question has an order already, in "+quoted(r.order.word.typed))
	}
	word.descending = word.descending || word.is(sortWord)
	r.order = &ordering{measure: measure{figure: word.figure}, word: word, count: count, isOpen: word.figure == nil}
	r.join = nil
	if word.figure != nil {
		r.note(word.figure.note)
	}
	// "whose kurtosis is highest"
	if last := len(r.measures) - 1; before.is(figureWord) && word.after == "" && last >= 0 && r.order.isOpen && !word.is(sortWord) {
		r.order.measure, r.order.isOpen, r.measures = r.measures[last], false, r.measures[:last]
	}
	return nil
}

func (r *reading) byPhrase() error {
	word, next := r.take(), r.peek(0)
	switch {
	case next.is(groupNoun):
		if r.group != nil && r.group != next.group {
			return unclear(word.typed+" "+next.typed, "the question is about "+r.group.noun+"s already")
		}
		r.group, r.join = r.take().group, nil
		if word.is(by) && r.order != nil && r.order.word.is(sortWord) && r.order.figure == nil {
			return unclear(word.typed+" "+next.typed, "sort by a figure, or ask “per "+r.group.noun+"”")
		}
	case word.is(per) && next.is(tensorsNoun, class):
		if r.subject.is(noKind) {
			r.subject = term{kind: tensorsNoun, typed: word.typed, plural: true}
		}
	case word.is(per) || !next.is(figureWord, property, howMany, aggregate):
		return unclear(strings.TrimSpace(word.typed+" "+next.typed), "follow it with a figure, or with layer, expert or dtype")
	case r.order == nil:
		word.kind, word.descending = sortWord, true
		r.order = &ordering{word: word, isOpen: true}
	case r.order.figure != nil && r.order.figure != signed:
		return unclear(word.typed+" "+next.typed, "the question is ordered by "+r.order.name+" already")
	default:
		r.order.isOpen, r.join = true, nil
	}
	return nil
}
