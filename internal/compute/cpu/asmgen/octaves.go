package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	octavesPerPass = 8 // one for each bit of a byte
	adderLevels    = 4 // a step takes 2^adderLevels vectors
)

// octaveCount emits an octaveCounter of package cpu. A table turns each exponent into a byte with only the bit of
// its octave set, which leaves the bits in each position to be counted. Carry-save adders do most of that on whole
// vectors: digits[level] holds a binary digit of every position's count, and only the carries out of the last
// level, one vector in 16, are counted bit by bit.
type octaveCount struct {
	*generator
	next         operand.Mem // the exponents that no adder has taken yet
	floor, bitOf reg.VecVirtual
	digits       [adderLevels]reg.VecVirtual
	counts       [octavesPerPass]reg.GPVirtual
}

func (g *generator) countOctaves() {
	g.function("countOctaves", "func(exponents []byte, top int, counts *[8]int64)", func() {
		c := octaveCount{generator: g}
		c.start()
		c.addExponents()
		c.finish()
	})
}

func (c *octaveCount) start() {
	// Subtracting the floor maps the top octave to 8, and all below the window to 0. Those above it become 9 to 16,
	// and a shuffle takes 16 for 0.
	floor := c.param("top")
	c.SUBQ(operand.U8(octavesPerPass), floor)
	c.floor = c.vector()
	c.VMOVQ(floor, c.floor.AsX())
	c.VPBROADCASTB(c.floor.AsX(), c.floor)
	c.bitOf = c.loaded(c.constant("bitOfOctave", 0, 1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0))

	for level := range c.digits {
		c.digits[level] = c.zeros()
	}
	for octave := range c.counts {
		c.counts[octave] = c.counter()
	}
}

func (c *octaveCount) addExponents() {
	source := c.Load(c.Param("exponents").Base(), c.GP64())
	end := c.Load(c.Param("exponents").Len(), c.GP64())
	c.ADDQ(source, end)
	c.loop("batch", source, end, func() {
		c.next = operand.Mem{Base: source}
		c.countBits(c.carriesInto(adderLevels))
		c.ADDQ(operand.U32(c.next.Disp), source)
	})
}

// carriesInto takes the next 2^level vectors, and returns bits that stand for 2^level exponents each.
func (c *octaveCount) carriesInto(level int) reg.VecVirtual {
	if level == 0 {
		return c.nextBits()
	}
	first, second := c.carriesInto(level-1), c.carriesInto(level-1)
	return c.fullAdder(c.digits[level-1], first, second)
}

func (c *octaveCount) nextBits() reg.VecVirtual {
	bits := c.loaded(c.next)
	c.next = c.next.Offset(c.set.vectorBytes)
	c.VPSUBUSB(c.floor, bits, bits)
	c.VPSHUFB(bits, c.bitOf, bits)
	return bits
}

// fullAdder adds first and second to digit and returns the carries. The digit is used last, so that each adder
// waits only one instruction for the one before.
func (c *octaveCount) fullAdder(digit, first, second reg.VecVirtual) reg.VecVirtual {
	one, carries := c.vector(), c.vector()
	c.VPXOR(first, second, one)
	c.VPAND(first, second, carries)
	c.VPAND(digit, one, first)
	c.VPXOR(digit, one, digit)
	c.VPOR(first, carries, carries)
	return carries
}

// countBits adds the bits in each position to the count of its octave, and spoils bits.
func (c *octaveCount) countBits(bits reg.VecVirtual) {
	for octave, count := range c.counts {
		if octave > 0 {
			c.VPADDB(bits, bits, bits) // brings the next bit to the top of each byte
		}
		found := c.GP64()
		c.VPMOVMSKB(bits, found.As32())
		c.POPCNTQ(found, found)
		c.ADDQ(found, count)
	}
}

// finish appends the digits that are left in the adders to the counts, the most significant first.
func (c *octaveCount) finish() {
	for _, digit := range slices.Backward(c.digits[:]) {
		for _, count := range c.counts {
			c.ADDQ(count, count)
		}
		c.countBits(digit)
	}
	counts := c.Dereference(c.Param("counts"))
	for octave, count := range c.counts {
		c.Store(count, counts.Index(octave))
	}
}
