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

// usualCount is how many rows a plural superlative asks for, if it gives no number.
const usualCount = 10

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
	}
	if r.speaksOfWeights && !r.isAboutValues() {
		r.note("“Weights” are all stored tensors, biases too.")
	}
	return allOf(conditions, condition.options), nil
}

func pipeline(stages ...string) string {
	return strings.Join(slices.DeleteFunc(stages, func(stage string) bool { return stage == "" }), " | ")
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
	default:
		order.figure = lowest
	}
	return nil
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
	test := allOf(tests, func(c condition) []string { return []string{c.ofValue} })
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
		r.note("Smallest is the most negative.")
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

func (r *reading) writeTotals() (string, error) {
	if r.order != nil {
		return "", unclear(r.order.word.typed, "ask for a ranking or for a total, one at a time")
	}
	filter, err := r.filter(r.conditions)
	if err != nil {
		return "", err
	}
	columns, err := r.aggregates()
	return pipeline(filter, "select "+strings.Join(columns, ", ")), err
}

// aggregates are the columns that the question asks of several tensors.
func (r *reading) aggregates() (columns []string, err error) {
	switch {
	case r.counts && r.subject.is(valuesNoun):
		r.measures = append(r.measures, measure{figure: valueCount})
	case r.counts && r.subject.is(weightsNoun) && !r.anyCondition(func(c condition) bool { return c.facet.isTest() }):
		columns, r.measures = []string{"count() as tensors"}, append(r.measures, measure{figure: parameters})
	case r.counts || len(r.measures) == 0:
		columns = []string{"count() as tensors"}
	}
	for _, m := range r.measures {
		column, _, err := r.aggregated(m, "mean")
		if err != nil {
			return nil, err
		}
		columns = appendNew(columns, column)
	}
	return columns, nil
}

// aggregated is a figure of several tensors: of their values together if that can be had, and else by the fallback.
func (r *reading) aggregated(m measure, fallback string) (column, alias string, err error) {
	switch {
	case m.figure == shape:
		return "", "", unclear("shape", "only single tensors have one")
	case m.pooled != "" && (m.aggregate == "" || m.aggregate == pooledSign):
		return m.pooled + " as " + m.name, m.name, nil
	case m.aggregate == pooledSign:
		return "", "", unclear(m.name, "it has no total; ask for its average or its maximum")
	}
	aggregate := cmp.Or(m.aggregate, fallback)
	r.note(fmt.Sprintf("The %s is over the tensors' own %s, each counting once.", aggregate, m.name))
	alias = aggregate + "_" + m.name
	return fmt.Sprintf("%s(%s) as %s", aggregate, m.tql, alias), alias, nil
}

func (r *reading) writeGroups() (string, error) {
	if r.subject.is(groupNoun) {
		if err := r.describeGroups(); err != nil {
			return "", err
		}
	}
	conditions := r.conditions
	if r.group.index != "" && !r.anyCondition(func(c condition) bool { return c.field == r.group.index && c.negation == nil }) {
		conditions = append(slices.Clone(conditions), being(formFacet, r.group.index+" >= 0").condition)
	}
	filter, err := r.filter(conditions)
	if err != nil {
		return "", err
	}
	order, ordered, err := r.orderGroups()
	if err != nil {
		return "", err
	}
	if len(r.measures) == 0 {
		r.addUsualMeasures()
	}
	columns, err := r.aggregates()
	var tests []string
	for _, one := range r.totals {
		column, alias, totalErr := r.aggregated(one.measure, "mean")
		columns, tests, err = appendNew(columns, column), append(tests, alias+" "+one.test), cmp.Or(err, totalErr)
	}
	having := ""
	if len(tests) > 0 {
		having = "where " + strings.Join(tests, " and ")
	}
	grouping := "group by " + r.model.keysOf(r.group) + " select " + strings.Join(appendNew(columns, ordered...), ", ")
	return pipeline(filter, grouping, having, order), err
}

// describeGroups says what it means that a group meets a condition.
func (r *reading) describeGroups() error {
	if r.counts {
		r.note("There is one row for each, so the number of rows is the answer.")
	}
	for _, c := range r.conditions {
		if len(c.figures) > 0 && c.negation != nil {
			return unclear(c.negation.typed+" "+c.typed, "ask which tensors, or which "+r.group.noun+"s do")
		}
		if len(c.figures) > 0 {
			r.note("It is listed if any of its tensors meets the condition, and only those are counted.")
		}
	}
	return nil
}

// addUsualMeasures fills the columns of a question that names none, with what its conditions speak of or with sizes.
func (r *reading) addUsualMeasures() {
	if r.counts || r.order != nil || len(r.totals) > 0 {
		return
	}
	for _, c := range r.conditions {
		for _, f := range c.figures {
			if f.additive {
				r.measures = append(r.measures, measure{figure: f})
			}
		}
	}
	if !r.anyCondition(func(c condition) bool { return len(c.figures) > 0 }) {
		r.counts, r.measures = !r.subject.is(valuesNoun), []measure{{figure: parameters}, {figure: storage}}
	}
}

// orderGroups returns the stage that orders the groups, if one does, and the column that the order speaks of.
func (r *reading) orderGroups() (stage string, columns []string, err error) {
	if r.order == nil {
		return "", nil, nil
	}
	if err := r.settleOrder(); err != nil {
		return "", nil, err
	}
	extreme := "min"
	if r.order.word.descending {
		extreme = "max"
	}
	// In "the highest kurtosis per layer" the superlative holds within each group, and not among them.
	isWithin := !r.subject.is(groupNoun) && r.order.word.is(superlative) && r.order.aggregate == ""
	if isWithin && (r.order.count > 0 || r.subject.is(tensorsNoun)) {
		return "", nil, unclear(r.order.word.typed, "TQL cannot rank within each "+r.group.noun+"; ask about one")
	}
	m := r.order.measure
	if isWithin && m.pooled != extreme+"("+m.tql+")" {
		m.aggregate = extreme
	}
	column, alias, err := r.aggregated(m, extreme)
	if isWithin {
		r.measures = append(r.measures, m)
		return "", nil, err
	}
	return r.orderBy(alias), []string{column}, err
}
