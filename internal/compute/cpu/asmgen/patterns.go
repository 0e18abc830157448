package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This is the part of an accumulation that reads values as integers: for their extremes, and for their exponents.

const (
	halfBytes = 2
	// bf16FractionBits lie below the exponent of a BF16, and so of the upper half of a float32.
	bf16FractionBits = 7
)

// extremes are stored patterns, so that a vector holds twice as many of a 16-bit format. The greatest as signed
// integers is the highest value, and the greatest as unsigned ones is the lowest, if any is negative.
type extremes struct {
	highest, lowest reg.VecVirtual
	// For F32 this is the field of that name. For 16 bits it is the greatest of −2 × pattern, a product that drops
	// the sign, reverses the order of magnitudes and leaves zero last.
	smallest reg.VecVirtual
}

func (a *accumulation) startPatterns(reg.Register) { a.VMOVUPS(a.zeros(), a.field("smallest")) }

func (a *accumulation) loadExtremes() extremes {
	return extremes{a.loaded(a.field("highest")), a.loaded(a.field("lowest")), a.loaded(a.field("smallest"))}
}

func (a *accumulation) storeExtremes(e extremes) {
	a.VMOVUPS(e.highest, a.field("highest"))
	a.VMOVUPS(e.lowest, a.field("lowest"))
	a.VMOVUPS(e.smallest, a.field("smallest"))
}

// addPatterns takes one vector of 16-bit patterns from each row.
func (a *accumulation) addPatterns(e extremes, col int, spill func(reg.VecVirtual)) {
	for row := 0; row < stripRows; row += 2 {
		pair := [2]reg.VecVirtual{a.loaded(a.address(row, col)), a.loaded(a.address(row+1, col))}
		for _, patterns := range pair {
			a.VPMAXSW(patterns, e.highest, e.highest)
			a.VPMAXUW(patterns, e.lowest, e.lowest)
			reversed := a.vector()
			a.VPMULLW(a.minusTwo, patterns, reversed)
			a.VPMAXUW(reversed, e.smallest, e.smallest)
		}
		if a.format.name == bf16.name {
			spill(a.exponentBytes(pair))
		}
	}
}

// takeMagnitudes drops the signs of a vector of float32. Those of F32 are its patterns, and so give the extremes.
func (a *accumulation) takeMagnitudes(e extremes, values reg.VecVirtual) {
	if a.isNarrow() {
		a.VANDPS(a.absMask, values, values)
		return
	}
	a.VPMAXSD(values, e.highest, e.highest)
	a.VPMAXUD(values, e.lowest, e.lowest)
	a.VANDPS(a.absMask, values, values)
	lessOne := a.vector()
	a.VPADDD(a.allOnes, values, lessOne)
	a.VPMINUD(lessOne, e.smallest, e.smallest)
}

// endExtremes leaves a tile's extremes as the fields of lanes are defined.
func (a *accumulation) endExtremes() {
	merge := func(name string, from operand.Op, choose instruction, prepare func(reg.VecVirtual)) {
		for col := 0; col < a.set.vectorBytes/a.format.valueSize; col += a.floatsPerVector() {
			values := a.widen(a.field(name), col)
			prepare(values)
			choose(from, values, values)
			from = values
		}
		a.VMOVUPS(from, a.field(name))
	}
	asTheyAre := func(reg.VecVirtual) {}
	merge("highest", a.zeros(), a.VMAXPS, asTheyAre)
	merge("lowest", a.zeros(), a.VMINPS, asTheyAre)
	if a.isNarrow() {
		magnitudes := a.zeros()
		a.VPSUBW(a.field("smallest"), magnitudes, magnitudes)
		a.VPSRLW(operand.U8(1), magnitudes, magnitudes)
		a.VMOVUPS(magnitudes, a.field("smallest"))
		merge("smallest", a.allOnes, a.VPMINUD, func(values reg.VecVirtual) { a.VPADDD(a.allOnes, values, values) })
	}
}

// exponentBytes returns the exponents of two vectors of BF16, which it spoils.
func (a *accumulation) exponentBytes(pair [2]reg.VecVirtual) reg.VecVirtual {
	a.VPSRLW(operand.U8(bf16FractionBits), pair[0], pair[0])
	a.VPADDW(pair[1], pair[1], pair[1])
	if a.hasMasks() {
		a.takeWhere(a.upperBytes, pair[1], pair[0])
	} else {
		mask := a.vector()
		a.VMOVUPS(a.upperBytes, mask)
		a.VPBLENDVB(mask, pair[1], pair[0], pair[0])
	}
	return pair[0]
}

// exponentWords returns the exponents of two vectors of float32 magnitudes, in 16 bits each.
func (a *accumulation) exponentWords(pair [2]reg.VecVirtual) reg.VecVirtual {
	const oddWords = 0b1010_1010
	words := a.vector()
	a.VPSRLD(operand.U8(16), pair[0], words)
	if a.hasMasks() {
		a.takeWhere(a.upperHalves, pair[1], words)
	} else {
		a.VPBLENDW(operand.U8(oddWords), pair[1], words, words)
	}
	a.VPSRLW(operand.U8(bf16FractionBits), words, words)
	return words
}

// takeWhere copies the bits that mask has set.
func (g *generator) takeWhere(mask, from, to operand.Op) {
	const truthTable = 0b1101_1000
	g.VPTERNLOGD(operand.U8(truthTable), mask, from, to)
}
