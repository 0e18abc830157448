package main

// extremes are those of one row of one tile, with zero taken in. They are found among the stored patterns, as
// integers, so that a 16-bit type has eight to an instruction.
type extremes struct {
	highest  vector // the greatest as a signed integer
	lowest   vector // the greatest as an unsigned one, since negative values have the top bit
	smallest vector // twice the least magnitude, minus one so that zero wraps round
	allOnes  vector
}

func (g *generator) startExtremes(f format) extremes {
	patterns := func(v vector) vector { return v.as(f.valueSize, vectorBytes/f.valueSize) }
	e := extremes{patterns(g.zeros()), patterns(g.vector()), patterns(g.vector()), patterns(g.vector())}
	g.op("VMOVI", 0xFF, e.allOnes.B16())
	g.op("VMOVI", 0xFF, e.smallest.B16())
	g.op("VSHL", 8*f.valueSize-1, e.allOnes, e.lowest)
	return e
}

func (g *generator) addExtremes(e extremes, stored vector) {
	g.scope(func() {
		patterns, size := stored.like(e.highest), g.vector().like(e.highest)
		g.op("VSMAX", patterns, e.highest, e.highest)
		g.op("VUMAX", patterns, e.lowest, e.lowest)
		g.op("VADD", patterns, patterns, size)
		g.op("VADD", e.allOnes, size, size)
		g.op("VUMIN", size, e.smallest, e.smallest)
	})
}

// storeExtremes merges them with those of the tile, which are float32.
func (g *generator) storeExtremes(e extremes, f format, lanes register) {
	g.op("VSUB", e.allOnes, e.smallest, e.smallest)
	g.op("VUSHR", 1, e.smallest, e.smallest)
	smallest := g.asFloats(f, []vector{e.smallest})
	for _, magnitudes := range smallest {
		g.op("VADD", e.allOnes.S4(), magnitudes, magnitudes)
	}
	g.mergeAllInto(lanes.field("lanes_smallest"), "VUMIN", smallest)
	g.mergeAllInto(lanes.field("lanes_highest"), "VFMAX", g.asFloats(f, []vector{e.highest}))
	g.mergeAllInto(lanes.field("lanes_lowest"), "VFMIN", g.asFloats(f, []vector{e.lowest}))
}

func (g *generator) mergeAllInto(address, mnemonic string, vectors []vector) {
	for _, v := range vectors[1:] {
		g.op(mnemonic, v, vectors[0], vectors[0])
	}
	g.mergeInto(address, mnemonic, vectors[0])
}
