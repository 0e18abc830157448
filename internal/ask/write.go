package ask

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/tql"
)

// write chooses what the rows are, says so first in the notes, and writes the query.
func (r *reading) write() (query string, err error) {
	if r.conditions, err = bind(r.conditions); err != nil {
		return "", err
	}
	if r.subject.is(noKind) && r.group == nil && r.order == nil && len(r.conditions)+len(r.measures) == 0 {
		return "", errors.New("the question does not say what to look for")
	}
	var rows string
	switch {
	case r.isAboutValues():
		rows = "single values"
		query, err = r.writeValues()
	case r.group != nil:
		rows = "each " + r.group.noun
		query, err = r.writeGroups()
	case r.isAboutTotals():
		rows = "tensors taken together"
		query, err = r.writeTotals()
	default:
		rows = "tensors"
		query, err = r.writeTensors()
	}
	r.notes = slices.Insert(r.notes, 0, "Read as a question about "+rows+".")
	return query, err
}

func (r *reading) anyCondition(test func(condition) bool) bool {
	return slices.ContainsFunc(r.conditions, test)
}

func isTest(c condition) bool { return len(c.figures) > 0 }

func testsValues(c condition) bool { return c.ofValue != "" }

func (r *reading) isAboutValues() bool {
	tests := r.anyCondition(testsValues)
	compares := r.anyCondition(func(c condition) bool { return testsValues(c) && c.compared != nil })
	ranks := r.order != nil && r.group == nil && !r.order.word.is(sortWord) &&
		(r.order.figure == signed || r.order.figure == magnitude || (r.order.figure == nil && !r.subject.is(noKind)))
	switch {
	case r.subject.is(tensorsNoun, groupNoun) || len(r.measures) > 0:
		return false
	case r.subject.is(valuesNoun):
		return tests || ranks || (!r.counts && r.group == nil && r.order == nil)
	}
	return compares || ranks || (r.locates && tests)
}

func (r *reading) isAboutTotals() bool {
	isWhole := r.subject.is(noKind) && r.order == nil
	return r.counts || slices.ContainsFunc(r.measures, func(m measure) bool {
		return m.aggregate != "" || (isWhole && (m.additive || (m.pooled != "" && len(r.conditions) == 0)))
	})
}

// filter is the conditions as those of tensors.
func (r *reading) filter(conditions []condition) (string, error) {
	for _, c := range conditions {
		if len(c.options()) == 0 {
			return "", unclear(c.typed, "only single values can be tested so; ask for the values, not for what holds them")
		}
		if c.compared == signed {
			r.note("One such value is enough for a tensor to count.")
		}
	}
	if r.speaksOfWeights && !r.isAboutValues() {
		r.note("“Weights” are all stored tensors, biases too.")
	}
	return allOf(conditions, condition.options), nil
}

func pipeline(stages ...string) string {
	return strings.Join(slices.DeleteFunc(stages, func(stage string) bool { return stage == "" }), " | ")
}

func (r *reading) writeValues() (string, error) {
	tests := slices.DeleteFunc(slices.Clone(r.conditions), func(c condition) bool { return !testsValues(c) })
	places := slices.DeleteFunc(slices.Clone(r.conditions), testsValues)
	if place := slices.IndexFunc(places, func(c condition) bool { return c.ranks }); place >= 0 && r.order == nil {
		return "", unclear(places[place].typed, "ask which tensors are so, or for the largest values")
	}
	filter, err := r.filter(places)
	source := "model"
	if filter != "" {
		source += ".where(" + filter + ")"
	}
	switch {
	case err != nil:
		return "", err
	case r.order != nil && (len(tests) > 0 || r.counts):
		return "", unclear(r.order.word.typed, "values can be ranked, or tested and counted, but not both at once")
	case r.order != nil:
		return r.writeExtremes(source)
	case len(tests) == 0:
		return "", unclear(r.subject.typed, "say which, as in “the largest values” or “values above 5”")
	}
	test := allOf(tests, func(c condition) []string { return strings.Split(c.ofValue, " or ") })
	search := source + ".where(" + test + ")"
	if test == nonFiniteValue {
		search = source + ".nonfinite()"
	}
	if !r.counts && r.group == nil {
		return search, nil
	}
	r.note("At most " + humanize.Comma(tql.MostValues) + " values are counted.")
	if r.group != nil {
		return search + " | group by " + r.model.keysOf(r.group) + " select count()", nil
	}
	return search + " | select count()", nil
}

func (r *reading) writeExtremes(source string) (string, error) {
	word, method := r.order.word, "lowest"
	switch {
	case r.order.figure == magnitude && !word.descending:
		return "", unclear(word.typed, "the values nearest to zero cannot be ranked; ask for those below some magnitude")
	case word.descending && (word.bySize || r.order.figure == magnitude):
		method = "largest"
		r.note("Largest is in magnitude.")
	case word.descending:
		method = "highest"
	case word.bySize:
		r.note(smallestNote)
	}
	if word.is(leaning) {
		r.order.word.kind, r.subject.plural = superlative, true
	}
	return fmt.Sprintf("%s.%s(%d)", source, method, r.rowCount()), nil
}

func (r *reading) writeTensors() (string, error) {
	filter, err := r.filter(r.conditions)
	if err != nil {
		return "", err
	}
	var order string
	var shown []*figure
	ranking := slices.IndexFunc(r.conditions, func(c condition) bool { return c.ranks && c.negation == nil })
	switch {
	case r.order != nil:
		if err := r.settleOrder(); err != nil {
			return "", err
		}
		if r.order.aggregate != "" {
			return "", unclear(r.order.word.typed, "a tensor has one "+r.order.name+"; ask which layer, or leave out the aggregate")
		}
		if r.order.word.is(superlative) && r.anyCondition(isTest) {
			r.note("The ranking is among the tensors that meet the conditions.")
		}
		order, shown = r.orderBy(r.order.tql), []*figure{r.order.figure}
	case ranking >= 0:
		order = "sort " + r.conditions[ranking].figures[0].tql + " desc"
	}
	if len(r.measures) == 0 {
		return cmp.Or(pipeline(filter, order), "model"), nil
	}
	columns := []string{"tensor.name"}
	for _, m := range r.measures {
		shown = append(shown, m.figure)
	}
	for _, one := range shown {
		columns = appendNew(columns, one.column())
	}
	return pipeline(filter, order, "select "+strings.Join(columns, ", ")), nil
}
