package main

// unpackers emits the kernels of package unpack.
func (g *generator) unpackers() {
	g.unpackFields("unpackOneField", "step_first")
	g.unpackFields("unpackTwoFields", "step_first", "step_second")
	g.expanders()
	g.applyToEach()
	g.transposeBand()
}

// unpackFields takes one step through all the blocks before the next, so that its tables stay in registers.
func (g *generator) unpackFields(name string, fields ...string) {
	g.function(name, "func(dst, blocks *byte, steps []byte, n, count, blockBytes int)", func() {
		step, firstDst, count, blockBytes := g.param("steps"), g.param("dst"), g.param("count"), g.param("blockBytes")
		g.loop("steps", g.param("steps_len"), 1, func() {
			block, dst := g.param("blocks"), g.copyOf(firstDst)
			var readers []func(window int) vector
			for _, field := range fields {
				readers = append(readers, g.fieldReader(step, field, block))
			}
			g.loop("blocks", g.param("n"), 1, func() {
				var codes [2]vector
				for window := range codes {
					codes[window] = readers[0](window)
					for _, read := range readers[1:] {
						g.scope(func() { g.bitwise("VORR", read(window), codes[window], codes[window]) })
					}
				}
				g.op("FSTPQ", pair(codes[0], codes[1]), dst.at(0))
				g.op("ADD", blockBytes, block)
				g.op("ADD", count, dst)
			})
			g.op("ADD", 2*vectorBytes, firstDst)
			g.op("ADD", "$step__size", step)
		})
	})
}

// fieldReader loads a stepField. The function that it returns emits the reading of one of its windows from a block.
func (g *generator) fieldReader(step register, field string, block register) func(window int) vector {
	part := func(name string) string { return step.field(field + "+stepField_" + name) }
	halves := func(name string) [2]vector { return [2]vector{g.loaded(part(name)), g.loaded(part(name + "+16"))} }
	shuffles := [...][2]vector{halves("earlyBytes"), halves("lateBytes")}
	factors := [...][2]vector{halves("earlyFactors"), halves("lateFactors")}
	masks, starts := halves("mask"), [...]register{g.copyOf(part("windows")), g.copyOf(part("windows+8"))}
	return func(window int) vector {
		codes := g.vector()
		g.scope(func() {
			start, stored := g.register(), g.vector()
			g.op("ADD", starts[window], block, start)
			g.load(start.at(0), stored)
			for i, words := range []vector{codes, stored} {
				g.op("VTBL", shuffles[i][window].B16(), list(stored.B16()), words.B16())
				g.op("VMUL", factors[i][window].H8(), words.H8(), words.H8())
			}
			g.bitwise("VUZP2", stored, codes, codes)
			g.bitwise("VAND", masks[window], codes, codes)
		})
		return codes
	}
}

// transposeBand turns 16 rows, four columns at a time.
func (g *generator) transposeBand() {
	const side, bandRows = 4, 16
	g.function("transposeBand", "func(dst, src *byte, cols, dstStride, srcStride int)", func() {
		dst, src, dstStride, srcStride := g.param("dst"), g.param("src"), g.param("dstStride"), g.param("srcStride")
		g.loop("columns", g.param("cols"), side, func() {
			row, squares := g.copyOf(src), make([][]vector, bandRows/side)
			for i := range squares {
				squares[i] = g.vectors(side)
				for _, v := range squares[i] {
					g.load(row.at(0), v)
					g.op("ADD", srcStride, row)
				}
				g.turn(squares[i])
			}
			for col := range side {
				for i := 0; i < len(squares); i += 2 {
					g.op("FSTPQ", pair(squares[i][col], squares[i+1][col]), dst.at(i*vectorBytes))
				}
				g.op("ADD", dstStride, dst)
			}
			g.op("ADD", vectorBytes, src)
		})
	})
}

// turn transposes four vectors in place.
func (g *generator) turn(square []vector) {
	g.scope(func() {
		mixed := g.vectors(len(square))
		for _, round := range [][2][]vector{{square, mixed}, {mixed, square}} {
			from, to := round[0], round[1]
			g.zip(from[0], from[2], to[0], to[1])
			g.zip(from[1], from[3], to[2], to[3])
		}
	})
}

// zip interleaves the lanes of a and b. The lower result must be in a register of its own.
func (g *generator) zip(a, b, lower, upper vector) {
	g.op("VZIP1", b, a, lower)
	g.op("VZIP2", b, a, upper)
}
