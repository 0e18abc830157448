package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// quick is the rest of a comparison of one 16-bit format with itself, in fewer instructions. It looks at
// the stored patterns, twice as many at a time, and only to count equal ones and to find the least magnitude.
type quick struct {
	*comparison
	identical, nearestZero reg.VecVirtual
}

func (g *generator) compareQuickly(f format) {
	sides := func() [2]side { return [2]side{{format: f}, {format: f}} }
	g.comparison("compareQuickly"+f.name, sides, func(c *comparison) extras {
		return quick{c, c.loaded(c.field("identicalHalves")), c.loaded(c.field("nearestZero"))}
	})
}

func (c quick) addGroup(t changeTotals) {
	for value := 0; value < groupSize; value += c.set.vectorBytes / halfBytes {
		patternsA, patternsB := c.loaded(c.sides[0].address(value)), c.loaded(c.sides[1].address(value))
		c.countIdentical(patternsA, patternsB)

		for _, patterns := range []reg.VecVirtual{patternsA, patternsB} {
			inverted := c.vector()
			c.VANDNPS(c.absMask16, patterns, inverted)
			c.VPMAXUW(inverted, c.nearestZero, c.nearestZero)
		}

		for half := range 2 {
			a, b := c.half(c.sides[0], value, patternsA, half), c.half(c.sides[1], value, patternsB, half)
			c.VSUBPS(a, b, b)
			c.addChange(t, a, b)
		}
	}
}

func (c quick) countIdentical(a, b reg.VecVirtual) {
	if c.hasMasks() {
		truths := c.K()
		c.VPCMPEQW(a, b, truths)
		c.VPSUBW(c.allOnes, c.identical, truths, c.identical)
		return
	}
	truths := c.vector()
	c.VPCMPEQW(a, b, truths)
	c.VPSUBW(truths, c.identical, c.identical)
}

// half gives half of the patterns' values in float32. Which half does not matter, as long as both sides agree, so
// BF16 is split into its even and its odd values, which takes no shuffle.
func (c quick) half(s side, value int, patterns reg.VecVirtual, half int) reg.VecVirtual {
	if s.format.name == f16.name {
		return c.readF16()(s.address(value + half*c.set.vectorBytes/floatBytes))
	}
	values := c.vector()
	if half == 0 {
		c.VPSLLD(operand.U8(16), patterns, values)
	} else {
		c.VANDPS(c.upperHalves, patterns, values)
	}
	return values
}

func (c quick) store() {
	c.VMOVUPS(c.identical, c.field("identicalHalves"))
	c.VMOVUPS(c.nearestZero, c.field("nearestZero"))
}
