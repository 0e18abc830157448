package main

// decoders emits the twins of package tensor.
func (g *generator) decoders() {
	for _, from := range formats {
		g.decode(from, "32", func(values vector) []vector { return []vector{values} })
		g.decode(from, "64", g.doubles)
	}
}

func (g *generator) decode(from format, bits string, convert func(values vector) []vector) {
	const quietNaN = 0x7FC00000
	g.twin("decode"+from.name+"To"+bits, "data []byte, dst []float"+bits, "dst", func(s sweep) {
		data, dst := g.param("data"), g.param("dst")
		mend := func(vector) {}
		if from.name == f16.name {
			mend = g.replaceNaNs(g.words(quietNaN)) // the table that plain Go decodes with has only one
		}
		s.each(func() {
			var decoded []vector
			for _, values := range g.read(from, data) {
				mend(values)
				decoded = append(decoded, convert(values)...)
			}
			g.put(dst, decoded...)
		})
	})
}

func (g *generator) replaceNaNs(with vector) func(values vector) {
	return func(values vector) {
		isNumber := g.vector()
		g.op("VFCMEQ", values, values, isNumber)
		g.bitwise("VBIF", isNumber, with, values)
	}
}
