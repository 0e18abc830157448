package metric

import (
	"encoding/json"
	"math"
	"math/big"
	"strconv"

	"github.com/dustin/go-humanize"
)

// Bound says how a figure from part of the values stands to the figure of all of them.
type Bound string

// The bounds, as they are shown.
const (
	AtLeast Bound = "≥ "
	AtMost  Bound = "≤ "
	// About marks an estimate.
	About Bound = "≈ "
)

// shownDigits is as many as the sums are good for.
const shownDigits = 5

// exactLimit is the magnitude from which float64 lacks some whole numbers.
const exactLimit = 1 << 53

// Value is one figure. The zero Value is undefined.
type Value struct {
	Defined bool
	Number  float64
	// Whole marks a count, or an extreme of integers.
	Whole bool
	// Integer is set for a whole figure that Number may round.
	Integer *big.Int
	Bound   Bound
}

func number(value float64) Value {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return Value{}
	}
	return Value{Defined: true, Number: value}
}

// count allocates only for what float64 cannot hold, since a filter takes figures of every tensor.
func count(value int64) Value {
	if -exactLimit < value && value < exactLimit {
		return Value{Defined: true, Number: float64(value), Whole: true}
	}
	return integer(big.NewInt(value))
}

func integer(value *big.Int) Value {
	rounded, _ := value.Float64()
	return Value{Defined: true, Number: rounded, Whole: true, Integer: value}
}

// MarshalJSON writes null for an undefined figure, and every digit of an integer.
func (v Value) MarshalJSON() ([]byte, error) {
	switch {
	case !v.Defined:
		return []byte("null"), nil
	case v.Integer != nil:
		return v.Integer.MarshalJSON()
	}
	return json.Marshal(v.Number)
}

// Text writes the value for people.
func (v Value) Text(unit Unit) string {
	if !v.Defined {
		return "–"
	}
	return string(v.Bound) + v.digits(unit)
}

func (v Value) digits(unit Unit) string {
	switch {
	case unit == Bytes:
		return humanize.IBytes(uint64(v.Number))
	case v.Integer != nil:
		return humanize.BigComma(new(big.Int).Set(v.Integer)) // BigComma consumes its argument
	case v.Whole:
		return humanize.Comma(int64(v.Number))
	case unit == Share:
		return percent(v.Number)
	case unit == Relative:
		return relative(v.Number)
	case unit == Bits:
		return strconv.FormatFloat(v.Number, 'f', 2, 64)
	case unit == Ratio:
		return significant(v.Number, shownDigits-1)
	case unit == Cosine:
		return cosine(v.Number)
	}
	return significant(v.Number, shownDigits)
}

// significant keeps to plain digits for as long as those are shorter to read than an exponent.
func significant(value float64, digits int) string {
	if magnitude := math.Abs(value); magnitude >= math.Pow10(digits-1) && magnitude < 1e9 {
		return humanize.Comma(int64(math.Round(value)))
	}
	return strconv.FormatFloat(value, 'g', digits, 64)
}

// cosine gives a value just below 1 two digits past its nines.
func cosine(value float64) string {
	const mostDigits = 12
	digits := shownDigits - 1
	if gap := 1 - value; gap > 0 && gap < 1e-3 {
		digits = min(int(-math.Log10(gap))+2, mostDigits)
	}
	return significant(value, digits)
}

// relative is a percentage, unless that would need an exponent.
func relative(ratio float64) string {
	const digits = 3
	hundredths := 100 * ratio
	switch size := math.Abs(hundredths); {
	case size > 0 && size < 1e-4, size >= 1e9:
		return significant(ratio, digits)
	default:
		return significant(hundredths, digits) + "%"
	}
}

// percent never rounds a share to all or nothing.
func percent(share float64) string {
	if share < 1 && share >= 0.9995 {
		return "> 99.9%"
	}
	return strconv.FormatFloat(100*share, 'g', 3, 64) + "%"
}
