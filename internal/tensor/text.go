package tensor

import (
	"fmt"
	"math"
	"strconv"
)

// mostDigits is enough for the full decimal expansion of any float64.
const mostDigits = 767

// Text writes a value in the fewest digits that give it back: as float32 for the types that fit one, as NumPy
// prints them.
func (s Scalar) Text(dtype DType) string { return s.text(dtype, false) }

// Exact writes every digit of the value.
func (s Scalar) Exact(dtype DType) string { return s.text(dtype, true) }

func (s Scalar) text(dtype DType, exact bool) string {
	switch {
	case dtype == Bool:
		return strconv.FormatBool(s.Value != 0)
	case dtype == I64:
		return strconv.FormatInt(int64(s.Bits), 10)
	case dtype == U64:
		return strconv.FormatUint(s.Bits, 10)
	case dtype.IsInteger():
		return strconv.FormatInt(int64(s.Value), 10)
	case dtype == C64:
		re, im := complexParts(s.Bits)
		sign := "+"
		if math.Signbit(float64(im)) {
			sign = "-"
		}
		return floatText(float64(re), 32, exact) + sign + floatText(math.Abs(float64(im)), 32, exact) + "j"
	case dtype.FitsFloat32():
		return floatText(s.Value, 32, exact)
	}
	return floatText(s.Value, 64, exact)
}

func floatText(value float64, bits int, exact bool) string {
	switch {
	case math.IsInf(value, 1):
		return "Inf"
	case exact:
		return strconv.FormatFloat(value, 'g', mostDigits, 64)
	case math.Abs(value) >= 1 && math.Abs(value) < 1e16:
		return strconv.FormatFloat(value, 'f', -1, bits)
	}
	return strconv.FormatFloat(value, 'g', -1, bits)
}

// TextNeedsBits reports whether Scalar.Text needs more than the value as a float64.
func (d DType) TextNeedsBits() bool { return d == I64 || d == U64 || d == C64 }

// BitField is a named run of a stored value's bits, in binary.
type BitField struct {
	Name, Bits string
}

// Hex writes the stored bits, most significant first.
func (s Scalar) Hex(dtype DType) string {
	return fmt.Sprintf("0x%0*X", (dtype.Bits()+3)/4, s.Bits)
}

// BitFields splits the stored bits into the fields of their type, most significant first.
func (s Scalar) BitFields(dtype DType) []BitField {
	traits := traitsOf[dtype]
	bits := fmt.Sprintf("%0*b", traits.bits, s.Bits)
	switch {
	case traits.class == classComplex:
		return []BitField{{"imaginary", bits[:32]}, {"real", bits[32:]}}
	case traits.class != classFloat:
		return []BitField{{"bits", bits}}
	case traits.exponent == traits.bits:
		return []BitField{{"exponent", bits}}
	}
	mantissa := 1 + traits.exponent
	return []BitField{{"sign", bits[:1]}, {"exponent", bits[1:mantissa]}, {"mantissa", bits[mantissa:]}}
}
