package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// largestChange emits the function of that name of a comparer, which subtracts in float64.
func (g *generator) largestChange(a, b format) {
	g.function("largestChange"+a.name+"To"+b.name, "func(a, b *byte, count int) float64", func() {
		sides := g.sides(a, b)
		sides[0].source, sides[1].source = g.param("a"), g.param("b")
		absMask := g.loaded(g.constant("absMask64", 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0x7F))
		largest := [2]reg.VecVirtual{g.zeros(), g.zeros()}
		done, laneCount := g.counter(), g.set.vectorBytes/floatBytes
		g.loop("vector", done, g.param("count"), func() {
			halvesA, halvesB := g.widened(sides[0].at(0)), g.widened(sides[1].at(0))
			for half, d := range halvesB {
				g.VSUBPD(halvesA[half], d, d)
				g.VANDPD(absMask, d, d)
				g.VMAXPD(d, largest[half], largest[half])
			}
			for _, side := range sides {
				g.ADDQ(operand.U8(laneCount*side.format.valueSize), side.source)
			}
			g.ADDQ(operand.U8(laneCount), done)
		})
		most, upper := g.XMM(), g.XMM()
		g.VMAXPD(largest[1], largest[0], largest[0])
		g.VEXTRACTF128(operand.U8(1), largest[0], upper)
		g.VMAXPD(upper, largest[0].AsX(), most)
		g.VMOVHLPS(most, most, upper)
		g.VMAXSD(upper, most, most)
		g.VZEROUPPER() // the store is no VEX instruction
		g.Store(most, g.ReturnIndex(0))
	})
}

// widened is the two halves of a vector in float64.
func (g *generator) widened(values reg.VecVirtual) [2]reg.VecVirtual {
	lower, upper := g.vector(), g.vector()
	g.VCVTPS2PD(values.AsX(), lower)
	g.VEXTRACTF128(operand.U8(1), values, upper.AsX())
	g.VCVTPS2PD(upper.AsX(), upper)
	return [2]reg.VecVirtual{lower, upper}
}
