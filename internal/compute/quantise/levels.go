package quantise

import "math"

// SmallFloat is a float format with subnormals.
type SmallFloat struct {
	// Spacing is the gap between neighbours in the octave from 1 to 2.
	Spacing, SmallestNormal, Largest float32
}

// The formats are named by their bits of exponent and of mantissa.
var (
	E2M1 = SmallFloat{Spacing: 0x1p-1, SmallestNormal: 1, Largest: 6}
	E4M3 = SmallFloat{Spacing: 0x1p-3, SmallestNormal: 0x1p-6, Largest: 448}
	E5M2 = SmallFloat{Spacing: 0x1p-2, SmallestNormal: 0x1p-14, Largest: 57344}
	Half = SmallFloat{Spacing: 0x1p-10, SmallestNormal: 0x1p-14, Largest: 65504}
)

const (
	signBit, exponentBits = 1 << 31, 0xFF << 23
	// A float32 this many times a power of two has that power as its last place.
	lastPlace = 1 << 23
)

func abs(value float32) float32 { return math.Float32frombits(math.Float32bits(value) &^ signBit) }

func withSignOf(value, magnitude float32) float32 {
	return math.Float32frombits(math.Float32bits(magnitude) | math.Float32bits(value)&signBit)
}

// octaveOf is the largest power of two that a magnitude reaches.
func octaveOf(value float32) float32 {
	return math.Float32frombits(math.Float32bits(value) & exponentBits)
}

// nearest rounds to a whole number, ties to even. A magnitude past 2^22 stays about what it was.
func nearest(value float32) float32 {
	const shift = 1.5 * lastPlace
	return float32(value+shift) - shift
}

// nearest rounds a magnitude to the format's precision, ties to even, as if its range had no end.
func (f SmallFloat) nearest(magnitude float32) float32 {
	shift := float32(max(octaveOf(magnitude), f.SmallestNormal) * (f.Spacing * lastPlace))
	return float32(magnitude+shift) - shift
}

// toHalf is the value after a round trip through float16.
func toHalf(value float32) float32 {
	magnitude := Half.nearest(min(abs(value), 2*Half.Largest))
	if magnitude > Half.Largest {
		magnitude = float32(math.Inf(1))
	}
	return withSignOf(value, magnitude)
}

// NF4Levels are quantiles of a normal distribution.
var NF4Levels = [16]float32{
	-1, -0.6961928009986877, -0.5250730514526367, -0.39491748809814453,
	-0.28444138169288635, -0.18477343022823334, -0.09105003625154495, 0,
	0.07958029955625534, 0.16093020141124725, 0.24611230194568634, 0.33791524171829224,
	0.44070982933044434, 0.5626170039176941, 0.7229568362236023, 1,
}

// NF4Borders lie midway between the levels.
var NF4Borders = func() (borders [len(NF4Levels) - 1]float32) {
	for i := range borders {
		borders[i] = (NF4Levels[i] + NF4Levels[i+1]) / 2
	}
	return borders
}()
