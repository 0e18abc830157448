package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Predicates of VCMPPS.
const (
	equal          = 0
	less           = 1
	unordered      = 3
	notLessOrEqual = 6 // true of a NaN
)

// sparse emits the twins of package vector that thin values and count votes.
func (g *generator) sparse() {
	g.keepMagnitudes()
	g.addAgreeing()
	g.divideOrKeep()
}

// keepMagnitudes compares as signed integers, which is right since no magnitude has the top bit.
func (g *generator) keepMagnitudes() {
	g.twin("keepMagnitudes", "values []float32, least, end uint32", "values", g.floatsPerVector(), func(s sweep) {
		place, least, end := s.floats("values"), s.spread("least"), s.spread("end")
		sign, largest := g.words("sign", 1<<31), g.words("largestF32", 0x7F7FFFFF)
		s.each(func() {
			values, size, kept, other := g.loaded(place), g.vector(), g.vector(), g.vector()
			g.VPANDN(values, sign, size)
			g.VPCMPGTD(size, end, kept)
			g.VPCMPGTD(size, least, other)
			g.VPANDN(kept, other, kept)
			g.VPCMPGTD(largest, size, other)
			g.VPOR(other, kept, kept)
			g.VPAND(kept, values, values)
			g.VMOVUPS(values, place)
		})
	})
}

func (g *generator) addAgreeing() {
	g.twin("addAgreeing", "total, weights, vote, a []float32, weight float32", "a", g.floatsPerVector(), func(s sweep) {
		total, weights, vote, a := s.floats("total"), s.floats("weights"), s.floats("vote"), s.floats("a")
		weight, sign, zeros := s.spread("weight"), g.words("sign", 1<<31), g.zeros()
		s.each(func() {
			values, flipped := g.loaded(a), g.where(g.loaded(vote), less, zeros)
			g.VANDPS(sign, flipped, flipped)
			g.VXORPS(values, flipped, flipped)
			agrees := g.where(flipped, notLessOrEqual, zeros)
			g.addWhere(agrees, values, total)
			g.addWhere(agrees, weight, weights)
		})
	})
}

func (g *generator) divideOrKeep() {
	g.twin("divideOrKeep", "dst, a, b []float32", "dst", g.floatsPerVector(), func(s sweep) {
		dst, a, b := s.floats("dst"), s.floats("a"), s.floats("b")
		ones, zeros := g.words("floatOne", 0x3F800000), g.zeros()
		s.each(func() {
			values, divisors := g.loaded(a), g.loaded(b)
			g.VBLENDVPS(g.where(divisors, equal, zeros), ones, divisors, divisors)
			g.VDIVPS(divisors, values, values)
			g.VMOVUPS(values, dst)
		})
	})
}

// where is all ones in the lanes in which the predicate holds.
func (g *generator) where(left reg.VecVirtual, predicate operand.U8, right reg.VecVirtual) reg.VecVirtual {
	mask := g.vector()
	g.VCMPPS(predicate, right, left, mask)
	return mask
}

func (g *generator) addWhere(mask, values reg.VecVirtual, sums operand.Mem) {
	term := g.vector()
	g.VANDPS(mask, values, term)
	g.VADDPS(sums, term, term)
	g.VMOVUPS(term, sums)
}
