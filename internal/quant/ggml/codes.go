package ggml

import "encoding/binary"

// everyByte repeats a byte through a word when multiplied by it.
const everyByte = 0x0101010101010101

// unpacker writes the codes of some whole blocks to dst, one to a byte and eight to a word.
type unpacker func(b *batch, dst []uint64, blocks []byte)

// unpacker compiles a number that each value has, of at most eight bits. It takes eight codes at a time: those lie
// either at the same bits of eight bytes, or one after the other in a byte or two.
func (n number) unpacker(t *Type) unpacker {
	passes := n.compile(t, t.BlockValues)
	steps := make([]func(dst []uint64, blocks []byte), len(n))
	for i, part := range n {
		if part.firstBit(1)-part.firstBit(0) == 8 {
			steps[i] = passes[i].everyEighth().fromLanes
		} else {
			steps[i] = passes[i].everyEighth().fromStream(part.width)
		}
	}
	return func(_ *batch, dst []uint64, blocks []byte) {
		clear(dst)
		for _, step := range steps {
			step(dst, blocks)
		}
	}
}

func (p pass) everyEighth() pass {
	loads := make([]load, len(p.loads)/8)
	for i := range loads {
		loads[i] = p.loads[8*i]
	}
	return pass{loads: loads, mask: p.mask * everyByte, up: p.up}
}

func (p pass) fromLanes(dst []uint64, blocks []byte) {
	mask, up := p.mask, p.up&7
	for i, l := range p.loads[:len(dst)] {
		at := int(l.at)
		dst[i] |= binary.LittleEndian.Uint64(blocks[at:at+8:at+8]) >> (l.shift & 7) & mask << up
	}
}

// fromStream serves fields of one or two bits.
func (p pass) fromStream(width int) func(dst []uint64, blocks []byte) {
	spread, second := spreading(width, p.up), uint(64/width)
	return func(dst []uint64, blocks []byte) {
		for i, l := range p.loads[:len(dst)] {
			packed := binary.LittleEndian.Uint32(blocks[l.at:]) >> (l.shift & 31)
			// One-bit fields fill the word from one byte, which leaves nothing of the second.
			dst[i] |= spread[byte(packed)] | spread[byte(packed>>8)]<<second
		}
	}
}

// spreading tabulates, for any byte, its fields moved to the bit up of consecutive bytes.
func spreading(width int, up uint8) *[256]uint64 {
	table := new([256]uint64)
	for packed := range table {
		for i := range 8 / width {
			table[packed] |= uint64(packed>>(i*width)&(1<<width-1)) << up << (8 * i)
		}
	}
	return table
}
