package ggml

import (
	"encoding/binary"
	"math/bits"
)

// everyByte repeats a byte through a word when multiplied by it.
const everyByte = 0x0101010101010101

// unpacker writes the codes of some whole blocks to dst, one to a byte and eight to a word.
type unpacker func(b *batch, dst []uint64, blocks []byte)

// unpacker compiles a number that each value has, of at most eight bits. It takes a word of codes at a time: those
// lie either at the same bits of consecutive bytes, or one after the other in a byte or two.
func (n number) unpacker(t *Type) unpacker {
	steps := make([]func(dst []uint64, blocks []byte), len(n))
	for i, whole := range n.compile(t, t.BlockValues) {
		switch part := n[i]; {
		case part.inLanes(32):
			steps[i] = whole.every(32).fromWideLanes
		case part.inLanes(8):
			steps[i] = whole.every(8).fromLanes
		default:
			steps[i] = whole.every(8).fromStream(part.width)
		}
	}
	return func(_ *batch, dst []uint64, blocks []byte) {
		clear(dst)
		for _, step := range steps {
			step(dst, blocks)
		}
	}
}

// inLanes reports whether runs of so many numbers lie at the same bits of consecutive bytes.
func (f field) inLanes(run int) bool { return f.firstBit(run-1)-f.firstBit(0) == 8*(run-1) }

// every keeps the first load of each run of numbers.
func (p pass) every(run int) pass {
	loads := make([]load, len(p.loads)/run)
	for i := range loads {
		loads[i] = p.loads[run*i]
	}
	return pass{loads: loads, mask: p.mask}
}

func (p pass) fromLanes(dst []uint64, blocks []byte) {
	mask := uint64(p.mask) * everyByte
	for i, l := range p.loads[:len(dst)] {
		at := int(l.at)
		dst[i] |= bits.RotateLeft64(binary.LittleEndian.Uint64(blocks[at:at+8:at+8]), int(l.turn)) & mask
	}
}

func (p pass) fromWideLanes(dst []uint64, blocks []byte) {
	mask := uint64(p.mask) * everyByte
	for i, l := range p.loads[:len(dst)/4] {
		at, turn := int(l.at), int(l.turn)
		out, in := dst[4*i:4*i+4:4*i+4], blocks[at:at+32:at+32]
		out[0] |= bits.RotateLeft64(binary.LittleEndian.Uint64(in), turn) & mask
		out[1] |= bits.RotateLeft64(binary.LittleEndian.Uint64(in[8:]), turn) & mask
		out[2] |= bits.RotateLeft64(binary.LittleEndian.Uint64(in[16:]), turn) & mask
		out[3] |= bits.RotateLeft64(binary.LittleEndian.Uint64(in[24:]), turn) & mask
	}
}

// fromStream serves fields of one or two bits.
func (p pass) fromStream(width int) func(dst []uint64, blocks []byte) {
	up := bits.TrailingZeros32(p.mask)
	spread, second := spreading(width, up), uint(64/width)
	return func(dst []uint64, blocks []byte) {
		for i, l := range p.loads[:len(dst)] {
			packed := bits.RotateLeft32(binary.LittleEndian.Uint32(blocks[l.at:]), int(l.turn)-up)
			// One-bit fields fill the word from one byte, which leaves nothing of the second.
			dst[i] |= spread[byte(packed)] | spread[byte(packed>>8)]<<second
		}
	}
}

// spreading tabulates, for any byte, its fields moved to the bit up of consecutive bytes.
func spreading(width, up int) *[256]uint64 {
	table := new([256]uint64)
	for packed := range table {
		for i := range 8 / width {
			table[packed] |= uint64(packed>>(i*width)&(1<<width-1)) << up << (8 * i)
		}
	}
	return table
}
