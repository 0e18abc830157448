package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// thorough is the rest of a comparison that takes every sum and count itself, of any two formats.
type thorough struct {
	*comparison
	bb, ab                      reg.VecVirtual
	identical, equal, collapsed reg.VecVirtual
}

func (g *generator) compareThoroughly(a, b format) {
	sides := func() [2]side { return g.sides(a, b) }
	g.comparison("compare"+a.name+"To"+b.name, sides, func(c *comparison) extras {
		return thorough{
			comparison: c, bb: c.zeros(), ab: c.zeros(),
			identical: c.loaded(c.field("identical")),
			equal:     c.loaded(c.field("equal")),
			collapsed: c.loaded(c.field("collapsed")),
		}
	})
}

func (c thorough) addGroup(t changeTotals) {
	for value := 0; value < groupSize; value += c.set.vectorBytes / floatBytes {
		c.addVector(t, c.sides[0].at(value), c.sides[1].at(value))
	}
}

// addVector is ordered so that no more than three vectors are live beside the totals.
func (c thorough) addVector(t changeTotals, a, b reg.VecVirtual) {
	c.VFMADD231PS(b, b, c.bb)
	c.VFMADD231PS(a, b, c.ab)
	if c.hasMasks() {
		c.countWithMasks(a, b)
	} else {
		c.countWithVectors(a, b)
	}
	c.VSUBPS(a, b, b)
	c.addChange(t, a, b)
}

const isEqual = operand.U8(0)

func (c thorough) countWithMasks(a, b reg.VecVirtual) {
	identical, equal, collapsed := c.K(), c.K(), c.K()
	c.VPCMPEQD(a, b, identical)
	c.VPSUBD(c.allOnes, c.identical, identical, c.identical)
	c.VCMPPS(isEqual, a, b, equal)
	c.VPSUBD(c.allOnes, c.equal, equal, c.equal)
	c.VPTESTMD(c.absMask, a, collapsed)
	c.VPTESTNMD(c.absMask, b, collapsed, collapsed)
	c.VPSUBD(c.allOnes, c.collapsed, collapsed, c.collapsed)
}

// countWithVectors subtracts the results of its tests, which are −1 for true.
func (c thorough) countWithVectors(a, b reg.VecVirtual) {
	truths := c.vector()
	c.VPCMPEQD(a, b, truths)
	c.VPSUBD(truths, c.identical, c.identical)
	c.VCMPPS(isEqual, a, b, truths)
	c.VPSUBD(truths, c.equal, c.equal)

	// This turns b into NaN where it equals a, so the zeros that are left have collapsed.
	c.VORPS(b, truths, truths)
	c.VCMPPS(isEqual, c.constant("zeros", 0), truths, truths)
	c.VPSUBD(truths, c.collapsed, c.collapsed)
}

func (c thorough) store() {
	c.addTo(c.field("bb"), c.bb)
	c.addTo(c.field("ab"), c.ab)
	c.VMOVUPS(c.identical, c.field("identical"))
	c.VMOVUPS(c.equal, c.field("equal"))
	c.VMOVUPS(c.collapsed, c.field("collapsed"))
}
