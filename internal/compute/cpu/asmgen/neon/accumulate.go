package main

// accumulation emits an accumulator of package cpu, for one row of one tile.
type accumulation struct {
	*generator
	stream
	sum, sumAbs, squares, fourths total
	extremes
	colSquares, exponents register // where those of the next value go
}

func (g *generator) accumulate(f format) {
	g.function("accumulate"+f.name+"NEON", "func(tiles *struct{}, data *byte, rows, cols, pitch, lead int)", func() {
		streams := []stream{g.stream(f, "data", "pitch", "lead")}
		g.eachTileRow("lanes", streams, func(at tileRow) {
			a := g.startAccumulation(streams[0], at)
			g.eachGroup(at, streams, func() {
				for range groupSize / vectorBytes {
					g.scope(a.addSixteen)
				}
			})
			a.finish(at)
		})
	})
}

func (g *generator) startAccumulation(s stream, at tileRow) accumulation {
	a := accumulation{
		generator: g, stream: s, extremes: g.startExtremes(s.format),
		sum: g.total(), sumAbs: g.total(), squares: g.total(), fourths: g.total(),
		colSquares: g.register(), exponents: g.register(),
	}
	g.op("ADD", "$lanes_colSquares", at.lanes, a.colSquares)
	// Rows of exponents lie end to end, so that a narrow tile has fewer to count.
	g.op("MADD", at.row, at.lanes, at.width, a.exponents)
	g.op("ADD", "$lanes_exponents", a.exponents)
	return a
}

// addSixteen takes as many values as fill one vector with their exponents.
func (a accumulation) addSixteen() {
	exponents := a.vector().B16()
	for half := range 2 {
		a.scope(func() {
			stored := a.next(a.source, readSize*a.format.valueSize/vectorBytes)
			for _, patterns := range stored {
				a.addExtremes(a.extremes, patterns)
			}
			values := a.asFloats(a.format, stored)
			// The upper half of a float32 is a BF16, and twice that has the exponent in its upper byte.
			upper := stored[0].H8()
			if a.format.name != bf16.name {
				upper = a.vector().H8()
				a.op("VUZP2", values[1].H8(), values[0].H8(), upper)
			}
			a.op("VADDHN", upper, upper, halfOf(exponents, half))
			a.addPowers(values)
		})
	}
	a.put(a.exponents, exponents)
}

// addPowers spoils the values.
func (a accumulation) addPowers(values []vector) {
	columns := []vector{a.vector(), a.vector()}
	a.op("FLDPQ", a.colSquares.at(0), pair(columns[0], columns[1]))
	for turn, v := range values {
		a.op("VFADD", v, a.sum[turn], a.sum[turn])
		a.op("VFABS", v, v)
		a.op("VFADD", v, a.sumAbs[turn], a.sumAbs[turn])
		a.op("VFMUL", v, v, v)
		a.op("VFADD", v, a.squares[turn], a.squares[turn])
		a.op("VFADD", v, columns[turn], columns[turn])
		a.op("VFMLA", v, v, a.fourths[turn])
	}
	a.put(a.colSquares, columns...)
}

func (a accumulation) finish(at tileRow) {
	a.mergeInto(at.lanes.field("lanes_sum"), "VFADD", a.merged(a.sum))
	a.mergeInto(at.lanes.field("lanes_sumAbs"), "VFADD", a.merged(a.sumAbs))
	a.mergeInto(at.lanes.field("lanes_fourths"), "VFADD", a.merged(a.fourths))
	squares := a.merged(a.squares)
	for range log2(laneCount) {
		a.op("VFADDP", squares, squares, squares)
	}
	a.storeForRow(at, squares, "lanes_rowSquares")
	a.storeExtremes(a.extremes, a.format, at.lanes)
}

// addSquares emits a squareAdder of package cpu.
func (g *generator) addSquares() {
	g.function("addSquaresNEON", "func(sums *[128]float64, parts *[128]float32) float64", func() {
		sums, out, parts, all := g.param("sums"), g.param("sums"), g.param("parts"), total{g.zeros().D2(), g.zeros().D2()}
		g.loop("parts", g.copyOf(tileSide), laneCount, func() {
			kept := g.next(sums, len(all))
			for turn, part := range g.doubles(g.next(parts, 1)[0]) {
				g.op("VFADD", part, kept[turn].D2(), kept[turn].D2())
				g.op("VFADD", part, all[turn], all[turn])
			}
			g.put(out, kept...)
		})
		sum := g.merged(all)
		g.op("VFADDP", sum, sum, sum)
		g.op("FMOVD", sum.scalar(), g.argument("ret"))
	})
}
