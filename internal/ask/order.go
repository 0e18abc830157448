package ask

import (
	"fmt"
	"strings"
)

// usualCount is how many rows a plural superlative asks for, if it gives no number.
const usualCount = 10

// smallestNote warns that smallest is not the opposite of largest.
const smallestNote = "Smallest is the most negative, not the nearest to zero, though largest is in magnitude."

type ordering struct {
	measure
	word term
	// count is 0 if the question gives none.
	count int64
	// isOpen says that the next figure is the one to order by.
	isOpen bool
}

// extreme is the aggregate that finds what the order puts first.
func (o *ordering) extreme() string {
	if o.word.descending {
		return "max"
	}
	return "min"
}

func (r *reading) numberPhrase() error {
	next := r.peek(1)
	leadsSubject := r.subject.is(noKind) && next.is(tensorsNoun, weightsNoun, valuesNoun, groupNoun, class, name)
	if r.rows != nil || r.peek(0).quantity.suffix != "" || (!leadsSubject && !next.is(superlative)) {
		return r.comparison(r.at, nil)
	}
	r.rows = new(r.take())
	return nil
}

func countOf(word term) (int64, error) {
	count, isWhole := word.quantity.whole()
	if !isWhole || count == 0 {
		return 0, unclear(word.typed, "a count is a whole number from 1")
	}
	return count, nil
}

func (r *reading) orderPhrase() (err error) {
	before, word := r.peek(-1), r.take()
	if r.negation != nil {
		return unclear(r.negation.typed+" "+word.typed, "an order cannot be negated")
	}
	if r.rows == nil && r.peek(0).is(number) && word.is(superlative) {
		r.rows = new(r.take())
	}
	var count int64
	if r.rows != nil {
		if count, err = countOf(*r.rows); err != nil {
			return err
		}
	}
	isPlace := r.inPlace || (r.rows != nil && r.rows.after != "")
	if r.rows = nil; isPlace && word.is(superlative) && r.anyCondition(isTest) {
		return unclear(word.typed, "conditions are applied before the order, so ask for the ranking first")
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
	last := len(r.measures) - 1
	if before.is(figureWord) && word.after == "" && last >= 0 && r.order.isOpen && !word.is(sortWord) {
		r.order.measure, r.order.isOpen, r.measures = r.measures[last], false, r.measures[:last]
	}
	return nil
}

// endPhrase marks that a noun has taken the words before it: "largest" in "largest tensors with NaNs".
func (r *reading) endPhrase(noun term) {
	r.afterNoun = true
	if r.order == nil || !r.order.isOpen {
		return
	}
	r.order.isOpen = false
	isMember := noun.kind != r.subject.kind
	switch {
	case noun.is(valuesNoun, weightsNoun) && isMember && r.order.word.spelt("most", "fewest", "least"):
		r.order.figure = valueCount
	case noun.is(valuesNoun) || (noun.is(weightsNoun) && isMember):
		r.order.figure = signed
	case noun.is(tensorsNoun) && r.subject.is(groupNoun):
		r.order.aggregate = r.order.extreme() // "the layer with the largest tensor"
	}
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
			r.subject = term{kind: tensorsNoun, occurrence: occurrence{plural: true}}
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

// rowCount is 0 for all rows.
func (r *reading) rowCount() int64 {
	switch {
	case r.order.count > 0:
		return r.order.count
	case r.order.word.is(leaning):
		r.note("No threshold was given, so the rows are put in order.")
		return 0
	case r.order.word.is(sortWord):
		return 0
	case !r.subject.plural && (!r.subject.is(noKind) || r.order.word.sign != ""):
		return 1
	}
	r.note("No number was given, so there are ten.")
	return usualCount
}

func (r *reading) orderBy(key string) string {
	count := r.rowCount()
	switch {
	case count == 0 && r.order.word.descending:
		return "sort " + key + " desc"
	case count == 0:
		return "sort " + key
	case r.order.word.descending:
		return fmt.Sprintf("top %d by %s", count, key)
	}
	return fmt.Sprintf("top %d by %s asc", count, key)
}

// settleOrder gives the order a figure that tensors have.
func (r *reading) settleOrder() error {
	order := r.order
	if order.figure == nil && r.speaksOfValues && !r.subject.is(tensorsNoun, groupNoun) {
		order.figure = signed
	}
	switch {
	case order.figure == nil && !order.word.bySize:
		return unclear(order.word.typed, "say by which figure, as in “highest kurtosis”")
	case order.figure == nil:
		order.figure = parameters
		r.note("Size is in parameters.")
	case order.figure == shape:
		return unclear("shape", "shapes have no order; ask by parameters")
	case order.figure != signed:
	case order.word.descending && order.word.bySize:
		order.figure = absMax
		r.note("Largest is in magnitude.")
	case order.word.descending:
		order.figure = highest
	case order.word.bySize:
		order.figure = lowest
		r.note(smallestNote)
	default:
		order.figure = lowest
	}
	return nil
}
