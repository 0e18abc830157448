package ggml

import (
	_ "embed"
	"encoding/binary"
	"math/bits"
	"slices"

	"tensormorph/internal/tensor"
)

// codebooks holds ggml's six, one byte to a level, as scripts/fixtures/gguf_blocks.py writes them.
//
//go:embed codebooks.bin
var codebooks []byte

// codebook is a list of entries, each of a few levels.
type codebook struct {
	start, entries, width int
	// shifted says that levels are stored plus one, and that a sign does not negate one but moves it by an eighth.
	shifted bool
}

var (
	iq2XXSBook = codebook{entries: 256, width: 8}
	iq2XSBook  = codebook{start: iq2XXSBook.end(), entries: 512, width: 8}
	iq2SBook   = codebook{start: iq2XSBook.end(), entries: 1024, width: 8}
	iq3XXSBook = codebook{start: iq2SBook.end(), entries: 256, width: 4}
	iq3SBook   = codebook{start: iq3XXSBook.end(), entries: 512, width: 4}
	iq1Book    = codebook{start: iq3SBook.end(), entries: 2048, width: 8, shifted: true}
)

func (c codebook) end() int { return c.start + c.entries*c.width }

func (c codebook) levels() []byte { return codebooks[c.start:c.end()] }

// distinct lists the levels that the entries use, in rising order. No book has more than eight.
func (c codebook) distinct() (levels []byte) {
	var used [256]bool
	for _, level := range c.levels() {
		used[level] = true
	}
	for level, isUsed := range used {
		if isUsed {
			levels = append(levels, byte(level))
		}
	}
	return levels
}

// ranks replaces each level with its place among the distinct ones.
func (c codebook) ranks() []byte {
	distinct, ranks := c.distinct(), slices.Clone(c.levels())
	for i, level := range ranks {
		ranks[i] = byte(slices.Index(distinct, level))
	}
	return ranks
}

// vector codes choose entries of a codebook, and each eight values have a number for their signs. A value unpacks to
// the rank of its level, with its sign above that. So there are sixteen at most, which a kernel can look up.
type vector struct {
	book         codebook
	entry, signs number
}

const (
	signBit = 3
	shift   = 0.125
)

// eightSigns has a bit for each value. One stored bit serves all eight, and seven leave out the one that makes the
// number of minuses even.
func (v vector) eightSigns(stored uint32) byte {
	switch v.signs.width() {
	case 1:
		return byte(stored * 0xFF)
	case 7:
		return byte(stored) | byte(bits.OnesCount32(stored)%2)<<7
	}
	return byte(stored)
}

func (v vector) unpacker(t *Type) unpacker {
	entries, signs := v.entry.compile(t, t.BlockValues/v.book.width), v.signs.compile(t, t.BlockValues/8)
	ranks, perWord := v.book.ranks(), 8/v.book.width
	var signWords [256]uint64
	for stored := range uint32(1) << v.signs.width() {
		for i := range 8 {
			signWords[stored] |= uint64(v.eightSigns(stored)>>i&1) << signBit << (8 * i)
		}
	}
	return func(b *batch, dst []uint64, blocks []byte) {
		chosen := b.numbers[:len(dst)*perWord]
		entries.gather(chosen, blocks)
		for i := range dst {
			if perWord == 1 {
				dst[i] = binary.LittleEndian.Uint64(ranks[8*chosen[i]:])
				continue
			}
			first := binary.LittleEndian.Uint32(ranks[4*chosen[2*i]:])
			second := binary.LittleEndian.Uint32(ranks[4*chosen[2*i+1]:])
			dst[i] = uint64(first) | uint64(second)<<32
		}
		signs.gather(b.numbers[:len(dst)], blocks)
		for i, stored := range b.numbers[:len(dst)] {
			dst[i] |= signWords[byte(stored)]
		}
	}
}

// parts gives a stored level of the codebook, and ±1 for a sign bit.
func (v vector) parts(stored, negative byte) (level, sign float32) {
	level, sign = float32(stored), 1-2*float32(negative)
	if v.book.shifted {
		level--
	}
	return level, sign
}

func (v vector) level(unpacked byte) float32 {
	distinct := v.book.distinct()
	level, sign := v.parts(distinct[int(unpacked&^(1<<signBit))%len(distinct)], unpacked>>signBit)
	if v.book.shifted {
		return level + sign*shift
	}
	return sign * level
}

// codes shows levels, since a value has no code of its own.
func (v vector) codes() (tensor.DType, func(byte) float32) { return tensor.F32, v.level }

func (v vector) explain(block []byte, i int) explanation {
	width := v.book.width
	stored := v.book.levels()[int(v.entry.read(block, i/width))*width+i%width]
	negative := v.eightSigns(v.signs.read(block, i/8)) >> (i % 8) & 1
	level, sign := v.parts(stored, negative)
	if v.book.shifted {
		return v.entry.explainCode("(level + shift)", block, i/width).with("level", level).with("shift", sign*shift)
	}
	return v.entry.explainCode("sign × level", block, i/width).with("level", level).with("sign", sign)
}
