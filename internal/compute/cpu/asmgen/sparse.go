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
	g.selectMagnitudes()
	g.addAgreeing()
	g.divideOrKeep()
}

func (g *generator) keepMagnitudes() {
	g.twin("keepMagnitudes", "values []float32, least, end uint32", "values", g.floatsPerVector(), func(s sweep) {
		place, least, end := s.floats("values"), s.spread("least"), s.spread("end")
		sign, largest := g.words("sign", 1<<31), g.words("largestF32", 0x7F7FFFFF)
		s.each(func() {
			values, size, notFinite := g.loaded(place), g.vector(), g.vector()
			g.VPANDN(values, sign, size)
			kept := g.between(size, least, end)
			g.VPCMPGTD(largest, size, notFinite)
			g.VPOR(notFinite, kept, kept)
			g.VPAND(kept, values, values)
			g.VMOVUPS(values, place)
		})
	})
}

// selectMagnitudes stores whole vectors, of which only the chosen values count. It never stores ahead of its loads.
func (g *generator) selectMagnitudes() {
	params := "values []float32, least, end uint32, selected *int"
	g.twin("selectMagnitudes", params, "values", g.floatsPerVector(), func(s sweep) {
		place, least, end, sign := s.floats("values"), s.spread("least"), s.spread("end"), g.words("sign", 1<<31)
		orders, selected := g.GP64(), g.counter()
		g.LEAQ(g.chosenFirst(), orders)
		s.each(func() {
			values, size, order, chosen := g.loaded(place), g.vector(), g.vector(), g.GP64()
			g.VPANDN(values, sign, size)
			g.VMOVMSKPS(g.between(size, least, end), chosen.As32())
			g.VPMOVZXBD(operand.Mem{Base: orders, Index: chosen, Scale: uint8(g.floatsPerVector())}, order)
			g.VPERMPS(values, order, values)
			g.VMOVUPS(values, operand.Mem{Base: place.Base, Index: selected, Scale: floatBytes})
			g.POPCNTQ(chosen, chosen)
			g.ADDQ(chosen, selected)
		})
		g.MOVQ(selected, operand.Mem{Base: g.param("selected")})
	})
}

// chosenFirst is a table that lists, for each mask, the lanes that it has.
func (g *generator) chosenFirst() operand.Mem {
	lanes := g.floatsPerVector()
	var table []byte
	for mask := range 1 << lanes {
		var order []byte
		for lane := range byte(lanes) {
			if mask>>lane&1 == 1 {
				order = append(order, lane)
			}
		}
		table = append(append(table, order...), make([]byte, lanes-len(order))...)
	}
	return g.ConstData("chosenFirst", operand.String(table))
}

// between is all ones from least to before end. It compares as signed integers, since no magnitude has the top bit.
func (g *generator) between(size, least, end reg.VecVirtual) reg.VecVirtual {
	mask, tooSmall := g.vector(), g.vector()
	g.VPCMPGTD(size, end, mask)
	g.VPCMPGTD(size, least, tooSmall)
	g.VPANDN(mask, tooSmall, mask)
	return mask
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
