package main

import "math"

// leastSquarable is a magnitude whose square, divided among 64 × 64 values, is still a normal float32.
const leastSquarable = 0x1p-50

// coarsen emits the functions of a coarsener.
func (g *generator) coarsen() {
	for _, f := range formats {
		g.addColumns(f)
	}
	g.mergePairs()
	g.average()
}

// columnTotals points to the sums, the squares, the lowest and the highest of the argument t.
func (g *generator) columnTotals() (pointers [4]register) {
	for i, name := range [...]string{"sum", "squares", "lowest", "highest"} {
		pointers[i] = g.param("t")
		g.op("ADD", "$totals_"+name, pointers[i])
	}
	return pointers
}

// addColumns goes down sixteen columns at a time, with their totals in registers.
func (g *generator) addColumns(f format) {
	const vectors, columns = 4, 16
	g.function("addColumns"+f.name+"NEON", "func(t, data *byte, rows, cols, pitch, lead int)", func() {
		pointers, top, pitch, lead := g.columnTotals(), g.param("data"), g.param("pitch"), g.param("lead")
		g.loop("columns", g.param("cols"), columns, func() {
			var running [len(pointers)][]vector
			for i, pointer := range pointers {
				running[i] = g.vectors(vectors)
				g.op("VLD1", pointer.at(0), list(running[i]...))
			}
			source := g.copyOf(top)
			g.loop("rows", g.param("rows"), 1, func() {
				ahead, stored := g.register(), g.vectors(columns*f.valueSize/vectorBytes)
				g.op("ADD", lead, source, ahead)
				g.op("PRFM", ahead.at(0), "PLDL2KEEP")
				g.op("VLD1.P", source.plus(pitch), list(stored...))
				for k, values := range g.asFloats(f, stored) {
					g.op("VFADD", values, running[0][k], running[0][k])
					g.op("VFMLA", values, values, running[1][k])
					g.op("VFMIN", values, running[2][k], running[2][k])
					g.op("VFMAX", values, running[3][k], running[3][k])
				}
			})
			for i, pointer := range pointers {
				g.put(pointer, running[i]...)
			}
			g.op("ADD", columns*f.valueSize, top)
		})
	})
}

func (g *generator) mergePairs() {
	g.function("mergePairsNEON", "func(t *byte, count int)", func() {
		from, to := g.columnTotals(), g.columnTotals()
		g.loop("vector", g.param("count"), vectorBytes/floatBytes, func() {
			for i, merge := range [...]string{"VFADDP", "VFADDP", "VFMINP", "VFMAXP"} {
				pairs := g.next(from[i], 2)
				g.op(merge, pairs[1], pairs[0], pairs[0])
				g.put(to[i], pairs[0])
			}
		})
	})
}

func (g *generator) average() {
	g.function("averageNEON", "func(t *byte, count int, area float32) bool", func() {
		pointers, area, zeros := g.columnTotals(), g.spread("area"), g.zeros()
		infinity, least := g.words(math.Float32bits(float32(math.Inf(1)))), g.words(math.Float32bits(leastSquarable))
		allSure := g.words(math.MaxUint32)
		g.loop("vector", g.param("count"), vectorBytes/floatBytes, func() {
			mean, rms, lowest := g.loaded(pointers[0].at(0)), g.loaded(pointers[1].at(0)), g.loaded(pointers[2].at(0))
			largest, depth := g.next(pointers[3], 1)[0], g.vector()
			g.op("VFABS", lowest, depth)
			g.op("VFMAX", depth, largest, largest)

			sure, squarable, isZero := g.vector(), g.vector(), g.vector()
			g.op("VFCMGT", rms, infinity, sure)
			g.op("VFCMGE", least, largest, squarable)
			g.op("VFCMEQ", zeros, largest, isZero)
			g.bitwise("VORR", isZero, squarable, squarable)
			g.bitwise("VAND", squarable, sure, sure)
			g.bitwise("VAND", sure, allSure, allSure)

			g.op("VFDIV", area, mean, mean)
			g.op("VFDIV", area, rms, rms)
			g.op("VFSQRT", rms, rms)
			g.op("VFMIN", largest, rms, rms)
			g.bitwise("VORN", sure, rms, rms)    // all ones is a NaN
			g.op("VFADD", zeros, lowest, lowest) // −0 becomes +0
			for i, figure := range []vector{mean, rms, lowest} {
				g.put(pointers[i], figure)
			}
		})
		doubtful := g.register()
		g.op("VUMINV", allSure, allSure.scalar())
		g.op("VMOV", allSure.firstLane(), doubtful)
		g.op("CMPW", 0, doubtful)
		g.op("CSET", "EQ", doubtful)
		g.op("MOVB", doubtful, g.argument("ret"))
	})
}
