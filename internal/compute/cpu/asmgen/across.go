package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These work across the lanes of a vector, and spoil the vectors that they are given.

// folded combines the halves of a vector until 128 bits are left.
func (g *generator) folded(terms reg.VecVirtual, combine instruction) reg.Register {
	upper := g.YMM()
	if g.hasMasks() {
		g.VEXTRACTF64X4(operand.U8(1), terms, upper)
		combine(upper, terms.AsY(), terms.AsY())
		g.VEXTRACTF32X4(operand.U8(1), terms.AsY(), upper.AsX())
	} else {
		g.VEXTRACTF128(operand.U8(1), terms, upper.AsX())
	}
	combine(upper.AsX(), terms.AsX(), terms.AsX())
	return terms.AsX()
}

// sumsOfFour returns the sum of each of four vectors of float32, side by side.
func (g *generator) sumsOfFour(terms [4]reg.VecVirtual) reg.Register {
	interleaved := func(low, high instruction, first, second reg.VecVirtual) reg.VecVirtual {
		sums := g.vector()
		low(second, first, sums)
		high(second, first, first)
		g.VADDPS(first, sums, sums)
		return sums
	}
	front := interleaved(g.VUNPCKLPS, g.VUNPCKHPS, terms[0], terms[1])
	back := interleaved(g.VUNPCKLPS, g.VUNPCKHPS, terms[2], terms[3])
	return g.folded(interleaved(g.VUNPCKLPD, g.VUNPCKHPD, front, back), g.VADDPS)
}

// greatest returns the greatest float32 of a vector, in the first lane.
func (g *generator) greatest(terms reg.VecVirtual) reg.Register {
	const swapHalves, swapNeighbours = 0b01_00_11_10, 0b10_11_00_01
	most, other := g.folded(terms, g.VMAXPS), g.XMM()
	for _, order := range []operand.U8{swapHalves, swapNeighbours} {
		g.VPERMILPS(order, most, other)
		g.VMAXPS(other, most, most)
	}
	return most
}

func (g *generator) leastByte(terms reg.VecVirtual) reg.Register {
	least, upper, result := g.folded(terms, g.VPMINUB), g.XMM(), g.GP32()
	for shift := operand.U8(8); shift > 0; shift /= 2 {
		g.VPSRLDQ(shift, least, upper)
		g.VPMINUB(upper, least, least)
	}
	g.VMOVD(least, result)
	return result.As8()
}

// addTo adds to a vector in memory.
func (g *generator) addTo(sums operand.Mem, terms reg.VecVirtual) {
	g.VADDPS(sums, terms, terms)
	g.VMOVUPS(terms, sums)
}

// addSquares emits a squareAdder of package cpu.
func (g *generator) addSquares() {
	g.function("addSquares", "func(sums *[128]float64, parts *[128]float32) (total float64)", func() {
		sums, parts := g.param("sums"), g.param("parts")
		totals, step := [2]reg.VecVirtual{g.zeros(), g.zeros()}, g.set.vectorBytes/doubleBytes
		for i := range tileSide / step {
			terms, place := g.vector(), operand.Mem{Base: sums, Disp: i * step * doubleBytes}
			g.VCVTPS2PD(operand.Mem{Base: parts, Disp: i * step * floatBytes}, terms)
			g.VADDPD(terms, totals[i%2], totals[i%2])
			g.VADDPD(place, terms, terms)
			g.VMOVUPS(terms, place)
		}
		g.VADDPD(totals[1], totals[0], totals[0])
		total, upper := g.folded(totals[0], g.VADDPD), g.XMM()
		g.VUNPCKHPD(total, total, upper)
		g.VADDSD(upper, total, total)
		g.VZEROUPPER() // the store is no VEX instruction
		g.Store(total, g.Return("total"))
	})
}
