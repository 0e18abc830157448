package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sumLanes is the length of vector.lanes, which take two vectors.
const sumLanes = 8

// sums emits the twins of package vector that add up in float64.
func (g *generator) sums() {
	g.twin("dot", "sums *[8]float64, a, b []float32", "a", sumLanes, func(s sweep) {
		a, b := s.floats("a"), s.floats("b")
		s.addUp(1, func(offset int) []reg.VecVirtual {
			return []reg.VecVirtual{g.doubleProduct(g.doubles(a.Offset(offset)), g.doubles(b.Offset(offset)))}
		})
	})
	g.twin("dots", "sums *[3][8]float64, a, b []float32", "a", sumLanes, func(s sweep) {
		a, b := s.floats("a"), s.floats("b")
		s.addUp(3, func(offset int) []reg.VecVirtual {
			x, y := g.doubles(a.Offset(offset)), g.doubles(b.Offset(offset))
			return []reg.VecVirtual{g.doubleProduct(x, x), g.doubleProduct(x, y), g.doubleProduct(y, y)}
		})
	})
	g.twin("sumAbs", "sums *[8]float64, a []float32", "a", sumLanes, func(s sweep) {
		a, sign := s.floats("a"), g.loaded(g.constant("doubleSign", 0, 0, 0, 0, 0, 0, 0, 0x80))
		s.addUp(1, func(offset int) []reg.VecVirtual {
			size := g.doubles(a.Offset(offset))
			g.VANDNPD(size, sign, size)
			return []reg.VecVirtual{size}
		})
	})
}

// addUp emits a loop that keeps count sums, and stores them in the parameter sums. terms gives what each gains from the
// values that lie offset bytes on.
func (s sweep) addUp(count int, terms func(offset int) []reg.VecVirtual) {
	const halves = 2
	var running []reg.VecVirtual
	for range count * halves {
		running = append(running, s.zeros())
	}
	s.each(func() {
		for half := range halves {
			for i, term := range terms(half * sumLanes / halves * floatBytes) {
				sum := running[i*halves+half]
				s.VADDPD(term, sum, sum)
			}
		}
	})
	out := operand.Mem{Base: s.param("sums")}
	for i, sum := range running {
		s.VMOVUPS(sum, out.Offset(i*s.set.vectorBytes))
	}
}

// doubles widens half a vector of float32.
func (g *generator) doubles(source operand.Op) reg.VecVirtual {
	vector := g.vector()
	g.VCVTPS2PD(source, vector)
	return vector
}

func (g *generator) doubleProduct(a, b reg.VecVirtual) reg.VecVirtual {
	product := g.vector()
	g.VMULPD(a, b, product)
	return product
}
