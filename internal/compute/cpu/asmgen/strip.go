package main

import (
	"math/bits"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Statistics and comparisons walk a panel of tiles in strips, each from end to end, and swap the running state of one
// tile for that of the next every 128 columns.
//
// A strip is a few rows, spread evenly down the panel. They share the cost of a swap, and since each goes on where one
// of the strip before ended, memory is read in long streams however narrow the matrix is.
const (
	tileSide  = 128
	lineBytes = 64
	// groupSize is the number of columns that a kernel takes in one step.
	groupSize = 32
	// Four streams are the fastest: more compete for the ways of the first-level cache.
	stripRows     = 4
	pairStripRows = 2
)

// stripCount is also the distance between the rows of a strip. The last strips may lack some.
func (g *generator) stripCount(height int) reg.Register {
	count := g.param("rows")
	g.ADDQ(operand.U8(height-1), count)
	g.SHRQ(operand.U8(bits.TrailingZeros(uint(height))), count)
	return count
}

// eachStrip repeats body with the number of each strip, which is that of its first row.
func (g *generator) eachStrip(height int, body func(strip reg.Register)) {
	strip := g.counter()
	g.Label("strip")
	body(strip)
	g.INCQ(strip)
	g.CMPQ(strip, g.stripCount(height))
	g.JCS(operand.LabelRef("strip"))
}

// eachTile cuts the parameter cols into tiles, and repeats body with the width of each.
func (g *generator) eachTile(label string, body func(width reg.Register)) {
	remaining := g.param("cols")
	g.Label(label)
	width := g.GP64()
	g.MOVQ(operand.U32(tileSide), width)
	g.CMPQ(remaining, width)
	g.CMOVQLT(remaining, width)
	body(width)
	g.SUBQ(width, remaining)
	g.JNE(operand.LabelRef(label))
}

// eachRowOf visits the places of a strip's rows in an array that has 32 bits for each row of a tile.
func (g *generator) eachRowOf(strip reg.Register, height int, array operand.Mem, visit func(i int, place operand.Mem)) {
	row, apart := g.copyOf(strip), g.stripCount(height)
	for i := range height {
		if i > 0 {
			g.ADDQ(apart, row)
		}
		visit(i, array.Idx(row, floatBytes))
	}
}

// prefetchGroup fetches a group of values that lies lead bytes past source.
func (g *generator) prefetchGroup(f format, source, lead reg.Register) {
	for line := 0; line < groupSize*f.valueSize; line += lineBytes {
		g.PREFETCHT0(operand.Mem{Base: source, Disp: line}.Idx(lead, 1))
	}
}
