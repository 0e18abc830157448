package ggml

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// field is a run of bits that each of a block's codes, or each of its scales, has.
type field struct {
	width int
	// place says where the bits of the block's i-th number begin: so many bits above the lowest of the byte at.
	place func(i int) (at, bit int)
}

// stream has the numbers one after the other from the byte at, low bits first.
func stream(at, width int) field {
	return field{width, func(i int) (int, int) { return at, i * width }}
}

// lanes takes the bytes from at in runs. Consecutive numbers fill the lowest bits of a run's bytes, then the bits
// above those, and so on; then comes the next run.
func lanes(at, width, run int) field {
	perRun := run * 8 / width
	return field{width, func(i int) (int, int) { return at + i/perRun*run + i%run, i % perRun / run * width }}
}

// oneToAWord has each number at the same bit of a word of its own.
func oneToAWord(at, width, wordBytes, bit int) field {
	return field{width, func(i int) (int, int) { return at + i*wordBytes, bit }}
}

// fourToAWord has four numbers at the bottom of each word.
func fourToAWord(at, width, wordBytes int) field {
	return field{width, func(i int) (int, int) { return at + i/4*wordBytes, i % 4 * width }}
}

// firstBit counts from the start of the block.
func (f field) firstBit(i int) int {
	at, bit := f.place(i)
	return 8*at + bit
}

// number is an unsigned integer whose bits lie in some fields, the least significant first.
type number []field

func (n number) width() (total int) {
	for _, part := range n {
		total += part.width
	}
	return total
}

// read returns a block's i-th number, bit by bit.
func (n number) read(block []byte, i int) (value uint32) {
	shift := 0
	for _, part := range n {
		for bit := part.firstBit(i); bit < part.firstBit(i)+part.width; bit++ {
			value |= uint32(block[bit/8]>>(bit%8)&1) << shift
			shift++
		}
	}
	return value
}

func (n number) binary(value uint32) string { return fmt.Sprintf("%0*b", n.width(), value) }

// offset is the byte of a block that holds the lowest bit of its i-th number.
func (n number) offset(i int) int { return n[0].firstBit(i) / 8 }

// load fetches bits from a batch: the word at a byte, turned left until the field has its place in the number.
type load struct {
	at   uint16
	turn int16
}

func (l load) from(blocks []byte) uint32 {
	at := int(l.at)
	return bits.RotateLeft32(binary.LittleEndian.Uint32(blocks[at:at+4:at+4]), int(l.turn))
}

// pass fetches one field of every number of a batch.
type pass struct {
	loads []load
	mask  uint32 // of the field's place in the number
}

// gatherer is a number compiled for a batch of blocks.
type gatherer []pass

// compile plans the loads for a number that each block has count of.
func (n number) compile(t *Type, count int) gatherer {
	var passes gatherer
	up := 0
	for _, part := range n {
		loads := make([]load, t.batchBlocks()*count)
		for i := range loads {
			bit := part.firstBit(i % count)
			// Near the end of a block the word starts earlier, so that it stays inside.
			at := min(bit/8, t.BlockBytes-4)
			loads[i] = load{at: uint16(i/count*t.BlockBytes + at), turn: int16(up - (bit - 8*at))}
		}
		passes = append(passes, pass{loads: loads, mask: (1<<part.width - 1) << up})
		up += part.width
	}
	return passes
}

// gather fills dst with the first numbers of a batch.
func (g gatherer) gather(dst []uint32, blocks []byte) {
	clear(dst)
	for _, p := range g {
		for i, l := range p.loads[:len(dst)] {
			dst[i] |= l.from(blocks) & p.mask
		}
	}
}

// lookUp fills dst with the values of the first numbers of a batch, where they have no other field.
func (p pass) lookUp(dst []float32, blocks []byte, values []float32) {
	for i, l := range p.loads[:len(dst)] {
		dst[i] = values[l.from(blocks)&p.mask]
	}
}
