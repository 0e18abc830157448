package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// accumulation emits an accumulator of package cpu.
type accumulation struct {
	*generator
	format format

	strip, lead reg.Register
	sources     [stripRows]reg.Register // the next value of each row
	tile        reg.Register            // their lanes

	absMask, allOnes, minusTwo, upperBytes, upperHalves operand.Op

	zero reg.VecVirtual // only for BF16
}

func (g *generator) accumulate(format format) {
	const signature = "func(tiles *struct{}, data *byte, rows, cols, pitch, lead int)"
	g.function("accumulate"+format.name, signature, func() {
		a := accumulation{
			generator: g, format: format,
			absMask:     g.invariant("absMask", 0xFF, 0xFF, 0xFF, 0x7F),
			allOnes:     g.invariant("allOnes", 0xFF),
			minusTwo:    g.invariant("minusTwo16", 0xFE, 0xFF),
			upperBytes:  g.invariant("upperBytes", 0, 0xFF),
			upperHalves: g.invariant("upperHalves", 0, 0, 0xFF, 0xFF),
		}
		if format.name == bf16.name {
			a.zero = g.zeros()
		}
		if a.isNarrow() {
			a.eachLanes("start", a.startPatterns)
		}
		a.lead = a.param("lead")
		a.eachStrip(stripRows, func(strip reg.Register) {
			a.strip = strip
			a.findRows()
			a.eachLanes("tile", a.addTileStrip)
		})
		a.eachLanes("end", func(reg.Register) {
			a.endExtremes()
			if format.name == bf16.name {
				a.orderColumns()
			}
		})
	})
}

func (a *accumulation) isNarrow() bool { return a.format.valueSize == halfBytes }

func (a *accumulation) field(name string) operand.Mem { return fieldOf("lanes", a.tile, name) }

// eachLanes points a.tile at each tile's lanes in turn.
func (a *accumulation) eachLanes(label string, body func(width reg.Register)) {
	a.tile = a.param("tiles")
	a.eachTile(label, func(width reg.Register) {
		body(width)
		a.LEAQ(a.field("_size"), a.tile)
	})
}

// findRows sets the sources. Those that lie past the last row read zeros, which add nothing to any sum.
func (a *accumulation) findRows() {
	row, apart := a.copyOf(a.strip), a.stripCount(stripRows)
	for i := range a.sources {
		source := a.param("pitch")
		a.IMULQ(row, source)
		a.ADDQ(a.param("data"), source)
		zeros := a.GP64()
		a.LEAQ(operand.NewDataAddr(operand.Symbol{Name: "·zeroRow"}, 0), zeros)
		a.CMPQ(row, a.param("rows"))
		a.CMOVQCC(zeros, source)
		a.ADDQ(apart, row)
		a.sources[i] = source
	}
}

// totals is the state of one strip of one tile.
type totals struct {
	sum, sumAbs reg.VecVirtual
	fourths     [2]reg.VecVirtual // one would wait for itself at each step
	rowSquares  [stripRows]reg.VecVirtual
	extremes
}

// addTileStrip starts the sums afresh rather than from those of the tile, which keeps chains of rounding short.
func (a *accumulation) addTileStrip(width reg.Register) {
	// Strips of exponents lie end to end, so that a narrow tile has fewer to count.
	exponents := a.copyOf(a.strip)
	a.IMULQ(width, exponents)
	a.LEAQ(a.field("exponents").Idx(exponents, stripRows), exponents)

	t := totals{sum: a.zeros(), sumAbs: a.zeros(), fourths: [2]reg.VecVirtual{a.zeros(), a.zeros()}, extremes: a.loadExtremes()}
	for row := range t.rowSquares {
		t.rowSquares[row] = a.zeros()
	}
	col := a.counter()
	a.loop("group", col, width, func() {
		a.addGroup(t, a.field("colSquares").Idx(col, floatBytes), operand.Mem{Base: exponents}.Idx(col, stripRows))
		a.ADDQ(operand.U8(groupSize), col)
	})

	a.storeExtremes(t.extremes)
	a.addTo(a.field("sum"), t.sum)
	a.addTo(a.field("sumAbs"), t.sumAbs)
	a.VADDPS(t.fourths[1], t.fourths[0], t.fourths[0])
	a.addTo(a.field("fourths"), t.fourths[0])
	rowSquares := a.sumsOfFour(t.rowSquares)
	a.eachRowOf(a.strip, stripRows, a.field("rowSquares"), func(i int, place operand.Mem) {
		a.VEXTRACTPS(operand.U8(i), rowSquares, place)
	})
}

// addGroup takes groupSize columns of the strip.
func (a *accumulation) addGroup(t totals, colSquares, exponents operand.Mem) {
	for _, source := range a.sources {
		a.prefetchGroup(a.format, source, a.lead)
	}
	spill := func(vector reg.VecVirtual) {
		a.VMOVUPS(vector, exponents)
		exponents = exponents.Offset(a.set.vectorBytes)
	}
	for col := 0; col < groupSize; col += a.floatsPerVector() {
		if a.isNarrow() && col%(2*a.floatsPerVector()) == 0 {
			a.addPatterns(t.extremes, col, spill)
		}
		a.addColumns(t, col, colSquares.Offset(col*floatBytes), spill)
	}
	for _, source := range a.sources {
		a.ADDQ(operand.U32(groupSize*a.format.valueSize), source)
	}
}

// address is that of a column of the group.
func (a *accumulation) address(row, col int) operand.Mem {
	return operand.Mem{Base: a.sources[row], Disp: col * a.format.valueSize}
}

// widen returns one of the vectors of float32 that a run of values makes, the one for col and the columns after it.
// Of BF16 it has other columns, as the cheapest shuffle leaves them: see orderColumns.
func (a *accumulation) widen(run operand.Mem, col int) reg.VecVirtual {
	if a.format.name != bf16.name {
		return a.format.reader(a.generator)(run.Offset(col * a.format.valueSize))
	}
	values, within := a.vector(), col%(2*a.floatsPerVector())
	patterns := run.Offset((col - within) * halfBytes)
	if within == 0 {
		a.VPUNPCKLWD(patterns, a.zero, values)
	} else {
		a.VPUNPCKHWD(patterns, a.zero, values)
	}
	return values
}

// orderColumns undoes the order that widen gives to BF16: of two vectors, the first has the first four of every eight.
func (a *accumulation) orderColumns() {
	const pieceBytes = 16
	pieces := make([]reg.VecVirtual, 2*a.set.vectorBytes/pieceBytes)
	for start := 0; start < tileSide*floatBytes; start += 2 * a.set.vectorBytes {
		squares := a.field("colSquares").Offset(start)
		for i := range pieces {
			pieces[i] = a.XMM()
			a.VMOVUPS(squares.Offset(i%2*a.set.vectorBytes+i/2*pieceBytes), pieces[i])
		}
		for i, piece := range pieces {
			a.VMOVUPS(piece, squares.Offset(i*pieceBytes))
		}
	}
}

// addColumns takes one vector of float32 from each row. It goes by pairs, which halves the additions that wait for
// each other, and in an order that needs no more registers than AVX2 has.
func (a *accumulation) addColumns(t totals, col int, colSquares operand.Mem, spill func(reg.VecVirtual)) {
	var columns operand.Op = colSquares
	var exponents []reg.VecVirtual
	for row := 0; row < stripRows; row += 2 {
		pair := [2]reg.VecVirtual{a.widen(a.address(row, 0), col), a.widen(a.address(row+1, 0), col)}
		a.addBoth(pair, t.sum)
		for _, values := range pair {
			a.takeMagnitudes(t.extremes, values)
		}
		a.addBoth(pair, t.sumAbs)
		if a.format.name != bf16.name {
			exponents = append(exponents, a.exponentWords(pair))
		}
		if len(exponents) == 2 {
			a.VPACKUSWB(exponents[1], exponents[0], exponents[0])
			spill(exponents[0])
		}
		for i, values := range pair {
			a.VMULPS(values, values, values)
			a.VADDPS(values, t.rowSquares[row+i], t.rowSquares[row+i])
			a.VFMADD231PS(values, values, t.fourths[i])
		}
		a.VADDPS(pair[1], pair[0], pair[0])
		a.VADDPS(columns, pair[0], pair[0])
		columns = pair[0]
	}
	a.VMOVUPS(columns, colSquares)
}

func (g *generator) addBoth(pair [2]reg.VecVirtual, sum reg.VecVirtual) {
	both := g.vector()
	g.VADDPS(pair[0], pair[1], both)
	g.VADDPS(both, sum, sum)
}
