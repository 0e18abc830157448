package render

import (
	"image/color"
	"math"
)

const opaque = 0xff

// Ramp says what kind of figure a colour stands for.
type Ramp int

// The ramps.
const (
	Magnitude  Ramp = iota // viridis
	Signed                 // blue to amber
	Change                 // red down, cyan up
	ChangeSize             // grey, for a change without a direction
)

func (r Ramp) isSigned() bool { return r == Signed || r == Change }

func (r Ramp) isOfChange() bool { return r == Change || r == ChangeSize }

// stops are evenly spaced from one end of a ramp to the other, as 0xRRGGBB.
type stops [9]uint32

// Theme is the workbench's colours. A test keeps them the same.
type Theme struct {
	Background, Text, Muted, Border, Axis color.NRGBA
	Negative, Positive, Magnitude         color.NRGBA
	Down, Up                              color.NRGBA

	// masked is the ground and the stripes of the hatching over what a mask hides.
	masked [2]uint32
	ramps  map[Ramp]stops
	// series tell the lines of a chart apart.
	series []uint32
}

// Viridis, by Stéfan van der Walt and Nathaniel Smith (CC0).
var viridis = stops{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725}

// What is unchanged is dark in both themes.
var (
	changeStops     = stops{0xff7566, 0xe0443c, 0xa52f2b, 0x612726, 0x1e1f21, 0x1c4a53, 0x157a8b, 0x17abc2, 0x4fdcf0}
	changeSizeStops = stops{0x1e1f21, 0x303235, 0x434549, 0x57595e, 0x6c6f74, 0x82858b, 0x999ca2, 0xb0b4ba, 0xc8ccd2}
	unchangedColor  = rgb(changeSizeStops[0])
)

var (
	nonFiniteColor = rgb(0xff2bd6)
	white, black   = rgb(0xffffff), rgb(0)
)

// Dark is the workbench's first theme.
var Dark = &Theme{
	Background: rgb(0x18191c), Text: rgb(0xe2e4e8), Muted: rgb(0xb1b5bd),
	Border: rgb(0x303238), Axis: rgb(0x484b53),
	Negative: rgb(0x4f93f0), Positive: rgb(0xf0a830), Magnitude: rgb(0x45b5a0),
	Down: rgb(0xf2594e), Up: rgb(0x2cc4dc),
	masked: [2]uint32{0x303237, 0x53565e},
	ramps: map[Ramp]stops{
		Magnitude:  viridis,
		Signed:     {0x8acdfc, 0x499af0, 0x306abe, 0x29436e, 0x1e1f21, 0x5c3b1c, 0x9a5a12, 0xd18201, 0xf6b933},
		Change:     changeStops,
		ChangeSize: changeSizeStops,
	},
	series: []uint32{0x5fa8f5, 0xf0a830, 0x45c5a5, 0xee7aa8, 0xb7cc52, 0xf07f5a, 0x62d0e6, 0xc9a27e},
}

// Light suits paper.
var Light = &Theme{
	Background: rgb(0xffffff), Text: rgb(0x1c1e22), Muted: rgb(0x494e57),
	Border: rgb(0xd9dbe0), Axis: rgb(0xb9bcc5),
	Negative: rgb(0x2f74d8), Positive: rgb(0xdd8d0a), Magnitude: rgb(0x1f9683),
	Down: rgb(0xd6372c), Up: rgb(0x0b93ab),
	masked: [2]uint32{0xd9dbe0, 0xb0b4bd},
	ramps: map[Ramp]stops{
		Magnitude:  viridis,
		Signed:     {0x1b5dc9, 0x3586e6, 0x68aef5, 0xabd3f6, 0xf2f3f6, 0xecc980, 0xe0991a, 0xc16f03, 0x9c4a00},
		Change:     changeStops,
		ChangeSize: changeSizeStops,
	},
	series: []uint32{0x2f74d8, 0xc97c00, 0x16917a, 0xcf4585, 0x74890f, 0xd4532a, 0x1295b0, 0x8d6846},
}

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: opaque}
}

func faded(paint color.NRGBA, opacity float64) color.NRGBA {
	paint.A = uint8(opacity * opaque)
	return paint
}

func mix(from, to color.NRGBA, share float64) color.NRGBA {
	channel := func(a, b uint8) uint8 { return uint8(float64(a) + (float64(b)-float64(a))*share + 0.5) }
	return color.NRGBA{R: channel(from.R, to.R), G: channel(from.G, to.G), B: channel(from.B, to.B), A: opaque}
}

// at is the colour at a share of the ramp's length.
func (s *stops) at(share float64) color.NRGBA {
	along := share * float64(len(s)-1)
	stop := min(int(along), len(s)-2)
	return mix(rgb(s[stop]), rgb(s[stop+1]), along-float64(stop))
}

// zero has no place on a log scale, so it keeps the colour that it has in the signed ramp.
func (t *Theme) zero() color.NRGBA {
	signed := t.ramps[Signed]
	return signed.at(0.5)
}

// inkOn is black or white, whichever has more contrast with a colour by WCAG's luminance.
func inkOn(ground color.NRGBA) color.NRGBA {
	linear := func(channel uint8) float64 { return math.Pow((float64(channel)/opaque+0.055)/1.055, 2.4) }
	const evenLuminance = 0.179
	if 0.2126*linear(ground.R)+0.7152*linear(ground.G)+0.0722*linear(ground.B) > evenLuminance {
		return black
	}
	return white
}
