package tql

import "math"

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
