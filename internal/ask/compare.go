package ask

import (
	"slices"
	"strings"

	"tensormorph/internal/metric"
)

// bounds is a comparison without its figure.
type bounds struct {
	sign      string
	low, high quantity // high is that of a range
	bySize    bool
}

const (
	rangeSign   = "in"
	uncountable = "the values that pass a test cannot be counted for each tensor"
)

func (b bounds) String() string {
	if b.sign == rangeSign {
		return "in " + b.low.String() + ".." + b.high.String()
	}
	return b.sign + " " + b.low.String()
}

// comparison reads "above 5", "between 1 and 2 MB", "more than 50% zeros" and "10 or more NaNs". The figure is nil
// unless it came first.
func (r *reading) comparison(start int, compared *figure) error {
	opening := r.peek(0)
	if opening.is(comparator) && r.peek(1).is(groupNoun) && r.peek(2).is(number) {
		r.at += 2
		return r.indexBound(start, r.peek(-1).group, opening.sign)
	}
	if opening.is(between) && r.peek(1).is(groupNoun) {
		r.terms[r.at], r.terms[r.at+1] = r.peek(1), opening // "between layers 1 and 3"
		return r.groupPhrase()
	}
	limits := bounds{sign: "==", bySize: opening.bySize}
	if !opening.is(number) {
		limits.sign = r.take().sign
	}
	if compared == nil && r.peek(0).is(figureWord) {
		compared = r.take().figure // "a higher kurtosis than 5"
	}
	if err := r.numbers(start, opening, &limits); err != nil {
		return err
	}
	if following := r.figureAfter(limits); following != nil && (compared == nil || compared == size) {
		r.take()
		if compared = following; compared == valueCount && r.peek(0).is(comparator, between, property) {
			return unclear(r.typedSince(start), uncountable)
		}
		if r.peek(0).is(valuesNoun) && r.peek(0).after == "" {
			r.take() // "5 NaN values"
		}
	}
	if compared == nil {
		compared = r.impliedFigure(opening, limits)
	}
	if compared == nil {
		return unclear(r.typedSince(start), "say what the number is of, as in “kurtosis above 5” or “top 5 by size”")
	}
	return r.addComparison(start, compared, limits)
}

func (r *reading) numbers(start int, opening term, limits *bounds) error {
	if !r.peek(0).is(number) {
		return unclear(r.typedSince(start), "a number must follow")
	}
	limits.low = r.take().quantity
	next := r.peek(0)
	switch {
	case opening.is(between) || (opening.is(number) && next.is(through)):
		if r.at += 2; !r.peek(-1).is(number) || (!next.is(through) && next.sign != "and") {
			return unclear(r.typedSince(start), "a range needs two numbers")
		}
		limits.sign, limits.high = rangeSign, r.peek(-1).quantity
		if limits.low.suffix == "" {
			limits.low.suffix, limits.low.unit = limits.high.suffix, limits.high.unit
		}
		if limits.low.suffix == limits.high.suffix && limits.low.value > limits.high.value {
			limits.low, limits.high = limits.high, limits.low
		}
	case opening.is(number):
		if sign := r.openEnd(); sign != "" {
			limits.sign = sign
		}
	}
	return nil
}

// openEnd takes "or more", "and below" or "onwards" after a number, and returns its sign.
func (r *reading) openEnd() string {
	if r.peek(0).is(onward) {
		r.take()
		return ">="
	}
	word, after := r.peek(1), r.peek(2)
	sign := ""
	switch {
	case !r.peek(0).is(conjunction) || after.is(number) || (after.is(groupNoun) && r.peek(3).is(number)):
	case word.spelt("up") && (!after.is(class, weightsNoun, tensorsNoun) || after.after != ""):
		sign = ">="
	case word.is(comparator) && (word.sign == ">" || word.sign == "<"):
		sign = word.sign + "="
	}
	if sign != "" {
		r.at += 2
	}
	return sign
}

// figureAfter is the figure that the next term gives to a number, as in "10M parameters".
func (r *reading) figureAfter(limits bounds) *figure {
	next := r.peek(0)
	switch {
	case next.is(property) && limits.low.unit == metric.Share && (next.figure == zeroCount || next.figure == sparsity):
		return sparsity
	case next.after != "" && next.figure != magnitude && next.figure != size:
	case next.is(figureWord) && next.figure == shape:
		return rank
	case next.is(figureWord), next.is(property) && next.figure.additive:
		return next.figure
	case next.is(valuesNoun, weightsNoun) && r.subject.is(tensorsNoun, groupNoun):
		return valueCount
	}
	return nil
}

func (r *reading) impliedFigure(opening term, limits bounds) *figure {
	last := len(r.conditions) - 1
	isOfValues := r.speaksOfValues || (r.subject.is(weightsNoun) && limits.low.unit == "")
	switch {
	case limits.low.unit == metric.Bytes:
		return storage
	case opening.is(number):
		return nil
	case r.join != nil && last >= 0 && r.conditions[last].compared != nil:
		return r.conditions[last].compared // "kurtosis above 3 and below 5"
	case isOfValues:
		return signed
	case limits.bySize || limits.low.unit == metric.Count:
		return parameters.noting("Tensors are compared by their parameters.")
	}
	return nil
}

func (r *reading) addComparison(start int, compared *figure, limits bounds) error {
	if why := misfit(compared, limits); why != "" {
		return unclear(r.typedSince(start), why)
	}
	if r.subject.is(groupNoun) && (compared.additive || r.aggregate != nil) {
		if r.negation != nil || (r.join != nil && r.join.sign == "or") {
			return unclear(r.typedSince(start), "a total can only be joined to the rest by “and”")
		}
		r.totals, r.join = append(r.totals, total{r.measureOf(compared), limits.String()}), nil
		return nil
	}
	if r.aggregate != nil && r.peek(start-r.at-1).is(aggregate) {
		return unclear(r.aggregate.typed+" "+r.typedSince(start), "say of what, as in “layers whose mean kurtosis is above 5”")
	}
	r.note(compared.note)
	made := condition{facet: testFacet, compared: compared}
	if compared.ofValue != "" {
		made.ofValue, r.speaksOfValues = compared.ofValue+" "+limits.String(), true
	}
	if compared == signed {
		// A tensor has a value above some number if its highest is.
		compared = map[byte]*figure{'>': highest, '<': lowest}[limits.sign[0]]
	}
	if compared != nil {
		made.alternatives, made.figures = []string{compared.tql + " " + limits.String()}, []*figure{compared}
	}
	return r.add(made, start)
}

// misfit says why a figure cannot be compared with the numbers, if it cannot.
func misfit(compared *figure, limits bounds) string {
	allowed := []metric.Unit{"", compared.unit}
	if compared.unit != metric.Share {
		allowed = append(allowed, metric.Count)
	}
	for _, limit := range []quantity{limits.low, limits.high} {
		switch {
		case compared == shape:
			return "a shape is compared in TQL, as in tensor.shape[0] > 1000"
		case !slices.Contains(allowed, limit.unit):
			return strings.ReplaceAll(compared.name, "_", " ") + " is not measured in " + limit.suffix
		case compared.unit == metric.Share && limit.unit == "" && limit.value > 1:
			return "a share lies between 0 and 1, so write a percentage with %"
		}
	}
	return ""
}
