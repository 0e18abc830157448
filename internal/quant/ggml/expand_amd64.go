//go:build !purego

package ggml

import "golang.org/x/sys/cpu"

// fastestExpander uses assembly for evenly spaced levels, which need no table.
func fastestExpander(of coding, levels *[256]float32, groupValues int) expander {
	switch of.(type) {
	case linear, signedBytes, ternary:
		if cpu.X86.HasAVX2 {
			return func(dst []float32, unpacked []byte, scales, biases []float32) {
				count := len(scales) * groupValues
				expandAVX2(dst[:count], unpacked[:count], scales, biases[:len(scales)], groupValues, levels[0])
			}
		}
	}
	return portableExpander(levels, groupValues)
}

// expandAVX2 takes groups of a multiple of 16 values, and equals
//
//	for i := range dst {
//		level := float32(int8(unpacked[i])) + levelOfZero
//		dst[i] = float32(level*scales[i/groupValues]) + biases[i/groupValues]
//	}
//
//go:noescape
func expandAVX2(dst []float32, unpacked []byte, scales, biases []float32, groupValues int, levelOfZero float32)
