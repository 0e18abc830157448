package tql

import (
	"maps"
	"math"
	"slices"
	"strings"

	"tensormorph/internal/metric"
	"tensormorph/internal/stats"
)

// function takes one value.
type function struct {
	takes, gives Type
	apply        func(Value) Value
	explanation  string
}

func numeric(apply func(float64) float64, explanation string) function {
	return function{Number, Number, func(v Value) Value { return computed(apply(v.number)) }, explanation}
}

func numberTest(holds func(float64) bool, explanation string) function {
	return function{Number, Boolean, func(v Value) Value { return TruthValue(holds(v.number)) }, explanation}
}

var functions = map[string]function{
	"abs":   {Number, Number, magnitude, "The magnitude."},
	"sqrt":  numeric(math.Sqrt, "The square root."),
	"log":   numeric(math.Log, "The natural logarithm."),
	"log2":  numeric(math.Log2, "The logarithm to base 2."),
	"log10": numeric(math.Log10, "The logarithm to base 10."),
	"floor": numeric(math.Floor, "Rounds down."),
	"ceil":  numeric(math.Ceil, "Rounds up."),
	"round": numeric(math.RoundToEven, "Rounds to the nearest whole number, and a half to the even one."),
	"isnan": numberTest(math.IsNaN, "Whether a value is NaN."),
	"isinf": numberTest(func(number float64) bool { return math.IsInf(number, 0) }, "Whether a value is infinite."),
	"len":   {Shape, Number, func(v Value) Value { return NumberValue(float64(len(v.shape))) }, "The length of a shape."},
}

func magnitude(v Value) Value {
	if v.number < 0 {
		return v.negated()
	}
	return v
}

// aggregate reduces the known, finite values of a group, of which there is at least one.
type aggregate struct {
	reduce      func([]Value) Value
	explanation string
}

var aggregates = map[string]aggregate{
	"count":  {nil, "The number of rows, or of those for which a condition holds."},
	"sum":    {sum, "The sum over a group."},
	"mean":   {mean, "The mean over a group."},
	"median": {median, "The median over a group."},
	"min":    {func(values []Value) Value { return slices.MinFunc(values, compare) }, "The least in a group, or of two."},
	"max":    {func(values []Value) Value { return slices.MaxFunc(values, compare) }, "The greatest in a group, or of two."},
}

var pairwise = map[string]func(a, b float64) float64{"min": math.Min, "max": math.Max}

func sum(values []Value) Value {
	total := 0.0
	for _, value := range values {
		total += value.number
	}
	return computed(total)
}

func mean(values []Value) Value {
	total := sum(values)
	total.number /= float64(len(values))
	return total
}

func median(values []Value) Value {
	numbers := make([]float64, len(values))
	for i, value := range values {
		numbers[i] = value.number
	}
	return computed(stats.Quantile(numbers, 0.5))
}

func isAggregate(s *syntax) bool {
	if s.form != callForm || s.parts[0].form != nameForm {
		return false
	}
	_, found := aggregates[s.parts[0].word]
	return found && len(s.parts) <= 2
}

func (c *compiler) call(s *syntax) *expression {
	callee, arguments := s.parts[0], s.parts[1:]
	_, isFunction := functions[callee.word]
	_, isReduction := aggregates[callee.word]
	switch {
	case callee.form == memberForm && callee.parts[0].isName(whatIfNamespace):
		return c.whatIfField(s)
	case callee.form == memberForm && callee.parts[0].isName(morphNamespace):
		return c.parentField(s)
	case callee.form == memberForm && affixTests[callee.word] != nil:
		return c.affix(s)
	case callee.form == memberForm && isFunction && len(arguments) == 0 && !isTensor(callee.parts[0]):
		return c.apply(callee.word, callee.parts[0])
	case callee.form != nameForm:
		return c.calledField(s)
	case isAggregate(s):
		return c.aggregate(s)
	case pairwise[callee.word] != nil && len(arguments) == 2:
		return combine(c.typed(arguments[0], Number), c.typed(arguments[1], Number), pairwise[callee.word])
	case isFunction && len(arguments) == 1:
		return c.apply(callee.word, arguments[0])
	case isFunction || isReduction:
		panic(mistake(s.span, "%s does not take %d arguments", callee.word, len(arguments)).cure("give it one"))
	case callee.word == "range":
		panic(mistake(callee.span, "range can only follow in").cure("write it as in layer.index in range(10, 20)"))
	}
	known := slices.Concat(slices.Sorted(maps.Keys(functions)), slices.Sorted(maps.Keys(aggregates)))
	err := mistake(callee.span, "there is no function %s", brief(callee.word))
	if method, isMethod := methods[callee.word]; isMethod {
		panic(err.cure("it is a method, as in %s", method.example))
	}
	if cure := habitCure(callee.word); cure != "" {
		panic(err.cure("%s", cure))
	}
	panic(err.suggesting(callee.word, known, "try abs, sqrt, log, count, sum, mean, min or max"))
}

// isTensor reports whether this is the row's tensor, or one that the query names.
func isTensor(s *syntax) bool { return s.isName(ownNamespace) || isSelection(s) }

func (c *compiler) apply(name string, argument *syntax) *expression {
	one := functions[name]
	operand := c.typed(argument, one.takes)
	e := mapped(one.gives, operand, one.apply)
	e.stored = operand.stored && name == "abs"
	return e
}

// calledField follows PyTorch's habit: tensor.numel() is tensor.numel, and tensor.norm() is tensor.l2.
func (c *compiler) calledField(s *syntax) *expression {
	callee, hasArguments := *s.parts[0], len(s.parts) > 1
	if callee.form == memberForm && callee.word == "norm" && isTensor(callee.parts[0]) {
		if callee.word = "l2"; hasArguments {
			panic(mistake(s.span, "norm takes no argument").cure("write .norm() for L2, or mean_abs * numel for L1"))
		}
	}
	e := c.compile(&callee)
	switch {
	case hasArguments && e.field != nil && e.field.Cost == metric.Index:
		panic(noAxes(s.parts[1].span))
	case hasArguments || callee.form != memberForm:
		panic(mistake(s.span, "%s is not a function", brief(callee.String())).cure("write it without the brackets"))
	}
	return e
}

var affixTests = map[string]func(text, affix string) bool{"startswith": strings.HasPrefix, "endswith": strings.HasSuffix}

// affix is startswith or endswith. As in Python, it takes a text or several in brackets.
func (c *compiler) affix(s *syntax) *expression {
	receiver, name, arguments := methodOf(s)
	if len(arguments) != 1 {
		panic(mistake(s.span, "%s takes one argument", name).cure(`write it as in name.%s("a") or name.%[1]s(("a", "b"))`, name))
	}
	if arguments[0].form == listForm {
		arguments = arguments[0].parts
	}
	text, has := c.typed(receiver, Text), affixTests[name]
	affixes := make([]string, len(arguments))
	for i, argument := range arguments {
		affixes[i] = c.known(argument, Text).text
	}
	return mapped(Boolean, text, func(v Value) Value {
		return TruthValue(slices.ContainsFunc(affixes, func(affix string) bool { return has(v.text, affix) }))
	})
}

func (c *compiler) aggregate(s *syntax) *expression {
	name := s.parts[0].word
	if c.scope.members == nil {
		panic(mistake(s.span, "%s takes a group of rows, and there is none here", name).
			cure("use it in select, or after group by"))
	}
	if name != "count" && len(s.parts) == 1 {
		panic(mistake(s.span, "%s of what?", name).cure("write it as in %s(tensor.bytes)", name))
	}
	operand := constant(TruthValue(true))
	c.within(c.scope.members, func() {
		if name != "count" {
			operand = c.typed(s.parts[1], Number)
		} else if len(s.parts) == 2 {
			operand = c.typed(s.parts[1], Boolean)
		}
	})
	e := &expression{
		typ: Number, unit: operand.unit, terms: operand.terms + 1,
		variable: true, indexed: operand.indexed, scansRows: operand.scansRows,
	}
	reduce, ofNone := aggregates[name].reduce, Value{}
	if name == "count" {
		reduce, ofNone, e.unit = sum, NumberValue(0), metric.Count
	}
	e.evaluate = func(f *frame) Value {
		values, complete := f.gather(operand)
		switch {
		case !complete:
			return pending
		case len(values) == 0:
			return ofNone
		}
		return reduce(values)
	}
	return e
}

// gather lists the known, finite values of an expression over the current group. It is incomplete if any is pending.
func (f *frame) gather(e *expression) (values []Value, complete bool) {
	group := f.row
	values, complete = f.gathered[:0], true
	for _, member := range group.members {
		value := f.evaluate(e, member)
		complete = complete && value.kind != pendingKind
		if value.isKnown() && computed(value.number).isKnown() {
			values = append(values, value)
		}
	}
	f.row, f.gathered = group, values
	return values, complete
}
