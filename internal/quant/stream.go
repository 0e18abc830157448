package quant

import "encoding/binary"

// streamSlack is how many bytes past its end a stream's buffer must have, so that it can be read eight at a time.
const streamSlack = 8

// decodeStream fills dst with the levels of consecutive codes, the first of which begins at the given bit.
func decodeStream(dst []float32, stream []byte, bit int64, width int, table *levels) {
	switch {
	case width == 8:
		decodeBytes(dst, stream[bit/8:], table)
	case width == 4 && bit%8 == 0:
		even := len(dst) &^ 7
		decodeNibbles(dst[:even], stream[bit/8:], table)
		decodeBits(dst[even:], stream, bit+4*int64(even), width, table)
	default:
		decodeBits(dst, stream, bit, width, table)
	}
}

func decodeBytes(dst []float32, stream []byte, table *levels) {
	for i, code := range stream[:len(dst)] {
		dst[i] = table[code]
	}
}

// decodeNibbles wants a multiple of eight values.
func decodeNibbles(dst []float32, stream []byte, table *levels) {
	for i := 0; i+8 <= len(dst); i += 8 {
		word := binary.LittleEndian.Uint32(stream[i/2 : i/2+4])
		out := (*[8]float32)(dst[i : i+8])
		out[0] = table[word&15]
		out[1] = table[word>>4&15]
		out[2] = table[word>>8&15]
		out[3] = table[word>>12&15]
		out[4] = table[word>>16&15]
		out[5] = table[word>>20&15]
		out[6] = table[word>>24&15]
		out[7] = table[word>>28]
	}
}

// decodeBits takes eight codes from each load: below 8 bits they fit in 64, wherever in a byte they begin.
func decodeBits(dst []float32, stream []byte, bit int64, width int, table *levels) {
	mask, shift := uint8(1<<width-1), uint(width)&7
	for i := 0; i < len(dst); i += 8 {
		word := binary.LittleEndian.Uint64(stream[bit>>3:]) >> (bit & 7)
		out := dst[i:min(i+8, len(dst))]
		for j := range out {
			out[j] = table[uint8(word)&mask]
			word >>= shift
		}
		bit += 8 * int64(width)
	}
}

// dialect is a departure from the plain stream, which is undone word by word before decoding.
type dialect uint8

const (
	plain dialect = iota
	highNibbleFirst
	// evensThenOdds is AWQ's: a word holds codes 0, 2, 4, 6, 1, 3, 5, 7.
	evensThenOdds
	// wholeCodes leaves the top bits of a 32-bit word unused, so that no code straddles two.
	wholeCodes
	// lessOne is how GPTQ v1 holds zero points: 1 was taken from every field by one subtraction per word.
	lessOne
)

func swapNibbles(data []byte) {
	const low = 0x0F0F0F0F0F0F0F0F
	for i := 0; i < len(data)-streamSlack; i += 8 {
		word := binary.LittleEndian.Uint64(data[i:])
		binary.LittleEndian.PutUint64(data[i:], word&low<<4|word>>4&low)
	}
}

func interleaveNibbles(data []byte) {
	for i := 0; i < len(data)-streamSlack; i += 4 {
		word := binary.LittleEndian.Uint32(data[i:])
		word = word&0xFF0000FF | word&0x0000FF00<<8 | word>>8&0x0000FF00
		word = word&0xF00FF00F | word&0x00F000F0<<4 | word>>4&0x00F000F0
		binary.LittleEndian.PutUint32(data[i:], word)
	}
}

// addOnes adds 1 to every field of each word of size bytes. A carry runs on to the word's end.
func addOnes(data []byte, size int64, width int) {
	var ones uint64
	for bit := 0; bit < 64; bit += width {
		ones |= 1 << bit
	}
	var sum [8]byte
	for i := int64(0); i < int64(len(data)-streamSlack); i += size {
		binary.LittleEndian.PutUint64(sum[:], binary.LittleEndian.Uint64(data[i:])+ones)
		copy(data[i:], sum[:size])
	}
}
