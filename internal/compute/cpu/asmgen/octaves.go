package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	octavesPerPass = 8 // one for each bit of a byte
	adderLevels    = 5 // a step takes 2^adderLevels vectors
)

// octaveCount emits an octaveCounter of package cpu. A table turns each exponent into a byte with only the bit of
// its octave set, which leaves the bits in each position to be counted. Carry-save adders do most of that on whole
// vectors: digits[level] holds a binary digit of every position's count, and only the carries out of the last
// level, one vector in 32, are counted bit by bit.
type octaveCount struct {
	*generator
	next         operand.Mem    // the exponents that no adder has taken yet
	first        int            // of the octaves that this pass counts
	least        reg.VecVirtual // nil if this pass does not look for it
	floor, bitOf reg.VecVirtual
	digits       [adderLevels]reg.VecVirtual
	counts       [octavesPerPass]reg.GPVirtual
}

func (g *generator) countOctaves() {
	g.function("countOctaves", "func(exponents []byte, top int, counts *[16]int64) (least byte)", func() {
		least := g.loaded(g.constant("allOnes", 0xFF))
		for pass, label := range []string{"upper", "lower"} {
			c := octaveCount{generator: g, first: pass * octavesPerPass}
			if pass == 0 {
				c.least = least
			}
			c.start()
			c.addExponents(label)
			c.finish()
		}
		g.Store(g.leastByte(least), g.Return("least"))
	})
}

func (c *octaveCount) start() {
	// Subtracting the floor maps the first octave to 8, and all below the pass's to 0. Those above become 9 to 16,
	// and a shuffle takes 16 for 0.
	floor, narrow := c.param("top"), c.XMM()
	c.SUBQ(operand.U8(c.first+octavesPerPass), floor)
	c.floor = c.vector()
	c.VMOVQ(floor, narrow)
	c.VPBROADCASTB(narrow, c.floor)
	c.bitOf = c.loaded(c.constant("bitOfOctave", 0, 1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0))

	for level := range c.digits {
		c.digits[level] = c.zeros()
	}
	for octave := range c.counts {
		c.counts[octave] = c.counter()
	}
}

func (c *octaveCount) addExponents(label string) {
	source := c.Load(c.Param("exponents").Base(), c.GP64())
	end := c.Load(c.Param("exponents").Len(), c.GP64())
	c.ADDQ(source, end)
	c.loop(label, source, end, func() {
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
	if c.least != nil {
		c.VPMINUB(bits, c.least, c.least)
	}
	c.VPSUBUSB(c.floor, bits, bits)
	c.VPSHUFB(bits, c.bitOf, bits)
	return bits
}

// fullAdder adds first and second to digit and returns the carries. It spoils both. Each adder waits only one
// instruction for the one before.
func (c *octaveCount) fullAdder(digit, first, second reg.VecVirtual) reg.VecVirtual {
	if c.hasMasks() {
		// Where the two agree they are the carry, and elsewhere it is the opposite of the new digit.
		const parity, carry = 0b1001_0110, 0b1101_0100
		c.VPTERNLOGD(operand.U8(parity), second, first, digit)
		c.VPTERNLOGD(operand.U8(carry), digit, second, first)
		return first
	}
	one := c.vector()
	c.VPXOR(first, second, one)
	c.VPAND(first, second, first)
	c.VPAND(digit, one, second)
	c.VPXOR(digit, one, digit)
	c.VPOR(second, first, first)
	return first
}

// countBits adds the bits in each position to the count of its octave, and spoils bits.
func (c *octaveCount) countBits(bits reg.VecVirtual) {
	for octave, count := range c.counts {
		if octave > 0 {
			c.VPADDB(bits, bits, bits) // brings the next bit to the top of each byte
		}
		found := c.GP64()
		if c.hasMasks() {
			tops := c.K()
			c.VPMOVB2M(bits, tops)
			c.KMOVQ(tops, found)
		} else {
			c.VPMOVMSKB(bits, found.As32())
		}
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
		c.Store(count, counts.Index(c.first+octave))
	}
}
