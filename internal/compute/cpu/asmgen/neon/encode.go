package main

// rounder turns two vectors of float32, which it may overwrite, into what is stored.
type rounder func(values []vector) []vector

// encoders emits the twins of vector.Encode.
func (g *generator) encoders() {
	g.encode(bf16, 0x7F7F7FFF, g.roundToBF16)
	g.encode(f16, 0x477FEFFF, func() rounder {
		return func(values []vector) []vector {
			halves := g.vector().H8()
			for half, v := range values {
				g.op("VFCVTN", v, halfOf(halves, half))
			}
			return []vector{halves}
		}
	})
	g.encode(f32, largestF32, func() rounder { return func(values []vector) []vector { return values } })
}

// encode emits a twin that claims no values if the magnitude of any has bits above largest, which is the last to round
// to a finite value. So NaN and overflow are left to plain Go.
func (g *generator) encode(to format, largest int, newRounder func() rounder) {
	g.twin("encode"+to.name, "dst []byte, values []float32", "values", func(s sweep) {
		dst, source, round, seen := g.param("dst"), g.param("values"), newRounder(), g.zeros()
		s.each(func() {
			values := g.next(source, twinVectors)
			size, other := g.magnitudes(values[0]), g.magnitudes(values[1])
			g.op("VUMAX", other, size, size)
			g.op("VUMAX", size, seen, seen)
			g.put(dst, round(values)...)
		})
		most := g.register()
		g.op("VUMAXV", seen, seen.scalar())
		g.op("VMOV", seen.firstLane(), most)
		g.op("CMP", g.copyOf(largest), most)
		g.op("CSEL", "HI", "ZR", s.count, s.count)
	})
}

// roundToBF16 adds just under half of the last place that is kept, and that place's own bit to make ties even.
func (g *generator) roundToBF16() rounder {
	lastPlace, underHalf := g.words(1<<16), g.words(0x7FFF)
	return func(values []vector) []vector {
		halves, isOdd := g.vector().H8(), g.vector()
		for half, v := range values {
			g.op("VCMTST", lastPlace, v, isOdd)
			g.op("VSUB", isOdd, v, v) // true is −1
			g.op("VADDHN", underHalf, v, halfOf(halves, half))
		}
		return []vector{halves}
	}
}
