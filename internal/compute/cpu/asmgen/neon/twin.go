package main

// sweep is the loop of a twin: a function that does the beginning of what a loop in plain Go does, to the same bits.
// It takes slices, and returns how many of their values it has done.
type sweep struct {
	*generator
	count register
}

// twin emits a function that does twinStep values at a time, as many as the slice called length has whole
// steps. It does none unless the package's hasNEON is set, so it needs no wrapper.
func (g *generator) twin(name, params, length string, body func(sweep)) {
	g.function(name+"Vectors", "func("+params+") int", func() {
		s, end := sweep{generator: g, count: g.register()}, g.label("end")
		g.op("MOVBU", "·hasNEON(SB)", s.count)
		g.op("CBZ", s.count, end)
		g.op("MOVD", g.argument(length+"_len"), s.count)
		g.op("ANDS", -twinStep, s.count)
		g.op("BEQ", end)
		body(s)
		g.place(end)
		g.op("MOVD", s.count, g.argument("ret"))
	})
}

// each emits the loop. The body moves its pointers on, as next and put do.
func (s sweep) each(body func()) { s.loop("values", s.copyOf(s.count), twinStep, body) }
