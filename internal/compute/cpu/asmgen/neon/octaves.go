package main

import "slices"

const (
	octavesPerPass = 8 // one for each bit of a byte
	adderLevels    = 5 // a step takes 2^adderLevels vectors
)

// octaveCount emits an octaveCounter of package cpu. A table turns each exponent into a byte with only the bit of
// its octave set, which leaves the bits in each position to be counted. Carry-save adders do most of that on whole
// vectors: digits[level] holds a binary digit of every position's count, and only the carries out of the last
// level are counted bit by bit. A tile has too few of those to overflow a byte.
type octaveCount struct {
	*generator
	source       register
	visit        func(exponents vector)
	top, bitOf   vector
	digits       [adderLevels]vector
	bits, counts [octavesPerPass]vector
}

func (g *generator) countOctaves() {
	g.function("countOctavesNEON", "func(exponents []byte, top int, counts *[16]int64) byte", func() {
		least := g.vector().B16()
		g.op("VMOVI", 0xFF, least)
		g.scope(func() {
			g.countOctavesFrom(0, func(exponents vector) { g.op("VUMIN", exponents, least, least) })
		})
		g.scope(func() { g.countOctavesFrom(octavesPerPass, func(vector) {}) })
		result := g.register()
		g.op("VUMINV", least, least.scalar())
		g.op("VMOV", least.firstLane(), result)
		g.op("MOVB", result, g.argument("ret"))
	})
}

// countOctavesFrom emits one pass over the exponents, for the octaves from first below the top.
func (g *generator) countOctavesFrom(first int, visit func(exponents vector)) {
	c := g.startOctaveCount(first, visit)
	g.loop("batch", g.param("exponents_len"), vectorBytes<<adderLevels, func() {
		carries := g.vector().B16()
		c.carryInto(adderLevels, carries)
		for octave, count := range c.counts {
			c.countBit(carries, octave, count)
		}
	})
	out := g.param("counts")
	for octave := range octavesPerPass {
		g.scope(func() { g.op("MOVD", c.totalOf(octave), out.at(8*(first+octave))) })
	}
}

func (g *generator) startOctaveCount(first int, visit func(vector)) octaveCount {
	c := octaveCount{generator: g, source: g.param("exponents"), visit: visit, top: g.vector().B16()}
	top := g.param("top")
	g.op("SUB", first, top)
	g.op("VDUP", top, c.top)
	// An index past the table, as of any exponent outside the window, finds a zero too.
	c.bitOf = g.constant("bitOfOctave", 1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0).B16()
	for level := range c.digits {
		c.digits[level] = g.zeros().B16()
	}
	for octave := range octavesPerPass {
		c.bits[octave], c.counts[octave] = g.vector().B16(), g.zeros().B16()
		g.op("VMOVI", 1<<octave, c.bits[octave])
	}
	return c
}

// carryInto takes the next 2^level vectors, and leaves bits that stand for 2^level exponents each.
func (c octaveCount) carryInto(level int, carries vector) {
	c.scope(func() {
		second := c.vector().B16()
		if level == 1 {
			c.nextBits(carries, second)
		} else {
			c.carryInto(level-1, carries)
			c.carryInto(level-1, second)
		}
		// A full adder: where the two differ, the digit is the carry.
		digit := c.digits[level-1]
		c.op("VEOR", carries, second, second)
		c.op("VBIT", second, digit, carries)
		c.op("VEOR", second, digit, digit)
	})
}

func (c octaveCount) nextBits(first, second vector) {
	c.op("FLDPQ.P", c.source.at(2*vectorBytes), pair(first, second))
	for _, v := range []vector{first, second} {
		c.visit(v)
		c.op("VSUB", v, c.top, v)
		c.op("VTBL", v, list(c.bitOf), v)
	}
}

// countBit adds 1 to each byte of count where bits has that of the octave.
func (c octaveCount) countBit(bits vector, octave int, count vector) {
	c.scope(func() {
		isSet := c.vector().B16()
		c.op("VCMTST", c.bits[octave], bits, isSet)
		c.op("VSUB", isSet, count, count)
	})
}

// totalOf appends the digits that are left in the adders to the count of the carries.
func (c octaveCount) totalOf(octave int) register {
	rest := c.zeros().B16()
	for _, digit := range slices.Backward(c.digits[:]) {
		c.op("VADD", rest, rest, rest)
		c.countBit(digit, octave, rest)
	}
	total := c.sumOfBytes(rest)
	c.op("ADD", c.sumOfBytes(c.counts[octave]).shifted(1<<adderLevels), total)
	return total
}

// sumOfBytes spoils the vector.
func (g *generator) sumOfBytes(bytes vector) register {
	sum := g.register()
	g.op("VUADDLV", bytes, bytes.whole())
	g.op("VMOV", bytes.H8().firstLane(), sum)
	return sum
}
