package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// leveller loads one step of codes, and gives their levels.
type leveller func(codes operand.Mem) []reg.VecVirtual

func (g *generator) expanders() {
	g.expand("SignedByEights", 8, func(reg.Register) leveller { return g.integerLevels(g.VPMOVSXBD, 1) })
	g.expand("Signed", 16, func(reg.Register) leveller { return g.integerLevels(g.VPMOVSXBD, 2) })
	g.expand("Unsigned", 16, func(reg.Register) leveller { return g.integerLevels(g.VPMOVZXBD, 2) })
	g.expand("Sixteen", 16, g.sixteenLevels)
	g.expand("E4M3", 16, g.levelsOfE4M3)
	g.expand("E5M2", 16, g.levelsOfE5M2)
}

func (g *generator) expand(name string, step int, newLeveller func(job reg.Register) leveller) {
	g.kernel("expand"+name, "func(job *byte)", func() {
		job := g.param("job")
		levelsAt := newLeveller(job)
		value, end, group, groups := g.counter(), g.counter(), g.counter(), g.ofJob(job, "groups")
		dst, codes := at(g.ofJob(job, "dst")).Idx(value, floatBytes), at(g.ofJob(job, "codes")).Idx(value, 1)
		zeros, scales, biases, size := g.ofJob(job, "zeros"), g.ofJob(job, "scales"), g.ofJob(job, "biases"), g.ofJob(job, "size")
		ofGroup := func(factors reg.Register) reg.VecVirtual {
			factor := g.vector()
			g.VBROADCASTSS(at(factors).Idx(group, floatBytes), factor)
			return factor
		}
		g.loop("groups", group, groups, func() {
			zero, scale, bias := ofGroup(zeros), ofGroup(scales), ofGroup(biases)
			g.ADDQ(size, end)
			g.loop("values", value, end, func() {
				for i, levels := range levelsAt(codes) {
					g.applyFactors(levels, zero, scale, bias)
					g.VMOVUPS(levels, dst.Offset(i*g.set.vectorBytes))
				}
				g.ADDQ(operand.U8(step), value)
			})
			g.INCQ(group)
		})
	})
}

func (g *generator) ofJob(job reg.Register, name string) reg.Register {
	loaded := g.GP64()
	g.MOVQ(fieldOf("expansion", job, name), loaded)
	return loaded
}

func (g *generator) applyFactors(levels reg.VecVirtual, zero, scale, bias operand.Op) {
	g.VSUBPS(zero, levels, levels)
	g.VMULPS(scale, levels, levels)
	g.VADDPS(bias, levels, levels)
}

func (g *generator) applyToEach() {
	g.kernel("applyToEach", "func(values, zeros, scales, biases *float32, count int)", func() {
		index, count := g.counter(), g.param("count")
		floats := func(name string) operand.Mem { return at(g.param(name)).Idx(index, floatBytes) }
		values, zeros, scales, biases := floats("values"), floats("zeros"), floats("scales"), floats("biases")
		g.loop("values", index, count, func() {
			levels := g.loaded(values)
			g.applyFactors(levels, zeros, scales, biases)
			g.VMOVUPS(levels, values)
			g.ADDQ(operand.U8(g.floatsPerVector()), index)
		})
	})
}

func (g *generator) integerLevels(widen func(...operand.Op), vectors int) leveller {
	return func(codes operand.Mem) (levels []reg.VecVirtual) {
		for i := range vectors {
			some := g.vector()
			widen(codes.Offset(i*g.floatsPerVector()), some)
			g.VCVTDQ2PS(some, some)
			levels = append(levels, some)
		}
		return levels
	}
}

// sixteenLevels looks up each byte of the levels apart, which is faster than VPERMPS where that crosses halves slowly.
func (g *generator) sixteenLevels(job reg.Register) leveller {
	var planes [floatBytes]reg.VecVirtual
	table := at(g.ofJob(job, "planes"))
	for i := range planes {
		planes[i] = g.vector()
		g.VBROADCASTI128(table.Offset(i*halfVectorBytes), planes[i])
	}
	// Interleaving stays within the halves of a vector, so each half is first dealt the codes that will end in it.
	deal := g.loaded(g.constant("dealCodes",
		0, 1, 2, 3, 8, 9, 10, 11, 0, 0, 0, 0, 0, 0, 0, 0,
		4, 5, 6, 7, 12, 13, 14, 15, 0, 0, 0, 0, 0, 0, 0, 0))
	return func(source operand.Mem) []reg.VecVirtual {
		codes := g.vector()
		g.VBROADCASTI128(source, codes)
		g.VPSHUFB(deal, codes, codes)
		words := func(lowPlane, highPlane reg.VecVirtual) reg.VecVirtual {
			low, high := g.vector(), g.vector()
			g.VPSHUFB(codes, lowPlane, low)
			g.VPSHUFB(codes, highPlane, high)
			g.VPUNPCKLBW(high, low, low)
			return low
		}
		low, high, first := words(planes[0], planes[1]), words(planes[2], planes[3]), g.vector()
		g.VPUNPCKLWD(high, low, first)
		g.VPUNPCKHWD(high, low, low)
		return []reg.VecVirtual{first, low}
	}
}

// levelsOfE4M3 reads a code as an F16 whose exponent lacks its top bit, and so is 256 times too small.
func (g *generator) levelsOfE4M3(reg.Register) leveller {
	withoutCopyOfSign, twoToTheEight := g.words("e4m3Bits", 0xBF80BF80), g.words("twoToTheEight", 0x43800000)
	widen := g.halvesWithOneNaN("largestE4M3", 0x7E<<7)
	return func(codes operand.Mem) []reg.VecVirtual {
		halves := g.vector()
		g.VPMOVSXBW(codes, halves)
		g.VPSLLW(operand.U8(7), halves, halves)
		g.VPAND(withoutCopyOfSign, halves, halves)
		levels := widen(halves)
		for _, some := range levels {
			g.VMULPS(twoToTheEight, some, some)
		}
		return levels
	}
}

// levelsOfE5M2 reads a code as the upper byte of an F16.
func (g *generator) levelsOfE5M2(reg.Register) leveller {
	widen := g.halvesWithOneNaN("infinityE5M2", 0x7C<<8)
	return func(codes operand.Mem) []reg.VecVirtual {
		halves := g.vector()
		g.VPMOVZXBW(codes, halves)
		g.VPSLLW(operand.U8(8), halves, halves)
		return widen(halves)
	}
}

// halvesWithOneNaN widens a vector of F16, and takes every magnitude above largest for the NaN that Go's tables hold.
func (g *generator) halvesWithOneNaN(name string, largest uint32) func(halves reg.VecVirtual) []reg.VecVirtual {
	magnitude, limit, nan := g.words("halfMagnitude", 0x7FFF7FFF), g.words(name, largest<<16|largest), g.words("halfNaN", 0x7E007E00)
	return func(halves reg.VecVirtual) []reg.VecVirtual {
		isNaN, upper := g.vector(), g.vector()
		g.VPAND(magnitude, halves, isNaN)
		g.VPCMPGTW(limit, isNaN, isNaN)
		g.VPBLENDVB(isNaN, nan, halves, halves)
		g.VEXTRACTI128(operand.U8(1), halves, upper.AsX())
		g.VCVTPH2PS(halves.AsX(), halves)
		g.VCVTPH2PS(upper.AsX(), upper)
		return []reg.VecVirtual{halves, upper}
	}
}
