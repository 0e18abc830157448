package conformance

import (
	"math"

	"tensormorph/internal/tensor"
)

// pairPattern describes a matrix A, and a matrix B that is made of it.
type pairPattern struct {
	pattern
	after func(d draw, a float64) float64
	// mixed asks for A and B in different types too.
	mixed bool
}

// in frames just one of the two, so that their starts and pitches differ.
func (p pairPattern) in(typeA, typeB tensor.DType) (a, b input) {
	a = p.pattern.in(typeA, 1)
	after := func(d draw, row, col int) float64 { return p.after(d, a.at(row, col)) }
	return a, pattern{p.name, p.rows, p.cols, !p.framed, after}.in(typeB, 2)
}

func unchanged(_ draw, a float64) float64 { return a }
func retuned(d draw, a float64) float64   { return a * (1 - 0.02*d.Float64()) }

func (d draw) huge() float64 { return d.between(d.greatest-2, d.greatest) }
func (d draw) tiny() float64 { return d.between(d.subnormal, d.normal+2) }

// smallPair has two ragged tiles, and gives each of a kernel's threads several rows.
func smallPair(name string, before func(draw) float64, after func(draw, float64) float64) pairPattern {
	value := func(d draw, _, _ int) float64 { return before(d) }
	return pairPattern{pattern: pattern{name, 35, 131, false, value}, after: after}
}

func (p pairPattern) inMixedTypes() pairPattern {
	p.mixed = true
	return p
}

// regardless makes B without a look at A.
func regardless(value func(draw) float64) func(draw, float64) float64 {
	return func(d draw, _ float64) float64 { return value(d) }
}

func retunedPairs(patterns []pattern) []pairPattern {
	pairs := make([]pairPattern, len(patterns))
	for i, p := range patterns {
		pairs[i] = pairPattern{pattern: p, after: retuned}
	}
	return pairs
}

// usualPairs are those that a backend must do without help from the CPU.
func usualPairs() []pairPattern {
	eventful := func(d draw, usual float64) float64 {
		return d.rarely(9, d.nonFinite(), d.rarely(4, d.zero(), usual))
	}
	sparse := func(d draw) float64 { return d.rarely(2, d.zero(), d.weight()) }
	return append(retunedPairs(usual),
		smallPair("unchanged", draw.weight, unchanged).inMixedTypes(),
		smallPair("zeros, NaN and Inf that come and go", func(d draw) float64 { return eventful(d, d.weight()) },
			func(d draw, a float64) float64 { return eventful(d, d.oneOf(a, d.weight())) }).inMixedTypes(),
		smallPair("tiny to huge", draw.tiny, regardless(draw.huge)).inMixedTypes(),
		smallPair("huge to tiny", draw.huge, regardless(draw.tiny)),
		smallPair("huge and negated", draw.huge, func(_ draw, a float64) float64 { return -a }),
		smallPair("huge and unchanged", draw.huge, unchanged),
		smallPair("tiny and unchanged", draw.tiny, unchanged),
		smallPair("from zeros", draw.zero, regardless(draw.weight)),
		smallPair("to zeros", draw.weight, regardless(draw.zero)),
		smallPair("a change in the last bits", draw.weight, func(d draw, a float64) float64 {
			return d.rarely(100, a*(1+0x1p-23), a)
		}),
		smallPair("tiny changes of zeros alone", sparse, func(d draw, a float64) float64 {
			if a == 0 {
				return d.tiny()
			}
			return a
		}),
		// Every change rounds to 2048 in float32.
		smallPair("changes that tie", func(d draw) float64 { return d.between(-24, -16) },
			func(d draw, _ float64) float64 { return d.oneOf(2048, -2048) }).inMixedTypes(),
		smallPair("huge changes that tie", func(d draw) float64 { return math.Ldexp(d.oneOf(1, -1), d.greatest) },
			func(d draw, _ float64) float64 { return d.between(d.greatest-36, d.greatest-27) }),
	)
}

// faintPairs have a sum of products whose terms all lie far below the product of the greatest values.
func faintPairs() []pairPattern {
	hugeOrTiny := func(d draw) float64 { return d.oneOf(d.huge(), d.tiny()) }
	moderate := func(d draw) float64 { return d.between(-11, -10) }
	moderateOrTiny := func(d draw) float64 { return d.oneOf(moderate(d), d.between(d.subnormal, d.subnormal+5)) }
	ifTiny := func(tiny, other func(draw, float64) float64) func(draw, float64) float64 {
		return func(d draw, a float64) float64 {
			if math.Abs(a) < math.Ldexp(1, d.normal+3) {
				return tiny(d, a)
			}
			return other(d, a)
		}
	}
	return []pairPattern{
		smallPair("only the tiny values change", hugeOrTiny, ifTiny(regardless(draw.tiny), unchanged)),
		smallPair("only tiny values meet huge ones", hugeOrTiny, ifTiny(regardless(draw.huge), regardless(draw.zero))),
		smallPair("only tiny values meet moderate ones", moderateOrTiny, ifTiny(regardless(moderate), regardless(draw.zero))),
	}
}
