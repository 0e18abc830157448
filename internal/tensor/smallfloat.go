package tensor

import (
	"math"
	"sync"

	"tensormorph/internal/tensor/unpack"
)

// smallFloat describes a float format narrow enough to decode through a table.
type smallFloat struct {
	dtype DType
	bias  int
	// special returns the value of a code that is not an ordinary number.
	special func(code int) (float64, bool)
}

var smallFloatTables = map[DType]func() []float32{
	F4:         smallFloat{F4, 1, noSpecials}.table(),
	F8E4M3:     smallFloat{F8E4M3, 7, allOnesIsNaN}.table(),
	F8E4M3FNUZ: smallFloat{F8E4M3FNUZ, 8, minusZeroIsNaN}.table(),
	F8E5M2FNUZ: smallFloat{F8E5M2FNUZ, 16, minusZeroIsNaN}.table(),
	F8E5M2:     smallFloat{F8E5M2, 15, func(code int) (float64, bool) { return halfSpecial(code << 8) }}.table(),
	F16:        smallFloat{F16, 15, halfSpecial}.table(),
	F8E8M0:     sync.OnceValue(powersOfTwo),
}

// byteLevels holds the tables of the types of one byte, with their kernels.
var byteLevels = lazyByteLevels()

func lazyByteLevels() map[DType]func() *unpack.Levels {
	lazy := map[DType]func() *unpack.Levels{}
	for _, dtype := range []DType{F8E4M3, F8E5M2, F8E8M0, F8E4M3FNUZ, F8E5M2FNUZ} {
		lazy[dtype] = sync.OnceValue(func() *unpack.Levels { return unpack.NewLevels(smallFloatTables[dtype]()) })
	}
	return lazy
}

func (f smallFloat) table() func() []float32 {
	return sync.OnceValue(func() []float32 {
		values := make([]float32, 1<<f.dtype.Bits())
		for code := range values {
			values[code] = float32(f.value(code))
		}
		return values
	})
}

func (f smallFloat) value(code int) float64 {
	if value, ok := f.special(code); ok {
		return value
	}
	traits := traitsOf[f.dtype]
	mantissaBits := traits.bits - 1 - traits.exponent
	mantissa := code & (1<<mantissaBits - 1)
	exponent := code >> mantissaBits & (1<<traits.exponent - 1)
	if exponent > 0 {
		mantissa += 1 << mantissaBits
	}
	value := math.Ldexp(float64(mantissa), max(exponent, 1)-f.bias-mantissaBits)
	if code>>(traits.bits-1) == 1 {
		return -value
	}
	return value
}

func noSpecials(int) (float64, bool) { return 0, false }

func allOnesIsNaN(code int) (float64, bool) { return math.NaN(), code&0x7F == 0x7F }

func minusZeroIsNaN(code int) (float64, bool) { return math.NaN(), code == 0x80 }

func halfSpecial(code int) (float64, bool) {
	switch code {
	case 0x7C00:
		return math.Inf(1), true
	case 0xFC00:
		return math.Inf(-1), true
	}
	return math.NaN(), code&0x7C00 == 0x7C00
}

// powersOfTwo is E8M0, which has no sign, no mantissa and no zero.
func powersOfTwo() []float32 {
	values := make([]float32, 256)
	for code := range 255 {
		values[code] = float32(math.Ldexp(1, code-127))
	}
	values[255] = float32(math.NaN())
	return values
}
