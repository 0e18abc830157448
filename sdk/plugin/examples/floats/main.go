// A Tensormorph plugin about how weights use their floating-point format: a figure and a shading.
package main

import (
	"math"

	"tensormorph/sdk/plugin/kit"
)

func init() {
	kit.Register(
		kit.Plugin{Name: "floats", Version: "1.0.0", About: "Tells how far weights would compress, and what FP8 would cost them."},
		kit.Metric{
			ID:    "exponent_entropy",
			Label: "Exponent entropy",
			Unit:  "bits",
			Explanation: "The entropy of the finite values' exponents: the bits that a lossless coder needs for the 8 that " +
				"F32 and BF16 spend on each. Normal values give about 2.55.",
			Companion: "bits_per_weight",
			State:     exponents, // a count of each, so the kit's usual merge, which adds, is right
			Map:       countExponents,
			Finish:    entropy,
		},
		kit.Shading{
			ID:          "fp8_error",
			Label:       "FP8 rounding error",
			Explanation: "Each value rounded to FP8 E4M3, less the value, where a tile of 128 × 128 shares one scale.",
			Signed:      true,
			Shade:       roundingError,
		},
	)
}

const (
	exponents = 256
	nonFinite = exponents - 1 // the exponent of NaN and Inf
)

func exponentOf(bits uint32) uint32 { return bits >> 23 & 0xff }

func countExponents(tile kit.Tile, state []float64) {
	counts := (*[exponents]float64)(state) // an array needs no bounds checks
	for _, bits := range tile.Bits() {
		counts[exponentOf(bits)]++
	}
	counts[nonFinite] = 0
}

func entropy(counts []float64) float64 {
	total := 0.0
	for _, count := range counts {
		total += count
	}
	if total == 0 {
		return math.NaN()
	}
	bits := 0.0
	for _, count := range counts {
		if count > 0 {
			bits += count / total * math.Log2(total/count)
		}
	}
	return bits
}

// E4M3 has three bits after the point, and these limits.
const (
	fractionBits  = 3
	largest       = 448
	leastExponent = -6 // below it, values are evenly spaced
)

func roundingError(tile kit.Tile) {
	peak, bits := 0.0, tile.Bits()
	for i, value := range tile.Values {
		if magnitude := math.Abs(float64(value)); magnitude > peak && exponentOf(bits[i]) != nonFinite {
			peak = magnitude
		}
	}
	if peak == 0 {
		return // zeros have no error
	}
	scale := peak / largest
	for i, value := range tile.Values {
		if exponentOf(bits[i]) != nonFinite {
			tile.Values[i] = float32(toE4M3(float64(value)/scale)*scale - float64(value))
		}
	}
}

func toE4M3(value float64) float64 {
	const bias, shift = 1023, 52 // of a float64's exponent
	exponent := max(int(math.Float64bits(math.Abs(value))>>shift)-bias, leastExponent)
	step := math.Float64frombits(uint64(exponent-fractionBits+bias) << shift)
	return math.RoundToEven(value/step) * step
}

// main runs only in a native build.
func main() { kit.Main() }
