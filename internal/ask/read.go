package ask

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// reading is what a question asks, gathered from left to right.
type reading struct {
	model Outline
	words []string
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
	rows      *term // the number in "3 layers with the highest"
	afterNoun bool
	// inPlace says that a preposition has begun the present phrase.
	inPlace bool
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
	read := r.terms[start:min(max(r.at, start+1), len(r.terms))]
	from, to := read[0].from, read[0].to
	for _, t := range read {
		from, to = min(from, t.from), max(to, t.to)
	}
	return strings.Join(r.words[from:to], " ")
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
	if r.rows != nil {
		return unclear(r.rows.typed, "say which, as in “the 5 with the highest kurtosis”")
	}
	if r.negation != nil {
		return unclear(r.negation.typed, "nothing follows that it could apply to")
	}
	return r.settleAggregate()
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
		return r.orderPhrase()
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
	areCompared := r.subject.is(tensorsNoun, groupNoun) && r.peek(0).is(comparator, between)
	if noun.is(valuesNoun) || (noun.is(weightsNoun) && areCompared) {
		r.speaksOfValues = true
	}
	r.endPhrase(noun)
	if r.order != nil && r.order.figure == valueCount && r.peek(0).is(comparator, between, property) {
		return unclear(r.order.word.typed+" "+noun.typed, uncountable)
	}
	return nil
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
	start := r.at
	word := r.take()
	if word.is(class) {
		// "biases" and "matrix" are nouns for tensors, unless another noun follows.
		isNoun := word.plural || word.spelt("matrix", "vector", "weight matrix")
		isModifier := r.peek(0).is(valuesNoun, weightsNoun, groupNoun, figureWord) && r.peek(0).from == word.to
		if isNoun && !isModifier && !r.inPlace && r.negation == nil && r.subject.is(noKind) {
			r.subject = term{kind: tensorsNoun, occurrence: word.occurrence}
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
