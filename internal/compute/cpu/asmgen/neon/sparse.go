package main

import "math/bits"

const (
	signBit    = 1 << 31
	largestF32 = 0x7F7FFFFF
	floatOne   = 0x3F800000
	laneCount  = vectorBytes / floatBytes
)

// magnitudes clears the signs, and keeps all other bits, even of a NaN.
func (g *generator) magnitudes(values vector) vector {
	size := g.vector()
	g.op("VFABS", values, size)
	return size
}

// where is all ones in the lanes in which a comparison of left with right holds.
func (g *generator) where(left vector, comparison string, right vector) vector {
	mask := g.vector()
	g.op(comparison, right, left, mask)
	return mask
}

// between is all ones from least to before end.
func (g *generator) between(size, least, end vector) vector {
	mask := g.where(size, "VCMHS", least)
	g.bitwise("VAND", g.where(end, "VCMHI", size), mask, mask)
	return mask
}

// keepWhere makes +0 of the finite values that the mask leaves out, and spoils it.
func (g *generator) keepWhere(mask, values, size, largest vector) {
	g.bitwise("VORR", g.where(size, "VCMHI", largest), mask, mask)
	g.bitwise("VAND", mask, values, values)
}

// addUnless adds +0 where the mask is set.
func (g *generator) addUnless(mask, values, sums vector) {
	term := g.vector()
	g.bitwise("VBIC", mask, values, term)
	g.op("VFADD", term, sums, sums)
}

func (g *generator) keepMagnitudes() {
	g.twin("keepMagnitudes", "values []float32, least, end uint32", "values", func(s sweep) {
		least, end, largest := g.spread("least"), g.spread("end"), g.words(largestF32)
		s.update([]string{"values"}, []string{"values"}, func(v []vector) {
			size := g.magnitudes(v[0])
			g.keepWhere(g.between(size, least, end), v[0], size, largest)
		})
	})
}

// selectMagnitudes stores whole vectors, of which only the chosen values count. It never stores ahead of its loads.
func (g *generator) selectMagnitudes() {
	g.twin("selectMagnitudes", "values []float32, least, end uint32, selected *int", "values", func(s sweep) {
		source, dst, least, end := g.param("values"), g.param("values"), g.spread("least"), g.spread("end")
		orders, lengths := g.chosenFirst()
		bitOfLane := g.constant("bitOfLane", 1, 0, 0, 0, 2, 0, 0, 0, 4, 0, 0, 0, 8, 0, 0, 0)
		place, number := g.register(), g.register()
		s.each(func() {
			for _, values := range g.next(source, twinVectors) {
				chosen, order := g.between(g.magnitudes(values), least, end), g.vector()
				g.bitwise("VAND", bitOfLane, chosen, chosen)
				g.op("VADDV", chosen, chosen.whole())
				g.op("VMOV", chosen.firstLane(), number)
				g.op("ADD", number.shifted(vectorBytes), orders, place)
				g.load(place.at(0), order)
				g.op("VTBL", order.B16(), list(values.B16()), values.B16())
				g.store(values, dst.at(0))
				g.op("MOVBU", lengths.plus(number), number)
				g.op("ADD", number, dst)
			}
		})
		g.op("SUB", g.param("values"), dst)
		g.op("LSR", log2(floatBytes), dst)
		g.op("MOVD", dst, g.param("selected").at(0))
	})
}

// chosenFirst makes two tables that list, for each mask, the bytes of the lanes that it has, and how many those are.
func (g *generator) chosenFirst() (orders, lengths register) {
	var orderOf, lengthOf []byte
	for mask := range uint(1 << laneCount) {
		var order []byte
		for place := range byte(vectorBytes) {
			if mask>>(place/floatBytes)&1 == 1 {
				order = append(order, place)
			}
		}
		orderOf = append(append(orderOf, order...), make([]byte, vectorBytes-len(order))...)
		lengthOf = append(lengthOf, byte(floatBytes*bits.OnesCount(mask)))
	}
	return g.table("chosenFirst", orderOf), g.table("chosenBytes", lengthOf)
}

func (g *generator) addAgreeing() {
	g.twin("addAgreeing", "total, weights, vote, a []float32, weight float32", "a", func(s sweep) {
		weight, sign, zeros := g.spread("weight"), g.words(signBit), g.zeros()
		s.update([]string{"total", "weights", "vote", "a"}, []string{"total", "weights"}, func(v []vector) {
			total, weights, vote, values := v[0], v[1], v[2], v[3]
			flipped := g.where(zeros, "VFCMGT", vote)
			g.bitwise("VAND", sign, flipped, flipped)
			g.bitwise("VEOR", values, flipped, flipped)
			disagrees := g.where(zeros, "VFCMGE", flipped) // false of a NaN
			g.addUnless(disagrees, values, total)
			g.addUnless(disagrees, weight, weights)
		})
	})
}

func (g *generator) divideOrKeep() {
	g.twin("divideOrKeep", "dst, a, b []float32", "dst", func(s sweep) {
		ones, zeros := g.words(floatOne), g.zeros()
		s.combine(func(a, b vector) {
			g.bitwise("VBIT", g.where(b, "VFCMEQ", zeros), ones, b)
			g.op("VFDIV", b, a, a)
		})
	})
}

func (g *generator) countNonzero() {
	g.twin("countNonzero", "counts, a []float32", "counts", func(s sweep) {
		ones, zeros := g.words(floatOne), g.zeros()
		s.update([]string{"counts", "a"}, []string{"counts"}, func(v []vector) {
			g.addUnless(g.where(v[1], "VFCMEQ", zeros), ones, v[0])
		})
	})
}
