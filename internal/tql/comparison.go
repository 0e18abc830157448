package tql

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// orderings says which outcomes of a comparison each sign accepts: less, equal and greater.
var orderings = map[string][3]bool{
	"<": {true, false, false}, "<=": {true, true, false}, "==": {false, true, false},
	">": {false, false, true}, ">=": {false, true, true}, "!=": {true, false, true},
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
