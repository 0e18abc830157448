package ggml

import (
	"math"
	"slices"
	"unsafe"
)

// noBiases are negative zeros, which change no value, not even the sign of a zero.
var noBiases = slices.Repeat([]float32{float32(math.Copysign(0, -1))}, batchValues/smallestGroup)

// codeBytes relies on every platform that tmorph builds for being little-endian.
func (b *batch) codeBytes() *[batchValues]byte { return (*[batchValues]byte)(unsafe.Pointer(&b.codes)) }

// expander writes level × scale + bias for each unpacked byte. There is a scale and a bias for each group of values,
// and at least one group.
type expander func(dst []float32, unpacked []byte, scales, biases []float32)

// portableExpander serves any levels. The conversions keep the compiler from fusing the two operations, which would
// round otherwise than ggml.
func portableExpander(levels *[256]float32, groupValues int) expander {
	return func(dst []float32, unpacked []byte, scales, biases []float32) {
		for group, scale := range scales {
			bias := biases[group]
			for i := group * groupValues; i < (group+1)*groupValues; i += 8 {
				out, in := (*[8]float32)(dst[i:i+8:i+8]), (*[8]byte)(unpacked[i:i+8:i+8])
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
	}
}
