package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// reflectRow is the loop of cpu.ReflectRow, for a count that is a multiple of two vectors.
func (g *generator) reflectRow() {
	signature := "func(row, v, w, next, product *float64, count int, weights *[3]float64, dots *[8]float64)"
	g.function("reflectRow", signature, func() {
		row, v, w, next, product := g.param("row"), g.param("v"), g.param("w"), g.param("next"), g.param("product")
		count, weights, out := g.param("count"), g.param("weights"), g.param("dots")
		vHere, wHere, nextHere := g.vector(), g.vector(), g.vector()
		for i, vector := range []reg.VecVirtual{vHere, wHere, nextHere} {
			g.VBROADCASTSD(operand.Mem{Base: weights, Disp: i * doubleBytes}, vector)
		}
		dots := []reg.VecVirtual{g.zeros(), g.zeros()}
		col := g.counter()
		g.loop("columns", col, count, func() {
			for i, dot := range dots {
				in := func(base reg.Register) operand.Mem {
					return operand.Mem{Base: base, Index: col, Scale: doubleBytes, Disp: i * g.set.vectorBytes}
				}
				values, sums := g.loaded(in(row)), g.loaded(in(product))
				g.VFNMADD231PD(in(w), vHere, values)
				g.VFNMADD231PD(in(v), wHere, values)
				g.VFMADD231PD(in(next), values, dot)
				g.VFMADD231PD(nextHere, values, sums)
				g.VMOVUPS(values, in(row))
				g.VMOVUPS(sums, in(product))
			}
			g.ADDQ(operand.U32(len(dots)*g.set.vectorBytes/doubleBytes), col)
		})
		for i, dot := range dots {
			g.VMOVUPS(dot, operand.Mem{Base: out, Disp: i * g.set.vectorBytes})
		}
	})
}
