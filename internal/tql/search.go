package tql

import (
	"math"
	"slices"
	"strings"

	"tensormorph/internal/analysis"
	"tensormorph/internal/stats"
)

// MostValues is the most rows of values that a slice or a search gives.
const MostValues = 100_000

var rankings = map[string]analysis.Ranking{
	"largest": analysis.Largest, "highest": analysis.Highest, "lowest": analysis.Lowest,
}

// search finds values: the count most extreme, those that pass a test, or with neither the non-finite.
type search struct {
	ranking analysis.Ranking
	count   int
	test    testMaker
	// condition is the test as an expression, which can rule a tensor out before its values are known.
	condition *expression
}

func isSearch(s *syntax) bool {
	receiver, name, arguments := methodOf(s)
	_, isRanking := rankings[name]
	finds := isRanking || name == "nonfinite" || (name == "where" && slices.ContainsFunc(arguments, namesValue))
	return finds && isSelection(receiver)
}

func (c *compiler) search(s *syntax) *search {
	_, name, arguments := methodOf(s)
	switch name {
	case "where":
		condition := soleArgument(s)
		return &search{condition: c.typed(condition, Boolean), test: c.valueTest(condition)}
	case "nonfinite":
		if len(arguments) > 0 {
			panic(mistake(s.span, "nonfinite takes no argument").cure("for a few of them, add | top 10"))
		}
		return &search{}
	}
	count := c.whole(soleArgument(s))
	if count < 1 || count > MostValues {
		panic(mistake(arguments[0].span, "%s cannot find %d values", name, count).cure("ask for 1 to %d", MostValues))
	}
	return &search{ranking: rankings[name], count: int(count)}
}

// valueTest is a condition on the values of one tensor. Its outcome changes only at the cuts.
type valueTest struct {
	passes func(float64) bool
	cuts   []float64
}

// testMaker gives the test for the frame's tensor, since a threshold may be one of its fields.
type testMaker func(*frame) valueTest

// mayHold tries the test at both ends of a summary's range, and on either side of each cut within it.
func (t valueTest) mayHold(summary *stats.Summary) bool {
	if (summary.NaN > 0 && t.passes(math.NaN())) || (summary.Inf > 0 && (t.passes(math.Inf(1)) || t.passes(math.Inf(-1)))) {
		return true
	}
	if summary.Finite == 0 {
		return false
	}
	passesInside := func(value float64) bool {
		return summary.Min <= value && value <= summary.Max && (value != 0 || summary.Zero > 0) && t.passes(value)
	}
	return passesInside(summary.Min) || passesInside(summary.Max) || slices.ContainsFunc(t.cuts, func(cut float64) bool {
		below, above := math.Nextafter(cut, math.Inf(-1)), math.Nextafter(cut, math.Inf(1))
		return passesInside(below) || passesInside(cut) || passesInside(above)
	})
}

// valueTest compiles a condition whose types have been checked.
func (c *compiler) valueTest(s *syntax) testMaker {
	if !namesValue(s) {
		condition := c.perTensor(s)
		return func(f *frame) valueTest {
			holds := condition.evaluate(f).isTrue()
			return valueTest{passes: func(float64) bool { return holds }}
		}
	}
	var parts []testMaker
	switch s.level() {
	case notLevel:
		inner := c.valueTest(s.parts[0])
		return func(f *frame) valueTest {
			test := inner(f)
			return valueTest{passes: func(value float64) bool { return !test.passes(value) }, cuts: test.cuts}
		}
	case orLevel, andLevel:
		for _, part := range s.parts {
			parts = append(parts, c.valueTest(part))
		}
	case comparisonLevel:
		for i, sign := range s.signs {
			parts = append(parts, c.valueComparison(s.parts[i], sign, s.parts[i+1]))
		}
	default:
		return classTest(s)
	}
	return joinTests(s.level() == orLevel, parts)
}

// perTensor compiles what must be the same for all the values of a tensor.
func (c *compiler) perTensor(s *syntax) *expression {
	if s.contains(func(part *syntax) bool { return part.isName(valueName) || part.isName(indexName) }) {
		panic(unsearchable(s))
	}
	return c.compile(s)
}

func unsearchable(s *syntax) *Error {
	return mistake(s.span, "a search cannot skip tiles by this").
		cure("compare value or abs(value) with a number or a tensor's field, and put the rest after | where")
}

func classTest(s *syntax) testMaker {
	for _, name := range []string{"isnan", "isinf"} {
		if written := s.String(); written == name+"(value)" || written == "value."+name+"()" {
			apply := functions[name].apply
			test := valueTest{passes: func(value float64) bool { return apply(NumberValue(value)).isTrue() }}
			return func(*frame) valueTest { return test }
		}
	}
	panic(unsearchable(s))
}

// joinTests is or if decisive is true, and otherwise and.
func joinTests(decisive bool, makers []testMaker) testMaker {
	if len(makers) == 1 {
		return makers[0]
	}
	return func(f *frame) valueTest {
		var joined valueTest
		tests := make([]valueTest, len(makers))
		for i, maker := range makers {
			tests[i] = maker(f)
			joined.cuts = append(joined.cuts, tests[i].cuts...)
		}
		joined.passes = func(value float64) bool {
			for _, test := range tests {
				if test.passes(value) == decisive {
					return decisive
				}
			}
			return !decisive
		}
		return joined
	}
}

func (c *compiler) valueComparison(left *syntax, sign string, right *syntax) testMaker {
	accepts, isOrdering := orderings[sign]
	switch {
	case !namesValue(left) && !namesValue(right):
		link := &syntax{form: infixForm, parts: []*syntax{left, right}, signs: []string{sign}}
		link.span = left.span.through(right.span)
		return c.valueTest(link)
	case isOrdering && namesValue(left):
		return c.threshold(left, accepts, right)
	case isOrdering:
		slices.Reverse(accepts[:])
		return c.threshold(right, accepts, left)
	case !strings.HasSuffix(sign, "in") || (right.level() != rangeLevel && right.form != listForm):
		panic(unsearchable(left))
	}
	// Outside a range is below one end or above the other, and outside a list is unlike each entry.
	isRange, inside := right.form != listForm, sign == "in"
	var parts []testMaker
	for i, bound := range right.parts {
		accepts = orderings["=="]
		if isRange {
			accepts = orderings[[]string{">=", "<="}[i]]
		}
		if !inside {
			accepts = [3]bool{!accepts[0], !accepts[1], !accepts[2]}
		}
		parts = append(parts, c.threshold(left, accepts, bound))
	}
	return joinTests(isRange != inside, parts)
}

func (c *compiler) threshold(subject *syntax, accepts [3]bool, limit *syntax) testMaker {
	written := subject.String()
	byMagnitude := written == "abs(value)" || written == "value.abs()"
	if !byMagnitude && written != valueName {
		panic(unsearchable(subject))
	}
	bound := asStored(c.perTensor(limit))
	return func(f *frame) valueTest {
		cut := math.NaN() // which nothing is less than, equal to or greater than
		if value := bound.evaluate(f); value.isKnown() {
			cut = value.number
		}
		return valueTest{cuts: []float64{cut, -cut}, passes: func(value float64) bool {
			if byMagnitude {
				value = math.Abs(value)
			}
			return (accepts[0] && value < cut) || (accepts[1] && value == cut) || (accepts[2] && value > cut)
		}}
	}
}
