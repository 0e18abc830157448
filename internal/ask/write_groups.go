package ask

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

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
	case r.counts && r.subject.is(weightsNoun) && !r.anyCondition(isTest):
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
	if !r.anyCondition(isTest) {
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
	extreme := r.order.extreme()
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
