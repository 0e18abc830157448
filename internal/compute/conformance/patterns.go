package conformance

import (
	"math"
	"math/rand/v2"

	"tensormorph/internal/tensor"
)

// exponents are the powers of two of a type's least subnormal, least normal and greatest value.
type exponents struct{ subnormal, normal, greatest int }

var rangeOf = map[tensor.DType]exponents{
	tensor.BF16: {-133, -126, 127},
	tensor.F16:  {-24, -14, 15},
	tensor.F32:  {-149, -126, 127},
}

// draw is a source of values for one type.
type draw struct {
	*rand.Rand
	exponents
}

// weight is a value such as a model holds.
func (d draw) weight() float64 { return 0.02 * d.NormFloat64() }

// between has either sign, and lies in any of the octaves from 2^low to 2^high. Rounding leaves it finite.
func (d draw) between(low, high int) float64 {
	magnitude := math.Ldexp(1+0.99*d.Float64(), low+int(d.Float64()*float64(high-low+1)))
	return d.oneOf(magnitude, -magnitude)
}

func (d draw) oneOf(values ...float64) float64 { return values[d.IntN(len(values))] }

// rarely returns rare one time in every so many, and otherwise usual.
func (d draw) rarely(every int, rare, usual float64) float64 {
	if d.IntN(every) == 0 {
		return rare
	}
	return usual
}

func (d draw) nonFinite() float64 { return d.oneOf(math.NaN(), math.Inf(1), math.Inf(-1)) }
func (d draw) zero() float64      { return d.oneOf(0, math.Copysign(0, -1)) }

func weights(d draw, _, _ int) float64 { return d.weight() }

// usual are the patterns that a backend must do without help from the CPU. Kernels have a path of their own for whole
// tiles, so most are a whole tile and a ragged one.
var usual = []pattern{
	{"ragged tiles", 131, 261, false, weights},
	{"a view inside NaN", 133, 141, true, weights},
	{"one value", 1, 1, true, weights},
	{"one row", 1, 259, false, weights},
	{"one column", 259, 1, true, weights},
	{"NaN and Inf", 128, 137, false, func(d draw, _, _ int) float64 { return d.rarely(50, d.nonFinite(), d.weight()) }},
	{"nothing finite", 9, 20, false, func(d draw, _, _ int) float64 { return d.nonFinite() }},
	{"zeros of both signs", 128, 131, false, func(d draw, _, _ int) float64 { return d.zero() }},
	{"sparse and negative", 128, 131, true, func(d draw, _, _ int) float64 {
		return d.rarely(4, -math.Abs(d.weight()), d.zero())
	}},
	{"a constant", 128, 131, false, func(draw, int, int) float64 { return 1.7 }},
	{"subnormals", 128, 131, false, func(d draw, _, _ int) float64 { return d.between(d.subnormal, d.normal-1) }},
	{"tiny values", 128, 131, false, func(d draw, _, _ int) float64 { return d.between(d.normal-3, d.normal+5) }},
	{"huge values", 128, 131, false, func(d draw, _, _ int) float64 { return d.between(d.greatest-8, d.greatest) }},
}

// wide are the patterns whose tiles span more than float32 can square.
var wide = []pattern{
	{"every octave", 128, 131, false, func(d draw, _, _ int) float64 { return d.between(d.subnormal, d.greatest) }},
	{"huge outliers", 128, 131, true, func(d draw, _, _ int) float64 {
		return d.rarely(200, d.between(d.greatest-1, d.greatest), d.weight())
	}},
	{"tiny rows and columns", 128, 131, false, func(d draw, row, col int) float64 {
		if row%37 == 5 || col%41 == 6 {
			return d.between(d.subnormal, d.normal+2)
		}
		return d.weight()
	}},
}

// awkward are the patterns that all operations share.
var awkward = append(usual[:len(usual):len(usual)], wide...)
