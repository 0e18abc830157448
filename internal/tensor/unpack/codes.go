package unpack

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// wordCodes are unpacked together in plain Go, each to a byte of a 64-bit word.
const wordCodes = 8

// Field is a run of bits that each code of a block has.
type Field struct {
	Width int
	// FirstBit says where the bits of the i-th code begin, counted from the low bit of the block's first byte.
	FirstBit func(i int) int
}

// Codes says where the codes of a block lie. They have at most eight bits.
type Codes struct {
	blockBytes, count int
	// words holds the pieces that make each word of codes.
	words [][]piece
	plan
}

// piece is some bits of a word of codes: those that one load from the block and one rotation bring to their places.
type piece struct {
	at, turn int32
	mask     uint64
}

// NewCodes describes blocks of count codes, whose bits lie in some fields, the least significant first.
func NewCodes(blockBytes, count int, fields ...Field) *Codes {
	c := &Codes{blockBytes: blockBytes, count: count, words: make([][]piece, (count+wordCodes-1)/wordCodes)}
	below := 0
	for _, field := range fields {
		for i := range count {
			c.addPiece(&c.words[i/wordCodes], field.FirstBit(i), 8*(i%wordCodes)+below, field.Width)
		}
		below += field.Width
	}
	c.plan = newPlan(blockBytes, count, fields)
	return c
}

// addPiece moves some bits from a place in the block to one in a word. It widens another piece if it can.
func (c *Codes) addPiece(pieces *[]piece, from, to, width int) {
	mask := uint64(1<<width-1) << to
	serving := slices.IndexFunc(*pieces, func(p piece) bool {
		bit := from - 8*int(p.at)
		return bit >= 0 && bit+width <= 64 && to-bit == int(p.turn)
	})
	if serving >= 0 {
		(*pieces)[serving].mask |= mask
		return
	}
	// Near the end of a block the load starts earlier, so that it stays inside.
	at := max(min(from/8, c.blockBytes-wordCodes), 0)
	*pieces = append(*pieces, piece{at: int32(at), turn: int32(to - (from - 8*at)), mask: mask})
}

// Unpack writes the codes of the first n blocks to dst, one to a byte. The rest of dst may be overwritten.
func (c *Codes) Unpack(dst, blocks []byte, n int) {
	var padded [wordCodes]byte
	for block := c.unpackVectors(dst, blocks, n); block < n; block++ {
		codes, stored := dst[block*c.count:][:c.count], blocks[block*c.blockBytes:][:c.blockBytes]
		if len(stored) < len(padded) {
			copy(padded[:], stored)
			stored = padded[:]
		}
		c.unpackBlock(codes, stored)
	}
}

func (c *Codes) unpackBlock(codes, stored []byte) {
	for _, pieces := range c.words {
		var word uint64
		for _, p := range pieces {
			at := int(p.at)
			word |= bits.RotateLeft64(binary.LittleEndian.Uint64(stored[at:at+8:at+8]), int(p.turn)) & p.mask
		}
		if len(codes) < wordCodes {
			for i := range codes {
				codes[i] = byte(word >> (8 * i))
			}
			return
		}
		binary.LittleEndian.PutUint64(codes, word)
		codes = codes[wordCodes:]
	}
}
