package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const doubleBytes = 8

// instruction takes its operands as Go's assembler does: for a − b they are b, a and the destination.
type instruction func(...operand.Op)

// arithmetic emits the twins of package vector that map values to values. None may use a fused multiply-add.
func (g *generator) arithmetic() {
	g.ofTwoSlices("add", g.VADDPS)
	g.ofTwoSlices("subtract", g.VSUBPS)
	g.ofTwoSlices("multiply", g.VMULPS)
	g.scale()
	g.addScaled()
	g.weightedSum()
}

func (g *generator) ofTwoSlices(name string, operate instruction) {
	g.twin(name, "dst, a, b []float32", "dst", g.floatsPerVector(), func(s sweep) {
		dst, a, b := s.floats("dst"), s.floats("a"), s.floats("b")
		s.each(func() {
			values := g.loaded(a)
			operate(b, values, values)
			g.VMOVUPS(values, dst)
		})
	})
}

func (g *generator) scale() {
	g.twin("scale", "dst, a []float32, number float32", "dst", g.floatsPerVector(), func(s sweep) {
		dst, a, number := s.floats("dst"), s.floats("a"), s.spread("number")
		s.each(func() {
			values := g.loaded(a)
			g.VMULPS(number, values, values)
			g.VMOVUPS(values, dst)
		})
	})
}

func (g *generator) addScaled() {
	g.twin("addScaled", "dst, a, b []float32, factor float32", "dst", g.floatsPerVector(), func(s sweep) {
		dst, a, b, factor := s.floats("dst"), s.floats("a"), s.floats("b"), s.spread("factor")
		s.each(func() {
			values := g.scaled(b, factor)
			g.VADDPS(a, values, values)
			g.VMOVUPS(values, dst)
		})
	})
}

func (g *generator) weightedSum() {
	g.twin("weightedSum", "dst, a, b []float32, weightA, weightB float32", "dst", g.floatsPerVector(), func(s sweep) {
		dst, a, b := s.floats("dst"), s.floats("a"), s.floats("b")
		weightA, weightB := s.spread("weightA"), s.spread("weightB")
		s.each(func() {
			values := g.scaled(a, weightA)
			g.VADDPS(g.scaled(b, weightB), values, values)
			g.VMOVUPS(values, dst)
		})
	})
}

func (g *generator) scaled(values operand.Op, factor reg.VecVirtual) reg.VecVirtual {
	product := g.vector()
	g.VMULPS(values, factor, product)
	return product
}
