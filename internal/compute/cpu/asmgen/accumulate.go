package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	tileSide     = 128
	lineBytes    = 64
	mantissaBits = 23
)

// accumulation emits an accumulator of package cpu. It reads each row from end to end, the order in which memory
// is fastest, and so swaps the running state of a tile for that of the next every 128 values.
type accumulation struct {
	*generator
	format format
	read   reader

	row, lead reg.Register
	source    reg.Register // the next value
	tile      reg.Register // its lanes

	absMask, allOnes reg.VecVirtual
}

// totals is the state of one row of one tile.
type totals struct {
	sum, sumAbs, squares, fourths reg.VecVirtual
	highest, lowest, smallest     reg.VecVirtual
}

func (g *generator) accumulate(format format) {
	const signature = "func(tiles *struct{}, data *byte, rows, cols, pitch, lead int)"
	g.function("accumulate"+format.name, signature, func() {
		a := accumulation{generator: g, format: format, read: format.reader(g)}
		a.absMask = g.loaded(g.constant("absMask", 0xFF, 0xFF, 0xFF, 0x7F))
		a.allOnes = g.loaded(g.constant("allOnes", 0xFF))
		a.addRows()
	})
}

func (a *accumulation) addRows() {
	rowStart, rows, pitch := a.param("data"), a.param("rows"), a.param("pitch")
	a.row, a.lead = a.counter(), a.param("lead")
	a.loop("row", a.row, rows, func() {
		a.source = a.copyOf(rowStart)
		a.addRow()
		a.ADDQ(pitch, rowStart)
		a.INCQ(a.row)
	})
}

func (a *accumulation) addRow() {
	a.tile = a.param("tiles")
	a.eachTile(func(width reg.Register) {
		a.addTileRow(width)
		a.LEAQ(field(a.tile, "_size"), a.tile)
	})
}

// eachTile cuts the parameter cols into tiles, and repeats body with the width of each.
func (g *generator) eachTile(body func(width reg.Register)) {
	remaining := g.param("cols")
	g.Label("tile")
	width := g.GP64()
	g.MOVQ(operand.U32(tileSide), width)
	g.CMPQ(remaining, width)
	g.CMOVQLT(remaining, width)
	body(width)
	g.SUBQ(width, remaining)
	g.JNE(operand.LabelRef("tile"))
}

func (a *accumulation) addTileRow(width reg.Register) {
	// Rows of exponents lie end to end, so that a narrow tile has fewer to count.
	exponents := a.copyOf(a.row)
	a.IMULQ(width, exponents)
	a.LEAQ(field(a.tile, "exponents").Idx(exponents, 1), exponents)

	totals := a.startTotals()
	col := a.counter()
	a.loop("group", col, width, func() {
		a.addGroup(totals, field(a.tile, "colSquares").Idx(col, floatBytes), operand.Mem{Base: exponents}.Idx(col, 1))
		a.ADDQ(operand.U8(a.set.vectorBytes), col)
	})
	a.storeTotals(totals)
}

// addGroup takes as many values as fill one vector with their exponents.
func (a *accumulation) addGroup(t totals, colSquares, exponents operand.Mem) {
	source := operand.Mem{Base: a.source}
	groupBytes := a.set.vectorBytes * a.format.valueSize
	for line := 0; line < groupBytes; line += lineBytes {
		a.PREFETCHT0(source.Idx(a.lead, 1).Offset(line))
	}
	addQuarter := func(quarter int) reg.VecVirtual {
		values := a.read(source.Offset(quarter * groupBytes / 4))
		return a.addVector(t, values, colSquares.Offset(quarter*a.set.vectorBytes))
	}
	first, second := addQuarter(0), addQuarter(1)
	a.VPACKUSDW(second, first, first)
	third, fourth := addQuarter(2), addQuarter(3)
	a.VPACKUSDW(fourth, third, third)
	a.VPACKUSWB(third, first, first)
	a.VMOVDQU(first, exponents)
	a.ADDQ(operand.U32(groupBytes), a.source)
}

// addVector returns the exponent fields of the values.
func (a *accumulation) addVector(t totals, values reg.VecVirtual, colSquares operand.Mem) reg.VecVirtual {
	a.VADDPS(values, t.sum, t.sum)
	a.VMAXPS(values, t.highest, t.highest)
	a.VMINPS(values, t.lowest, t.lowest)

	magnitudes := a.vector()
	a.VANDPS(a.absMask, values, magnitudes)
	a.VADDPS(magnitudes, t.sumAbs, t.sumAbs)

	squares := a.vector()
	a.VMULPS(values, values, squares)
	a.VADDPS(squares, t.squares, t.squares)
	a.VFMADD231PS(squares, squares, t.fourths)
	a.addTo(colSquares, squares)

	lessOne := a.vector()
	a.VPADDD(a.allOnes, magnitudes, lessOne)
	a.VPMINUD(lessOne, t.smallest, t.smallest)

	exponents := a.vector()
	a.VPSRLD(operand.U8(mantissaBits), magnitudes, exponents)
	return exponents
}

// startTotals starts the sums afresh rather than from those of the tile, which keeps chains of rounding short.
func (a *accumulation) startTotals() totals {
	return totals{
		sum: a.zeros(), sumAbs: a.zeros(), squares: a.zeros(), fourths: a.zeros(),
		highest:  a.loaded(field(a.tile, "highest")),
		lowest:   a.loaded(field(a.tile, "lowest")),
		smallest: a.loaded(field(a.tile, "smallest")),
	}
}

func (a *accumulation) storeTotals(t totals) {
	a.addTo(field(a.tile, "sum"), t.sum)
	a.addTo(field(a.tile, "sumAbs"), t.sumAbs)
	a.addTo(field(a.tile, "fourths"), t.fourths)
	a.VMOVUPS(t.highest, field(a.tile, "highest"))
	a.VMOVUPS(t.lowest, field(a.tile, "lowest"))
	a.VMOVUPS(t.smallest, field(a.tile, "smallest"))
	a.VMOVSS(a.sumOfLanes(t.squares), field(a.tile, "rowSquares").Idx(a.row, floatBytes))
}

// addTo adds to a vector in memory, and spoils terms.
func (g *generator) addTo(sums operand.Mem, terms reg.VecVirtual) {
	g.VADDPS(sums, terms, terms)
	g.VMOVUPS(terms, sums)
}

// sumOfLanes folds a vector in half until its first lane holds the sum.
func (g *generator) sumOfLanes(terms reg.VecVirtual) reg.VecVirtual {
	sum, upper := g.XMM(), g.XMM()
	g.VEXTRACTF128(operand.U8(1), terms, upper)
	g.VADDPS(upper, terms.AsX(), sum)
	g.VMOVHLPS(sum, sum, upper)
	g.VADDPS(upper, sum, sum)
	g.VMOVSHDUP(sum, upper)
	g.VADDSS(upper, sum, sum)
	return sum
}
