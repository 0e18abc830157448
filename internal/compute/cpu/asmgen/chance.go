package main

import (
	"encoding/binary"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (g *generator) keepByChance() {
	g.twin("keepByChance", "values, chances []float32, first, key uint32", "values", g.floatsPerVector(), func(s sweep) {
		place, chances, counters, key := s.floats("values"), s.floats("chances"), s.spread("first"), s.spread("key")
		var laneNumbers []byte
		for lane := range uint32(s.step) {
			laneNumbers = binary.LittleEndian.AppendUint32(laneNumbers, lane)
		}
		g.VPADDD(g.constant("laneNumbers", laneNumbers...), counters, counters)
		stride, unit := g.words("laneCount", uint32(s.step)), g.words("unitOf24Bits", 0x33800000)
		factors := [2]reg.VecVirtual{g.words("scrambleFirst", 0x85EBCA6B), g.words("scrambleSecond", 0xC2B2AE35)}
		sign, largest := g.words("sign", 1<<31), g.words("largestF32", 0x7F7FFFFF)
		s.each(func() {
			draws := g.scrambled(counters, factors)
			g.VPXOR(key, draws, draws)
			draws = g.scrambled(draws, factors)
			g.VPSRLD(operand.U8(8), draws, draws)
			g.VCVTDQ2PS(draws, draws)
			g.VMULPS(unit, draws, draws)
			kept, values, notFinite := g.where(draws, less, g.loaded(chances)), g.loaded(place), g.vector()
			g.VPANDN(values, sign, notFinite)
			g.VPCMPGTD(largest, notFinite, notFinite)
			g.VPOR(notFinite, kept, kept)
			g.VPAND(kept, values, values)
			g.VMOVUPS(values, place)
			g.VPADDD(stride, counters, counters)
		})
	})
}

func (g *generator) scrambled(words reg.VecVirtual, factors [2]reg.VecVirtual) reg.VecVirtual {
	for i, shift := range []operand.U8{16, 13, 16} {
		next := g.vector()
		g.VPSRLD(shift, words, next)
		g.VPXOR(words, next, next)
		if i < len(factors) {
			g.VPMULLD(factors[i], next, next)
		}
		words = next
	}
	return words
}

func (g *generator) countNonzero() {
	const notEqual = 4 // true of a NaN
	g.twin("countNonzero", "counts, a []float32", "counts", g.floatsPerVector(), func(s sweep) {
		counts, a := s.floats("counts"), s.floats("a")
		ones, zeros := g.words("floatOne", 0x3F800000), g.zeros()
		s.each(func() { g.addWhere(g.where(g.loaded(a), notEqual, zeros), ones, counts) })
	})
}
