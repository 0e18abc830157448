package main

func (g *generator) keepByChance() {
	g.twin("keepByChance", "values, chances []float32, first, key uint32", "values", func(s sweep) {
		counters, key := g.spread("first"), g.spread("key")
		g.op("VADD", g.constant("laneNumbers", 0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0), counters, counters)
		stride, unitOf24Bits, largest := g.words(laneCount), g.words(0x33800000), g.words(largestF32)
		factors := [2]vector{g.words(0x85EBCA6B), g.words(0xC2B2AE35)}
		s.update([]string{"values", "chances"}, []string{"values"}, func(v []vector) {
			values, chances := v[0], v[1]
			draws := g.scrambled(counters, factors)
			g.bitwise("VEOR", key, draws, draws)
			draws = g.scrambled(draws, factors)
			g.op("VUSHR", 8, draws, draws)
			g.op("VUCVTF", draws, draws)
			g.op("VFMUL", unitOf24Bits, draws, draws)
			g.keepWhere(g.where(chances, "VFCMGT", draws), values, g.magnitudes(values), largest)
			g.op("VADD", stride, counters, counters)
		})
	})
}

func (g *generator) scrambled(words vector, factors [2]vector) vector {
	for i, shift := range []int{16, 13, 16} {
		next := g.vector()
		g.op("VUSHR", shift, words, next)
		g.bitwise("VEOR", words, next, next)
		if i < len(factors) {
			g.op("VMUL", factors[i], next, next)
		}
		words = next
	}
	return words
}
