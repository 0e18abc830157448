package ggml

import (
	"unsafe"

	"tensormorph/internal/tensor/unpack"
)

// unpacker writes the codes of some whole blocks to the start of the batch's, one to a byte and eight to a word of dst.
type unpacker func(b *batch, dst []uint64, blocks []byte)

// codeBytes relies on every platform that tmorph builds for being little-endian.
func (b *batch) codeBytes() *[batchValues]byte { return (*[batchValues]byte)(unsafe.Pointer(&b.codes)) }

// unpacker compiles a number that each value has, of at most eight bits.
func (n number) unpacker(t *Type) unpacker {
	codes := n.asCodes(t, t.BlockValues)
	return func(b *batch, dst []uint64, blocks []byte) {
		codes.Unpack(b.codeBytes()[:], blocks, 8*len(dst)/t.BlockValues)
	}
}

// asCodes compiles a number of at most eight bits that each block has count of.
func (n number) asCodes(t *Type, count int) *unpack.Codes {
	fields := make([]unpack.Field, len(n))
	for i, part := range n {
		fields[i] = unpack.Field{Width: part.width, FirstBit: part.firstBit}
	}
	return unpack.NewCodes(t.BlockBytes, count, fields...)
}
