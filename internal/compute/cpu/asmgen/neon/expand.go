package main

// leveller loads one step of codes, moves the pointer past them, and gives their levels.
type leveller func(codes register) []vector

func (g *generator) expanders() {
	g.expand("SignedByEights", 8, func(register) leveller { return g.integerLevels("VSXTL", 1) })
	g.expand("Signed", 16, func(register) leveller { return g.integerLevels("VSXTL", 2) })
	g.expand("Unsigned", 16, func(register) leveller { return g.integerLevels("VUXTL", 2) })
	g.expand("Sixteen", 16, g.sixteenLevels)
	g.expand("E4M3", 16, g.levelsOfE4M3)
	g.expand("E5M2", 16, g.levelsOfE5M2)
}

func (g *generator) expand(name string, step int, newLeveller func(job register) leveller) {
	g.function("expand"+name, "func(job *byte)", func() {
		job := g.param("job")
		ofJob := func(name string) register { return g.copyOf(job.field("expansion_" + name)) }
		levelsAt := newLeveller(job)
		dst, codes, size := ofJob("dst"), ofJob("codes"), ofJob("size")
		zeros, scales, biases := ofJob("zeros"), ofJob("scales"), ofJob("biases")
		nextFactor := func(factors register) vector {
			factor := g.vector()
			g.op("VLD1R.P", factors.at(floatBytes), list(factor))
			return factor
		}
		g.loop("groups", ofJob("groups"), 1, func() {
			zero, scale, bias := nextFactor(zeros), nextFactor(scales), nextFactor(biases)
			g.loop("values", g.copyOf(size), step, func() {
				levels := levelsAt(codes)
				for _, some := range levels {
					g.applyFactors(some, zero, scale, bias)
				}
				g.put(dst, levels...)
			})
		})
	})
}

func (g *generator) applyFactors(levels, zero, scale, bias vector) {
	g.op("VFSUB", zero, levels, levels)
	g.op("VFMUL", scale, levels, levels)
	g.op("VFADD", bias, levels, levels)
}

func (g *generator) applyToEach() {
	const vectors = 4
	g.function("applyToEach", "func(values, zeros, scales, biases *float32, count int)", func() {
		dst, values, zeros, scales, biases := g.param("values"), g.param("values"), g.param("zeros"), g.param("scales"), g.param("biases")
		g.loop("values", g.param("count"), vectors*vectorBytes/floatBytes, func() {
			levels, zero, scale, bias := g.next(values, vectors), g.next(zeros, vectors), g.next(scales, vectors), g.next(biases, vectors)
			for i := range levels {
				g.applyFactors(levels[i], zero[i], scale[i], bias[i])
			}
			g.put(dst, levels...)
		})
	})
}

// widened doubles the width of the lanes of one half of a vector, and moves them up if given a distance.
func (g *generator) widened(mnemonic string, v vector, half int, distance ...any) vector {
	wide := g.vector().as(2*v.laneBytes, v.lanes/2)
	if _, isMissing := missing[mnemonic]; !isMissing && half == 1 {
		mnemonic += "2"
	}
	g.op(mnemonic, append(distance, halfOf(v, half), wide)...)
	return wide
}

// integerLevels takes one half of a vector of codes, or both.
func (g *generator) integerLevels(widen string, halves int) leveller {
	return func(source register) (levels []vector) {
		codes := g.vector().as(1, halves*vectorBytes/2)
		g.op("VLD1.P", source.at(codes.lanes), list(codes))
		for half := range halves {
			words := g.widened(widen, codes.B16(), half)
			for quarter := range 2 {
				some := g.widened(widen, words, quarter)
				g.op("VSCVTF", some, some)
				levels = append(levels, some)
			}
		}
		return levels
	}
}

// sixteenLevels looks up each byte of the levels apart, and interleaves them.
func (g *generator) sixteenLevels(job register) leveller {
	planes := g.next(g.copyOf(job.field("expansion_planes")), floatBytes)
	return func(source register) []vector {
		codes, bytes, words := g.next(source, 1)[0], g.vectors(floatBytes), g.vectors(floatBytes)
		for i, plane := range planes {
			g.op("VTBL", codes.B16(), list(plane.B16()), bytes[i].B16())
		}
		g.zip(bytes[0].B16(), bytes[1].B16(), words[0].B16(), words[1].B16())
		g.zip(bytes[2].B16(), bytes[3].B16(), words[2].B16(), words[3].B16())
		levels := bytes
		g.zip(words[0].H8(), words[2].H8(), levels[0].H8(), levels[1].H8())
		g.zip(words[1].H8(), words[3].H8(), levels[2].H8(), levels[3].H8())
		return levels
	}
}

// levelsOfE4M3 reads a code as an F16 whose exponent lacks its top bit, and so is 256 times too small.
func (g *generator) levelsOfE4M3(register) leveller {
	withoutCopyOfSign, twoToTheEight := g.words(0xBF80BF80), g.words(0x43800000)
	widen := g.halvesWithOneNaN(0x7E << 7)
	return func(source register) (levels []vector) {
		codes := g.next(source, 1)[0].B16()
		for half := range 2 {
			halves := g.widened("VSSHLL", codes, half, 7)
			g.bitwise("VAND", withoutCopyOfSign, halves, halves)
			levels = append(levels, widen(halves)...)
		}
		for _, some := range levels {
			g.op("VFMUL", twoToTheEight, some, some)
		}
		return levels
	}
}

// levelsOfE5M2 reads a code as the upper byte of an F16.
func (g *generator) levelsOfE5M2(register) leveller {
	widen := g.halvesWithOneNaN(0x7C << 8)
	return func(source register) []vector {
		codes := g.next(source, 1)[0].B16()
		return append(widen(g.widened("VSHLL", codes, 0, 8)), widen(g.widened("VSHLL", codes, 1, 8))...)
	}
}

// halvesWithOneNaN widens a vector of F16, and takes every magnitude above largest for the NaN that Go's tables hold.
func (g *generator) halvesWithOneNaN(largest uint32) func(halves vector) []vector {
	magnitude, limit, nan := g.words(0x7FFF7FFF), g.words(largest<<16|largest), g.words(0x7E007E00)
	return func(halves vector) []vector {
		isNaN, levels := g.vector().H8(), g.vectors(2)
		g.bitwise("VAND", magnitude, halves, isNaN)
		g.op("VCMHI", limit.H8(), isNaN, isNaN)
		g.bitwise("VBIT", isNaN, nan, halves)
		for half, some := range levels {
			g.widenF16(halves, half, some)
		}
		return levels
	}
}
