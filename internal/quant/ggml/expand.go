package ggml

import (
	"math"
	"unsafe"
)

// negativeZero is the bias that changes no value, not even the sign of a zero.
var negativeZero = float32(math.Copysign(0, -1))

// codeBytes relies on every platform that tmorph builds for being little-endian.
func (b *batch) codeBytes() *[batchValues]byte { return (*[batchValues]byte)(unsafe.Pointer(&b.codes)) }

// expand scales the levels of a group, whose size is a multiple of eight. The conversions keep the compiler from
// fusing the two operations, which would round otherwise than ggml.
func expand(dst []float32, codes []byte, levels *[256]float32, scale, bias float32) {
	for i := 0; i+8 <= len(dst); i += 8 {
		out, in := (*[8]float32)(dst[i:i+8]), (*[8]byte)(codes[i:i+8])
		out[0] = float32(levels[in[0]]*scale) + bias
		out[1] = float32(levels[in[1]]*scale) + bias
		out[2] = float32(levels[in[2]]*scale) + bias
		out[3] = float32(levels[in[3]]*scale) + bias
		out[4] = float32(levels[in[4]]*scale) + bias
		out[5] = float32(levels[in[5]]*scale) + bias
		out[6] = float32(levels[in[6]]*scale) + bias
		out[7] = float32(levels[in[7]]*scale) + bias
	}
}
