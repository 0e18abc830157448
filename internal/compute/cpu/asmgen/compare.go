package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	// pairGroup is the number of values that a comparison takes in one step.
	pairGroup = 32

	isEqual = operand.U8(0) // a predicate of VCMPPS
)

// side is one operand of a comparison.
type side struct {
	format format
	read   reader
	source reg.Register // the next value
}

// sides shares a reader between equal formats, since AVX2 has no register to spare.
func (g *generator) sides(a, b format) [2]side {
	sides := [2]side{{format: a, read: a.reader(g)}, {format: b}}
	if sides[1].read = sides[0].read; a.name != b.name {
		sides[1].read = b.reader(g)
	}
	return sides
}

// at loads the vector that lies so many values past the source.
func (s side) at(value int) reg.VecVirtual {
	return s.read(operand.Mem{Base: s.source, Disp: value * s.format.valueSize})
}

// comparison emits the accumulator of a comparer of package cpu. It walks memory as an accumulation does.
type comparison struct {
	*generator
	sides [2]side
	leads [2]reg.Register

	row  reg.Register
	tile reg.Register // the pairLanes of the next value
}

// pairTotals is the state of one row of one tile.
type pairTotals struct {
	aa, bb, ab, ad, d, absD, dd, dddd reg.VecVirtual
	identical, equal, collapsed       reg.VecVirtual
	largest                           reg.VecVirtual
}

func (g *generator) compare(a, b format) {
	const signature = "func(tiles *struct{}, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)"
	g.function("compare"+a.name+"To"+b.name, signature, func() {
		c := comparison{generator: g, sides: g.sides(a, b)}
		c.addRows()
	})
}

func (c *comparison) addRows() {
	startA, startB := c.param("a"), c.param("b")
	c.row, c.leads = c.counter(), [2]reg.Register{c.param("leadA"), c.param("leadB")}
	c.loop("row", c.row, c.param("rows"), func() {
		c.sides[0].source, c.sides[1].source = c.copyOf(startA), c.copyOf(startB)
		c.tile = c.param("tiles")
		c.eachTile(func(width reg.Register) {
			c.addTileRow(width)
			c.LEAQ(c.field("_size"), c.tile)
		})
		c.ADDQ(c.param("pitchA"), startA)
		c.ADDQ(c.param("pitchB"), startB)
		c.INCQ(c.row)
	})
}

func (c *comparison) field(name string) operand.Mem { return fieldOf("pairLanes", c.tile, name) }

// addTileRow starts the sums afresh rather than from those of the tile, which keeps chains of rounding short.
func (c *comparison) addTileRow(width reg.Register) {
	t := pairTotals{
		aa: c.zeros(), bb: c.zeros(), ab: c.zeros(), ad: c.zeros(),
		d: c.zeros(), absD: c.zeros(), dd: c.zeros(), dddd: c.zeros(),
		identical: c.loaded(c.field("identical")),
		equal:     c.loaded(c.field("equal")),
		collapsed: c.loaded(c.field("collapsed")),
		largest:   c.zeros(),
	}
	col := c.counter()
	c.loop("group", col, width, func() {
		c.addGroup(t)
		c.ADDQ(operand.U8(pairGroup), col)
	})
	c.storeTotals(t)
}

func (c *comparison) addGroup(t pairTotals) {
	for i, side := range c.sides {
		for line := 0; line < pairGroup*side.format.valueSize; line += lineBytes {
			c.PREFETCHT0(operand.Mem{Base: side.source, Disp: line}.Idx(c.leads[i], 1))
		}
	}
	for value := 0; value < pairGroup; value += c.set.vectorBytes / floatBytes {
		c.addVector(t, c.sides[0].at(value), c.sides[1].at(value))
	}
	for _, side := range c.sides {
		c.ADDQ(operand.U32(pairGroup*side.format.valueSize), side.source)
	}
}

// addVector is ordered so that no more than three vectors are live beside the totals.
func (c *comparison) addVector(t pairTotals, a, b reg.VecVirtual) {
	c.countIdentical(t, a, b)
	c.VFMADD231PS(a, a, t.aa)
	c.VFMADD231PS(b, b, t.bb)
	c.VFMADD231PS(a, b, t.ab)

	d := c.vector()
	c.VSUBPS(a, b, d)
	c.VFMADD231PS(a, d, t.ad)
	c.VADDPS(d, t.d, t.d)
	c.countZeros(t, b, d)

	c.VANDPS(c.constant("absMask", 0xFF, 0xFF, 0xFF, 0x7F), d, d)
	c.VADDPS(d, t.absD, t.absD)
	c.VMAXPS(d, t.largest, t.largest)

	c.VMULPS(d, d, d)
	c.VADDPS(d, t.dd, t.dd)
	c.VFMADD231PS(d, d, t.dddd)
}

func (c *comparison) countIdentical(t pairTotals, a, b reg.VecVirtual) {
	identical := c.truths()
	c.VPCMPEQD(a, b, identical)
	c.count(identical, t.identical)
}

// countZeros may spoil b. With subnormals, d is zero only where a equals b, so a zero b with a change has collapsed.
func (c *comparison) countZeros(t pairTotals, b, d reg.VecVirtual) {
	zeros, equal := c.constant("zeros", 0), c.truths()
	c.VCMPPS(isEqual, zeros, d, equal)
	c.count(equal, t.equal)
	if c.hasMasks() {
		collapsed := c.truths()
		c.VCMPPS(isEqual, zeros, b, collapsed)
		c.KANDNW(collapsed, equal, collapsed)
		c.count(collapsed, t.collapsed)
		return
	}
	c.VCMPPS(isEqual, zeros, b, b)
	c.VPANDN(b, equal, b)
	c.count(b, t.collapsed)
}

// truths is a register for the result of a comparison.
func (g *generator) truths() reg.Register {
	if g.hasMasks() {
		return g.K()
	}
	return g.vector()
}

// count adds one to the lanes that are true. In a vector, true is −1.
func (g *generator) count(truths reg.Register, counts reg.VecVirtual) {
	if g.hasMasks() {
		g.VPSUBD(g.constant("allOnes", 0xFF), counts, truths, counts)
		return
	}
	g.VPSUBD(truths, counts, counts)
}

func (c *comparison) storeTotals(t pairTotals) {
	c.addTo(c.field("aa"), t.aa)
	c.addTo(c.field("bb"), t.bb)
	c.addTo(c.field("ab"), t.ab)
	c.addTo(c.field("ad"), t.ad)
	c.addTo(c.field("d"), t.d)
	c.addTo(c.field("absD"), t.absD)
	c.addTo(c.field("dd"), t.dd)
	c.addTo(c.field("dddd"), t.dddd)
	c.VMOVUPS(t.identical, c.field("identical"))
	c.VMOVUPS(t.equal, c.field("equal"))
	c.VMOVUPS(t.collapsed, c.field("collapsed"))
	c.VMOVSS(c.maxOfLanes(t.largest), c.field("rowLargest").Idx(c.row, floatBytes))
}

// maxOfLanes folds a vector in half until its first lane holds the maximum. It spoils terms.
func (g *generator) maxOfLanes(terms reg.VecVirtual) reg.Register {
	most, upper := terms.AsX(), g.YMM()
	if g.hasMasks() {
		g.VEXTRACTF64X4(operand.U8(1), terms, upper)
		g.VMAXPS(upper, terms.AsY(), terms.AsY())
	}
	g.VEXTRACTF128(operand.U8(1), terms.AsY(), upper.AsX())
	g.VMAXPS(upper.AsX(), most, most)
	g.VMOVHLPS(most, most, upper.AsX())
	g.VMAXPS(upper.AsX(), most, most)
	g.VMOVSHDUP(most, upper.AsX())
	g.VMAXSS(upper.AsX(), most, most)
	return most
}

// largestChange emits the other half of a comparer, which subtracts in float64.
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
