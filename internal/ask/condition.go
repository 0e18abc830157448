package ask

import (
	"slices"
	"strings"
)

// facet is the respect in which a condition chooses. Two of one facet, side by side in a list, mean either.
type facet uint8

const (
	// Parts of a model: "norms and biases" means both sets.
	blockFacet facet = iota + 1
	roleFacet
	kindFacet
	leafFacet
	sideFacet
	nameFacet
	// Traits: "square and F16" means tensors with both.
	dtypeFacet
	rankFacet
	formFacet
	// Places.
	layerFacet
	expertFacet
	// What the values are like. "NaNs and Infs" means either, and two tests mean what their conjunction says.
	contentFacet
	testFacet
)

func (f facet) isPart() bool { return f <= nameFacet }

func (f facet) isClass() bool { return f <= formFacet }

func (f facet) isTest() bool { return f >= contentFacet }

// isExclusive says that no tensor meets two different conditions of the facet.
func (f facet) isExclusive() bool {
	return slices.Contains([]facet{blockFacet, roleFacet, dtypeFacet, rankFacet, layerFacet, expertFacet}, f)
}

// condition holds where its field is one of the values, or any alternative does.
type condition struct {
	facet        facet
	field        string
	values       []string
	alternatives []string
	// ofValue is the same condition on a single value, if there is one. Some have no other form.
	ofValue string
	figures []*figure
	// compared is the figure of a comparison.
	compared *figure
	// ranks says that the tensors are best listed by the first figure.
	ranks bool
	note  string

	typed string
	// join is the conjunction before it, if any. afterNoun says that a noun has ended the phrase before.
	join      string
	afterNoun bool
	negation  *term
}

func (c condition) options() []string {
	switch len(c.values) {
	case 0:
		return c.alternatives
	case 1:
		return append([]string{c.field + " == " + c.values[0]}, c.alternatives...)
	}
	return append([]string{c.field + " in [" + strings.Join(c.values, ", ") + "]"}, c.alternatives...)
}

// conjunct writes the condition so that it can stand between two ands.
func (c condition) conjunct(options []string, isAlone bool) string {
	tql := strings.Join(options, " or ")
	switch {
	case c.negation != nil:
		return "not (" + tql + ")"
	case !isAlone && len(options) > 1:
		return "(" + tql + ")"
	}
	return tql
}

func allOf(conditions []condition, options func(condition) []string) string {
	parts := make([]string, len(conditions))
	for i, c := range conditions {
		parts[i] = c.conjunct(options(c), len(conditions) == 1)
	}
	return strings.Join(parts, " and ")
}

func (c condition) or(other condition) condition {
	if c.ofValue != "" && other.ofValue != "" {
		c.ofValue += " or " + other.ofValue
	} else {
		c.ofValue = ""
	}
	switch {
	case len(c.options()) == 0 || len(other.options()) == 0:
		c.values, c.alternatives = nil, nil
	case c.field == other.field:
		c.values, c.alternatives = appendNew(c.values, other.values...), appendNew(c.alternatives, other.alternatives...)
	default:
		c.alternatives = appendNew(c.alternatives, other.options()...)
	}
	c.figures, c.typed = appendNew(c.figures, other.figures...), c.typed+" "+other.join+" "+other.typed
	return c
}

func (c condition) and(other condition) condition {
	switch {
	case slices.Equal(other.alternatives, []string{projections}) && c.facet == roleFacet:
	case slices.Equal(c.alternatives, []string{projections}) && other.facet == roleFacet:
		c.facet, c.field, c.values, c.alternatives = other.facet, other.field, other.values, other.alternatives
	default:
		plain := c
		plain.negation = nil
		c.values, c.alternatives = nil, []string{allOf([]condition{plain, other}, condition.options)}
		c.facet = min(c.facet, other.facet)
	}
	c.typed += " " + other.typed
	return c
}

func appendNew[T comparable](list []T, added ...T) []T {
	list = slices.Clone(list)
	for _, one := range added {
		if !slices.Contains(list, one) {
			list = append(list, one)
		}
	}
	return list
}

// merging combines each condition with the one before it where they belong together.
func merging(
	list []condition, belong func(a, b condition) bool, combine func(a, b condition) condition,
) (merged []condition) {
	for _, next := range list {
		if last := len(merged) - 1; last >= 0 && next.negation == nil && belong(merged[last], next) {
			merged[last] = combine(merged[last], next)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// bind settles what each conjunction joins, the tightest first, and returns conditions that must all hold.
// It refuses where English leaves that open.
func bind(list []condition) ([]condition, error) {
	// "q and k", "NaN or Inf"
	list = merging(list, func(a, b condition) bool {
		return b.join != "" && a.facet == b.facet && a.facet != testFacet && (!b.afterNoun || !a.facet.isPart())
	}, condition.or)
	if err := checkOverlap(list, true); err != nil {
		return nil, err
	}
	// "attention biases"
	list = merging(list, func(a, b condition) bool {
		isNarrowlyNegated := a.negation != nil && a.negation.sign == narrowSign
		return b.join == "" && !b.afterNoun && a.facet.isClass() && b.facet.isClass() && !isNarrowlyNegated
	}, condition.and)
	// "attention biases and norms", "sparse or constant"
	list = merging(list, func(a, b condition) bool {
		areParts := a.facet.isPart() && b.facet.isPart() && b.join != ""
		areAlike := (a.facet.isTest() && b.facet.isTest()) || (a.facet.isClass() && b.facet.isClass()) || len(list) == 2
		return areParts || (b.join == "or" && areAlike && a.negation == nil && (a.join == "" || a.join == "or"))
	}, condition.or)
	for i, c := range list {
		switch {
		case i == 0:
		case c.join == "or":
			return nil, unclear(c.typed, "it is not clear what the “or” before it joins")
		case c.join == "and" && c.facet.isTest() && list[i-1].facet == testFacet && strings.Contains(list[i-1].typed, " or "):
			return nil, unclear(c.typed, "it is not clear whether “and” or “or” binds first")
		case list[i-1].isException() && !c.facet.isTest() && c.negation == nil:
			return nil, unclear(c.typed, "it is not clear whether it belongs to the exception; put the exception last")
		}
	}
	return list, checkOverlap(list, false)
}

func (c condition) isException() bool { return c.negation != nil && c.negation.sign == exceptSign }

// checkOverlap refuses two conditions that no tensor meets at once: they were meant as a list that was not seen.
func checkOverlap(list []condition, onlyNeighbours bool) error {
	for i, b := range list {
		for j, a := range list[:i] {
			mustBothHold := !onlyNeighbours || (j == i-1 && b.join == "")
			if mustBothHold && a.facet == b.facet && a.facet.isExclusive() && a.negation == nil && b.negation == nil {
				return unclear(b.typed, "no tensor is that and also "+quoted(a.typed)+"; ask for each on its own")
			}
		}
	}
	return nil
}
