package tql

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

var arithmetic = map[string]func(a, b float64) float64{
	"+":  func(a, b float64) float64 { return a + b },
	"-":  func(a, b float64) float64 { return a - b },
	"*":  func(a, b float64) float64 { return a * b },
	"/":  func(a, b float64) float64 { return a / b },
	"//": func(a, b float64) float64 { return math.Round((a - remainder(a, b)) / b) },
	"%":  remainder,
	"**": math.Pow,
}

// remainder has the sign of the divisor, as Python's has.
func remainder(a, b float64) float64 {
	left := math.Mod(a, b)
	if left != 0 && (left < 0) != (b < 0) {
		left += b
	}
	return left
}

// orderings says which outcomes of a comparison each sign accepts: less, equal and greater.
var orderings = map[string][3]bool{
	"<": {true, false, false}, "<=": {true, true, false}, "==": {false, true, false},
	">": {false, false, true}, ">=": {false, true, true}, "!=": {true, false, true},
}

func (c *compiler) prefix(s *syntax) *expression {
	if s.word == "not" {
		return mapped(Boolean, c.typed(s.parts[0], Boolean), func(v Value) Value { return TruthValue(!v.isTrue()) })
	}
	operand := c.typed(s.parts[0], Number)
	if s.word == "+" {
		return operand
	}
	return mapped(Number, operand, Value.negated)
}

// mapped applies a function to a known operand. Of null, a boolean is false and anything else null.
func mapped(typ Type, operand *expression, apply func(Value) Value) *expression {
	return derive(typ, func(f *frame) Value {
		value := operand.evaluate(f)
		switch {
		case value.isKnown():
			return apply(value)
		case value.kind == nullKind && typ == Boolean:
			return TruthValue(false)
		}
		return value
	}, operand)
}

func (c *compiler) infix(s *syntax) *expression {
	switch s.level() {
	case orLevel, andLevel:
		operands := make([]*expression, len(s.parts))
		for i, part := range s.parts {
			operands[i] = c.typed(part, Boolean)
		}
		return connect(s.level() == orLevel, operands)
	case comparisonLevel:
		return c.comparisons(s)
	case rangeLevel:
		panic(mistake(s.span, "a range can only follow in").cure("write it as in layer.index in 10..20; a slice is 0:10"))
	}
	result := c.typed(s.parts[0], Number)
	for i, sign := range s.signs {
		if sign == "@" {
			panic(mistake(s.span, "@ multiplies tensors, and these are numbers").cure("write *"))
		}
		left, right := result, c.typed(s.parts[i+1], Number)
		result = combine(left, right, arithmetic[sign])
		if s.level() == sumLevel && left.unit == right.unit {
			result.unit = left.unit
		}
	}
	return result
}

// connect is or if decisive is true, and otherwise and. One decisive operand settles it, whatever others are pending:
// that is how a condition on headers spares a tensor from being indexed, wherever it stands.
func connect(decisive bool, operands []*expression) *expression {
	if len(operands) == 1 {
		return operands[0]
	}
	var ordered []*expression
	for _, indexed := range []bool{false, true} {
		for _, operand := range operands {
			if operand.indexed == indexed {
				ordered = append(ordered, operand)
			}
		}
	}
	return derive(Boolean, func(f *frame) Value {
		outcome := TruthValue(!decisive)
		for _, operand := range ordered {
			if value := operand.evaluate(f); value.kind == pendingKind {
				outcome = pending
			} else if value.isTrue() == decisive {
				return TruthValue(decisive)
			}
		}
		return outcome
	}, operands...)
}

func combine(left, right *expression, operate func(a, b float64) float64) *expression {
	return derive(Number, func(f *frame) Value {
		a, b := left.evaluate(f), right.evaluate(f)
		switch {
		case a.kind == nullKind || b.kind == nullKind:
			return Value{}
		case a.kind == pendingKind || b.kind == pendingKind:
			return pending
		}
		return computed(operate(a.number, b.number))
	}, left, right)
}

// relate is false where either side is null or NaN.
func relate(left, right *expression, holds func(a, b Value) bool) *expression {
	if left.stored {
		right = asStored(right)
	} else if right.stored {
		left = asStored(left)
	}
	return derive(Boolean, func(f *frame) Value {
		a, b := left.evaluate(f), right.evaluate(f)
		switch {
		case a.kind == nullKind || b.kind == nullKind || a.isNaN() || b.isNaN():
			return TruthValue(false)
		case a.kind == pendingKind || b.kind == pendingKind:
			return pending
		}
		return TruthValue(holds(a, b))
	}, left, right)
}

// asStored rounds a constant to float32 for a tensor whose floats fit that, so that value == 0.1 finds what is shown as
// 0.1. A constant outside float32's range stays as it is, and so never becomes 0 or infinite.
func asStored(e *expression) *expression {
	if e.variable || e.typ != Number {
		return e
	}
	exact := e.evaluate(nil)
	if size := math.Abs(exact.number); size < math.SmallestNonzeroFloat32 || size > math.MaxFloat32 {
		return e
	}
	rounded := NumberValue(float64(float32(exact.number)))
	return &expression{typ: Number, terms: 1, variable: true, perRow: true, evaluate: func(f *frame) Value {
		if dtype := f.row.node.Tensor.DType(); dtype.FitsFloat32() && !dtype.IsInteger() {
			return rounded
		}
		return exact
	}}
}

// comparisons reads a < b < c as Python does.
func (c *compiler) comparisons(s *syntax) *expression {
	links := make([]*expression, len(s.signs))
	for i, sign := range s.signs {
		links[i] = c.comparison(s.parts[i], sign, s.parts[i+1])
	}
	return connect(false, links)
}

func (c *compiler) comparison(leftSyntax *syntax, sign string, rightSyntax *syntax) *expression {
	isSpelling := leftSyntax.value.kind == textKind || isTorchType(leftSyntax)
	if isSpelling && (sign == "==" || sign == "!=") && rightSyntax.form != literalForm {
		leftSyntax, rightSyntax = rightSyntax, leftSyntax // the field leads, since it says how the other is read
	}
	left := c.compile(leftSyntax)
	wanted := !strings.Contains(sign, "not")
	switch sign {
	case "is", "is not":
		if rightSyntax.form != literalForm || rightSyntax.value.kind != nullKind {
			panic(mistake(rightSyntax.span, "only null can follow %s", sign).cure("compare with == or !="))
		}
		return isNull(left, wanted)
	case "like", "not like":
		requireType(leftSyntax, left.typ, Text)
		matches := glob(c.known(rightSyntax, Text).text, rightSyntax.span)
		return mapped(Boolean, left, func(v Value) Value { return TruthValue(matches(v.text) == wanted) })
	case "in", "not in":
		return c.membership(leftSyntax, left, rightSyntax, wanted)
	}
	if (sign != "==" && sign != "!=") || left.typ == nullType {
		requireType(leftSyntax, left.typ, Number)
		return ordered(left, sign, c.typed(rightSyntax, Number))
	}
	right, same := c.comparable(left, rightSyntax), sign == "=="
	if same {
		c.noteLookup(left, right)
		c.noteLookup(right, left)
	}
	return relate(left, right, func(a, b Value) bool { return equal(a, b) == same })
}

func ordered(left *expression, sign string, right *expression) *expression {
	accepts := orderings[sign]
	return relate(left, right, func(a, b Value) bool { return accepts[compare(a, b)+1] })
}

func isNull(operand *expression, wanted bool) *expression {
	return derive(Boolean, func(f *frame) Value {
		value := operand.evaluate(f)
		if value.kind == pendingKind {
			return pending
		}
		return TruthValue((value.kind == nullKind) == wanted)
	}, operand)
}

// comparable compiles the other side of a comparison.
func (c *compiler) comparable(with *expression, s *syntax) *expression {
	isBareWord := s.form == nameForm && c.scope.aliases[s.word] == nil && findField(ownNamespace+"."+s.word) == nil
	if with.typ == Text && isBareWord {
		panic(mistake(s.span, "there is no field %s", brief(s.word)).cure("put a text in quotes: %q", brief(s.word)))
	}
	e := c.typed(respelt(with.field, s), with.typ)
	checkSpelling(with, s)
	return e
}

// respelt puts the field's own spelling in place of one that people know from elsewhere.
func respelt(field *Field, s *syntax) *syntax {
	written := s.value.text
	if isTorchType(s) {
		written = s.word
	}
	if field == nil || field.respell == nil || written == "" {
		return s
	}
	return &syntax{form: literalForm, span: s.span, value: TextValue(field.respell(written))}
}

// checkSpelling refuses a text that the field can never be, which would otherwise match nothing in silence.
func checkSpelling(of *expression, literal *syntax) {
	field, written := of.field, literal.value.text
	if field == nil || literal.value.kind != textKind {
		return
	}
	err := mistake(literal.span, "%s is never %q", field.Name, brief(written))
	if len(field.Choices) > 0 && !slices.Contains(field.Choices, written) {
		if found := nearest(written, field.Choices); slices.Contains(field.Choices, found) {
			panic(err.cure("try %s", strconv.Quote(found)))
		}
		panic(err.cure("it is one of %s", strings.Join(field.Choices, ", ")))
	}
}

func (c *compiler) membership(leftSyntax *syntax, left *expression, container *syntax, wanted bool) *expression {
	switch {
	case container.level() == rangeLevel:
		requireType(leftSyntax, left.typ, Number)
		low, high := c.bounds(container)
		if wanted {
			return connect(false, []*expression{ordered(left, ">=", low), ordered(left, "<=", high)})
		}
		return connect(true, []*expression{ordered(left, "<", low), ordered(left, ">", high)})
	case container.form == callForm && container.parts[0].isName("range"):
		requireType(leftSyntax, left.typ, Number)
		holds := c.wholeRange(container)
		return mapped(Boolean, left, func(v Value) Value { return TruthValue(!v.isNaN() && holds(v) == wanted) })
	case container.form == listForm && left.stored:
		return c.amongValues(left, container, wanted)
	case container.form == listForm:
		holds := c.list(left, container, wanted)
		return mapped(Boolean, left, func(v Value) Value { return TruthValue(!v.isNaN() && holds(v) == wanted) })
	}
	right := c.compile(container)
	switch {
	case right.typ == Text && left.typ == Text:
		return relate(left, right, func(a, b Value) bool { return strings.Contains(b.text, a.text) == wanted })
	case right.typ == Shape && left.typ == Number:
		return relate(left, right, func(a, b Value) bool {
			return (a.isWhole() && slices.Contains(b.shape, int64(a.number))) == wanted
		})
	}
	panic(mistake(container.span, "a %s cannot be in a %s", left.typ, right.typ).
		cure("write a list such as [1, 2], or a range such as 10..20"))
}

func (c *compiler) bounds(s *syntax) (low, high *expression) {
	if len(s.parts) != 2 {
		panic(mistake(s.span, "a range has two ends").cure("write it as in 10..20"))
	}
	low, high = c.typed(s.parts[0], Number), c.typed(s.parts[1], Number)
	if reversed := ordered(low, ">", high); !reversed.variable && reversed.evaluate(nil).isTrue() {
		panic(mistake(s.span, "this range is empty").cure("write its lower end first"))
	}
	return low, high
}

// wholeRange is Python's range, which holds whole numbers only and lacks its upper end.
func (c *compiler) wholeRange(s *syntax) func(Value) bool {
	var start, stop int64
	switch ends := s.parts[1:]; len(ends) {
	case 1:
		stop = c.whole(ends[0])
	case 2:
		start, stop = c.whole(ends[0]), c.whole(ends[1])
	default:
		panic(mistake(s.span, "range takes one end or two").cure("for a step, add a test such as layer.index %% 2 == 0"))
	}
	if start >= stop {
		panic(mistake(s.span, "this range is empty").cure("write its lower end first, and mind that it lacks the upper"))
	}
	return func(v Value) bool { return v.isWhole() && start <= int64(v.number) && int64(v.number) < stop }
}

// amongValues compares with one entry after another, since each is rounded as the row's tensor is.
func (c *compiler) amongValues(value *expression, list *syntax, wanted bool) *expression {
	sign := map[bool]string{true: "==", false: "!="}[wanted]
	links := make([]*expression, len(list.parts))
	for i, part := range list.parts {
		links[i] = ordered(value, sign, constant(c.known(part, Number)))
	}
	return connect(wanted, links)
}

func (c *compiler) list(of *expression, s *syntax, wanted bool) func(Value) bool {
	entries := make([]Value, len(s.parts))
	texts := map[string]bool{}
	for i, part := range s.parts {
		c.comparable(of, part)
		entries[i] = c.known(respelt(of.field, part), of.typ)
		texts[entries[i].text] = true
		if wanted {
			c.noteLookup(of, constant(entries[i]))
		}
	}
	if of.typ == Text {
		return func(v Value) bool { return texts[v.text] }
	}
	return func(v Value) bool {
		return slices.ContainsFunc(entries, func(entry Value) bool { return equal(entry, v) })
	}
}
