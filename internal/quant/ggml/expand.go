package ggml

import (
	"slices"

	"tensormorph/internal/tensor/unpack"
)

const mostGroups = batchValues / smallestGroup

var noBiases = unpack.NoBiases(mostGroups)

// expander turns unpacked bytes into level × scale + bias.
type expander struct {
	levels *unpack.Levels
	zeros  []float32 // all the same
}

// newExpander takes levels that count up by one for the codes less a zero point, which needs no look-up.
func newExpander(levels []float32) expander {
	codes := make([]float32, len(levels))
	for code, level := range levels {
		if codes[code] = float32(code); level != levels[0]+codes[code] {
			return expander{levels: unpack.NewLevels(levels), zeros: make([]float32, mostGroups)}
		}
	}
	return expander{levels: unpack.NewLevels(codes), zeros: slices.Repeat([]float32{0 - levels[0]}, mostGroups)}
}

// expand takes a scale and a bias for each group of size values.
func (e expander) expand(dst []float32, unpacked []byte, scales, biases []float32, size int) {
	e.levels.Expand(dst, unpacked, &unpack.Factors{Zeros: e.zeros, Scales: scales, Biases: biases}, 0, size)
}

// tabulate lists what the first count numbers stand for.
func tabulate[N byte | uint32](count int, value func(N) float32) []float32 {
	values := make([]float32, count)
	for n := range values {
		values[n] = value(N(n))
	}
	return values
}
