package tql

import (
	"cmp"
	"encoding/json"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/metric"
	"tensormorph/internal/tensor"
	"tensormorph/internal/text"
)

// Type is what an expression yields, unless it yields null.
type Type string

// The types.
const (
	Number  Type = "number"
	Text    Type = "text"
	Boolean Type = "boolean"
	// Shape is a list of whole numbers. Coordinates are one too.
	Shape Type = "shape"

	nullType Type = "null"
)

type kind uint8

const (
	nullKind kind = iota
	// pendingKind is a figure that the index does not hold yet. Whatever depends on it is pending too.
	pendingKind
	truthKind
	numberKind
	textKind
	shapeKind
)

// exactLimit is the magnitude from which float64 lacks some whole numbers.
const exactLimit = 1 << 53

// Value is what a field or an expression is for one row. The zero Value is null.
type Value struct {
	kind kind
	// estimate marks a number that follows from one.
	estimate bool
	// wide marks a 64-bit integer that is number + rest exactly.
	wide   bool
	rest   int32
	number float64 // 1 for true
	text   string
	shape  []int64
}

var pending = Value{kind: pendingKind}

// NumberValue returns a number.
func NumberValue(number float64) Value { return Value{kind: numberKind, number: number} }

// TextValue returns a text.
func TextValue(text string) Value { return Value{kind: textKind, text: text} }

// TruthValue returns true or false.
func TruthValue(truth bool) Value {
	if truth {
		return Value{kind: truthKind, number: 1}
	}
	return Value{kind: truthKind}
}

// FigureValue returns a figure, or null if it is undefined.
func FigureValue(figure metric.Value) Value {
	switch {
	case !figure.Defined:
		return Value{}
	case figure.Integer != nil:
		return integerValue(figure.Integer)
	}
	return NumberValue(figure.Number)
}

func shapeValue(shape []int64) Value { return Value{kind: shapeKind, shape: shape} }

// computed is the outcome of arithmetic: like a figure, it is null where it is not finite.
func computed(number float64) Value {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return Value{}
	}
	return NumberValue(number)
}

func integerValue(integer *big.Int) Value {
	rounded, _ := integer.Float64()
	value := NumberValue(rounded)
	if math.Abs(rounded) >= exactLimit && integer.BitLen() <= 64 {
		rest := new(big.Int).Sub(integer, value.integer())
		value.wide, value.rest = true, int32(rest.Int64())
	}
	return value
}

func (v Value) integer() *big.Int {
	integer, _ := big.NewFloat(v.number).Int(nil)
	return integer.Add(integer, big.NewInt(int64(v.rest)))
}

// IsEstimate reports whether the value is a number that follows from an estimate.
func (v Value) IsEstimate() bool { return v.estimate }

func (v Value) isTrue() bool { return v.kind == truthKind && v.number != 0 }

// isKnown is false for null and for what is pending.
func (v Value) isKnown() bool { return v.kind > pendingKind }

func (v Value) isWhole() bool {
	return v.kind == numberKind && v.number == math.Trunc(v.number) && math.Abs(v.number) < exactLimit
}

func (v Value) isNaN() bool { return math.IsNaN(v.number) }

func (v Value) negated() Value {
	v.number, v.rest = 0-v.number, -v.rest
	return v
}

// compare orders two known values of one type. Only equal texts compare as 0.
func compare(a, b Value) int {
	switch a.kind {
	case textKind:
		return cmp.Or(text.CompareNaturally(a.text, b.text), strings.Compare(a.text, b.text))
	case shapeKind:
		return slices.Compare(a.shape, b.shape)
	}
	return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.rest, b.rest))
}

func equal(a, b Value) bool {
	return a.number == b.number && a.rest == b.rest && a.text == b.text && slices.Equal(a.shape, b.shape)
}

// sortOrder puts NaN after the numbers and null after that, whichever the direction.
func sortOrder(a, b Value, descending bool) int {
	lateness := func(v Value) int {
		switch {
		case !v.isKnown():
			return 2
		case v.isNaN():
			return 1
		}
		return 0
	}
	if lateA, lateB := lateness(a), lateness(b); lateA+lateB > 0 {
		return lateA - lateB
	}
	if descending {
		return compare(b, a)
	}
	return compare(a, b)
}

// String writes the value in full, for programs. Null is empty.
func (v Value) String() string {
	switch {
	case !v.isKnown():
		return ""
	case v.kind == truthKind:
		return strconv.FormatBool(v.isTrue())
	case v.kind == textKind:
		return v.text
	case v.kind == shapeKind:
		entries := make([]string, len(v.shape))
		for i, entry := range v.shape {
			entries[i] = strconv.FormatInt(entry, 10)
		}
		return "[" + strings.Join(entries, ", ") + "]"
	case v.wide || v.isWhole():
		return v.integer().String()
	}
	return tensor.Scalar{Value: v.number}.Text(tensor.F64)
}

// MarshalJSON writes NaN and the infinities as texts, since JSON has no such numbers.
func (v Value) MarshalJSON() ([]byte, error) {
	switch {
	case !v.isKnown():
		return []byte("null"), nil
	case v.kind == textKind || v.isNaN() || math.IsInf(v.number, 0):
		return json.Marshal(v.String())
	}
	return []byte(v.String()), nil
}
