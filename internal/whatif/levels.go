package whatif

import "math"

// smallFloat is a float format with subnormals.
type smallFloat struct {
	// spacing is the gap between neighbours in the octave from 1 to 2.
	spacing, smallestNormal, largest float32
}

var (
	e2m1 = smallFloat{spacing: 0x1p-1, smallestNormal: 1, largest: 6}
	e4m3 = smallFloat{spacing: 0x1p-3, smallestNormal: 0x1p-6, largest: 448}
	e5m2 = smallFloat{spacing: 0x1p-2, smallestNormal: 0x1p-14, largest: 57344}
	half = smallFloat{spacing: 0x1p-10, smallestNormal: 0x1p-14, largest: 65504}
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
func (f smallFloat) nearest(magnitude float32) float32 {
	shift := float32(max(octaveOf(magnitude), f.smallestNormal) * (f.spacing * lastPlace))
	return float32(magnitude+shift) - shift
}

func (f smallFloat) round(dst, src []float32, to grid) (clipped int) {
	return roundToFloats(dst, src, to.Step, f)
}

// toHalf is the value after a round trip through float16.
func toHalf(value float32) float32 {
	magnitude := half.nearest(min(abs(value), 2*half.largest))
	if magnitude > half.largest {
		magnitude = float32(math.Inf(1))
	}
	return withSignOf(value, magnitude)
}

var nf4Levels = [16]float32{
	-1, -0.6961928009986877, -0.5250730514526367, -0.39491748809814453,
	-0.28444138169288635, -0.18477343022823334, -0.09105003625154495, 0,
	0.07958029955625534, 0.16093020141124725, 0.24611230194568634, 0.33791524171829224,
	0.44070982933044434, 0.5626170039176941, 0.7229568362236023, 1,
}

// nf4Borders lie midway between the levels.
var nf4Borders = func() (borders [len(nf4Levels) - 1]float32) {
	for i := range borders {
		borders[i] = (nf4Levels[i] + nf4Levels[i+1]) / 2
	}
	return borders
}()

func roundToNF4(dst, src []float32, to grid) (clipped int) {
	roundToTable(dst, src, to.Step, &nf4Levels, &nf4Borders)
	return 0
}

func roundByThreshold(dst, src []float32, to grid) (clipped int) {
	return roundToSigns(dst, src, to.Step, to.Threshold)
}
