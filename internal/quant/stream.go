package quant

import (
	"encoding/binary"
	"sync"

	"tensormorph/internal/tensor/unpack"
)

const (
	// streamSlack is how many bytes past its end a stream's buffer must have, so that it can be read eight at a time.
	streamSlack = 8
	// periodCodes fill whole 32-bit words at any width, so their places repeat in every dialect but wholeCodes.
	periodCodes = 32
)

// dialect is a departure from the plain stream.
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

// stored is where the dialect has the code that a plain stream has at a bit.
func (d dialect) stored(bit int) int {
	switch d {
	case highNibbleFirst:
		return bit ^ 4
	case evensThenOdds:
		code := bit % 32 / 4
		return bit&^31 + 4*(code/2+code%2*4)
	}
	return bit
}

// periods describes periodCodes of a stream, by dialect and width.
var periods = lazyPeriods()

func lazyPeriods() (periods [lessOne + 1][9]func() *unpack.Codes) {
	for d := range periods {
		for width := range periods[d] {
			field := unpack.Field{Width: width, FirstBit: func(i int) int { return dialect(d).stored(i * width) }}
			periods[d][width] = sync.OnceValue(func() *unpack.Codes { return unpack.NewCodes(periodCodes*width/8, periodCodes, field) })
		}
	}
	return periods
}

// decode fills dst with consecutive codes, the first of which begins at the given bit.
func (d dialect) decode(dst, stream []byte, bit, width int) {
	head := 0
	for head < len(dst) && (bit+head*width)%32 != 0 {
		head++
	}
	whole := (len(dst) - head) / periodCodes
	tail := head + whole*periodCodes
	d.decodeSingly(dst[:head], stream, bit, width)
	periods[d][width]().Unpack(dst[head:tail], stream[(bit+head*width)/8:], whole)
	d.decodeSingly(dst[tail:], stream, bit+tail*width, width)
}

func (d dialect) decodeSingly(dst, stream []byte, bit, width int) {
	for i := range dst {
		at := d.stored(bit + i*width)
		dst[i] = byte(binary.LittleEndian.Uint16(stream[at>>3:])>>(at&7)) & byte(1<<width-1)
	}
}

// keepField replaces each byte with some of its bits.
func keepField(data []byte, bit, width int) {
	const everyByte = 0x0101010101010101
	mask := byte(1<<width - 1)
	for ; len(data) >= 8; data = data[8:] {
		binary.LittleEndian.PutUint64(data, binary.LittleEndian.Uint64(data)>>bit&(uint64(mask)*everyByte))
	}
	for i := range data {
		data[i] = data[i] >> bit & mask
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
