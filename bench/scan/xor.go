//go:build unix

package main

import "encoding/binary"

const (
	wordBytes  = 8
	blockBytes = 128
)

// xorWords returns the XOR of the little-endian words of data, the last of them padded with zeros.
func xorWords(data []byte) uint64 {
	inBlocks := len(data) / blockBytes * blockBytes
	sum := xorBlocks(data[:inBlocks])
	for at, value := range data[inBlocks:] {
		sum ^= uint64(value) << (at % wordBytes * 8)
	}
	return sum
}

// xorBlocksPortable takes whole blocks. It is unrolled so that memory, not the loop, sets its pace.
func xorBlocksPortable(data []byte) (sum uint64) {
	order := binary.LittleEndian
	for ; len(data) >= 64; data = data[64:] {
		sum ^= order.Uint64(data) ^ order.Uint64(data[8:]) ^ order.Uint64(data[16:]) ^ order.Uint64(data[24:])
		sum ^= order.Uint64(data[32:]) ^ order.Uint64(data[40:]) ^ order.Uint64(data[48:]) ^ order.Uint64(data[56:])
	}
	return sum
}
