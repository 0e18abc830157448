package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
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

// address lies so many values past the source.
func (s side) address(value int) operand.Mem {
	return operand.Mem{Base: s.source, Disp: value * s.format.valueSize}
}

func (s side) at(value int) reg.VecVirtual { return s.read(s.address(value)) }

// comparison emits a pairAccumulator of package cpu.
type comparison struct {
	*generator
	sides [2]side
	leads [2]reg.Register

	absMask, absMask16, allOnes, upperHalves operand.Op

	strip reg.Register
	tile  reg.Register // the pairLanes of the next value
}

// extras is what one kind of comparison keeps of a strip of a tile, beside the changeTotals that all do.
type extras interface {
	// addGroup takes the groupSize values at the sides' sources, and passes each vector of them to addChange.
	addGroup(t changeTotals)
	store()
}

func (g *generator) comparison(name string, sides func() [2]side, start func(*comparison) extras) {
	g.function(name, "func(tiles *struct{}, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)", func() {
		c := &comparison{
			generator: g, sides: sides(),
			absMask:     g.invariant("absMask", 0xFF, 0xFF, 0xFF, 0x7F),
			absMask16:   g.invariant("absMask16", 0xFF, 0x7F),
			allOnes:     g.invariant("allOnes", 0xFF),
			upperHalves: g.invariant("upperHalves", 0, 0, 0xFF, 0xFF),
		}
		c.leads = [2]reg.Register{c.param("leadA"), c.param("leadB")}
		c.eachStrip(pairStripRows, func(strip reg.Register) {
			c.strip = strip
			c.addStrip(start)
		})
	})
}

func (c *comparison) addStrip(start func(*comparison) extras) {
	corners := [2]reg.Register{c.param("pitchA"), c.param("pitchB")} // the strip's first value in this tile
	for i, name := range []string{"a", "b"} {
		c.IMULQ(c.strip, corners[i])
		c.ADDQ(c.param(name), corners[i])
	}
	c.tile = c.param("tiles")
	c.eachTile("tile", func(width reg.Register) {
		c.addTileStrip(corners, width, start(c))
		c.LEAQ(c.field("_size"), c.tile)
		for i, side := range c.sides {
			c.ADDQ(operand.U32(tileSide*side.format.valueSize), corners[i])
		}
	})
}

func (c *comparison) field(name string) operand.Mem { return fieldOf("pairLanes", c.tile, name) }

// changeTotals is the state of one strip of one tile.
type changeTotals struct {
	aa, ad, d, absD, dd, dddd, largest reg.VecVirtual
}

// addTileStrip starts the sums afresh rather than from those of the tile, which keeps chains of rounding short.
func (c *comparison) addTileStrip(corners [2]reg.Register, width reg.Register, more extras) {
	t := changeTotals{
		aa: c.zeros(), ad: c.zeros(), d: c.zeros(), absD: c.zeros(), dd: c.zeros(), dddd: c.zeros(), largest: c.zeros(),
	}
	c.sides[0].source, c.sides[1].source = c.copyOf(corners[0]), c.copyOf(corners[1])
	row := c.copyOf(c.strip)
	c.Label("row")
	c.addTileRow(t, width, more)
	c.nextRow(row, width)
	c.CMPQ(row, c.param("rows"))
	c.JCS(operand.LabelRef("row"))
	c.storeTotals(t)
	more.store()
}

func (c *comparison) addTileRow(t changeTotals, width reg.Register, more extras) {
	col := c.counter()
	c.loop("group", col, width, func() {
		for i, side := range c.sides {
			c.prefetchGroup(side.format, side.source, c.leads[i])
		}
		more.addGroup(t)
		for _, side := range c.sides {
			c.ADDQ(operand.U32(groupSize*side.format.valueSize), side.source)
		}
		c.ADDQ(operand.U8(groupSize), col)
	})
}

// nextRow moves from the end of one row of a strip to the start of the next.
func (c *comparison) nextRow(row, width reg.Register) {
	apart := c.stripCount(pairStripRows)
	c.ADDQ(apart, row)
	for i, name := range []string{"pitchA", "pitchB"} {
		side, down := c.sides[i], c.param(name)
		c.IMULQ(apart, down)
		c.ADDQ(down, side.source)
		back := c.GP64()
		c.IMUL3Q(operand.U8(side.format.valueSize), width, back)
		c.SUBQ(back, side.source)
	}
}

// addChange takes d = b − a, and spoils it.
func (c *comparison) addChange(t changeTotals, a, d reg.VecVirtual) {
	c.VFMADD231PS(a, a, t.aa)
	c.VFMADD231PS(a, d, t.ad)
	c.VADDPS(d, t.d, t.d)

	c.VANDPS(c.absMask, d, d)
	c.VADDPS(d, t.absD, t.absD)
	c.VMAXPS(d, t.largest, t.largest)

	c.VMULPS(d, d, d)
	c.VADDPS(d, t.dd, t.dd)
	c.VFMADD231PS(d, d, t.dddd)
}

func (c *comparison) storeTotals(t changeTotals) {
	c.addTo(c.field("aa"), t.aa)
	c.addTo(c.field("ad"), t.ad)
	c.addTo(c.field("d"), t.d)
	c.addTo(c.field("absD"), t.absD)
	c.addTo(c.field("dd"), t.dd)
	c.addTo(c.field("dddd"), t.dddd)
	largest := c.greatest(t.largest)
	c.eachRowOf(c.strip, pairStripRows, c.field("rowLargest"), func(_ int, place operand.Mem) { c.VMOVSS(largest, place) })
}
