package render

import (
	"math"
	"slices"

	"tensormorph/internal/stats"
)

// Spacing says how numbers are spread along an axis or a ramp.
type Spacing string

// The spacings.
const (
	Linear Spacing = "linear"
	Log    Spacing = "log"
	// Symlog is linear within a hundredth of the range's larger end, and logarithmic beyond.
	Symlog Spacing = "symlog"
)

const symlogKnee = 100

// Range is the numbers at the two ends of an axis or a ramp.
type Range struct{ Low, High float64 }

// scale places numbers between 0 and 1.
type scale struct {
	Range
	spacing Spacing
	// diverging keeps zero in the middle, and scales each side on its own.
	diverging bool
	// floor, if there is one, keeps magnitudes up to it in the middle. Larger ones begin half-way out.
	floor float64
}

// stretch works in units of the larger end, since the range's length may be beyond float64.
func (s scale) stretch(value float64) float64 {
	unit := max(math.Abs(s.Low), math.Abs(s.High))
	switch s.spacing {
	case Log:
		return math.Log(max(value, 0))
	case Symlog:
		return math.Copysign(math.Log1p(symlogKnee*math.Abs(value/unit)), value)
	default:
		return value / unit
	}
}

func (s scale) share(value float64) float64 {
	value = clamp(value, s.Low, s.High)
	switch {
	case s.floor > 0 && math.Abs(value) <= s.floor:
		return 0.5
	case s.floor > 0:
		beyond := scale{Range: Range{s.floor, max(s.High, -s.Low)}, spacing: Log}
		return 0.5 + math.Copysign(0.25+0.25*beyond.share(math.Abs(value)), value)
	case s.diverging && value < 0:
		return 0.5 - 0.5*s.stretch(value)/s.stretch(s.Low)
	case s.diverging:
		return 0.5 + 0.5*s.stretch(value)/s.stretch(s.High)
	}
	length := s.stretch(s.High) - s.stretch(s.Low)
	if !(length > 0) {
		return 0.5
	}
	return (s.stretch(value) - s.stretch(s.Low)) / length
}

type tick struct {
	value float64
	label string
}

// ticks are round numbers, about so many at most. whole keeps to whole ones.
func (s scale) ticks(most float64, whole bool) []tick {
	most = max(most, 2)
	var values []float64
	switch {
	case s.floor > 0:
		values = []float64{-s.floor, s.floor}
	case s.spacing == Symlog:
		unit := max(math.Abs(s.Low), math.Abs(s.High))
		values = []float64{0}
		for _, magnitude := range decades(Range{unit / symlogKnee, unit}, most/2) {
			values = append(values, -magnitude, magnitude)
		}
	case s.spacing == Log:
		values = decades(s.Range, most)
	case s.diverging:
		values = append(steps(Range{s.Low, 0}, most/2, whole), steps(Range{0, s.High}, most/2, whole)...)
	default:
		values = steps(s.Range, most, whole)
	}
	slices.Sort(values)
	values = slices.DeleteFunc(slices.Compact(values), func(value float64) bool { return value < s.Low || value > s.High })
	return labelled(values)
}

// roundDigits sheds the error of multiplying a step such as 0.1.
const roundDigits = 13

func labelled(values []float64) []tick {
	ticks := make([]tick, len(values))
	for i, value := range values {
		digits := 1
		for digits < roundDigits && rounded(value, digits) != rounded(value, roundDigits) {
			digits++
		}
		ticks[i] = tick{value, spell(value, digits)}
	}
	return ticks
}

func steps(within Range, most float64, whole bool) []float64 {
	step := roundStep(within.High/most - within.Low/most)
	if whole {
		step = max(step, 1)
	}
	first := math.Ceil(within.Low / step)
	var values []float64
	for k := 0.0; k <= most && (first+k)*step <= within.High+step/1e9; k++ {
		values = append(values, rounded((first+k)*step, roundDigits))
	}
	return values
}

// decades are the round numbers of a log scale: as many of 1, 2 and 5 times a power of ten as there is room for.
func decades(within Range, most float64) []float64 {
	first, last := math.Log10(within.Low), math.Log10(within.High)
	count := last - first
	factors := []float64{1}
	switch {
	case !stats.IsFinite(count):
		return nil
	case count < 0.8:
		return steps(within, most*0.8, false)
	case 3*count <= most:
		factors = []float64{1, 2, 5}
	case 2*count <= most:
		factors = []float64{1, 3}
	}
	stride := int(math.Ceil(count / most))
	var values []float64
	for power := int(math.Floor(first/float64(stride))) * stride; float64(power) <= last+1e-9; power += stride {
		for _, factor := range factors {
			if value := rounded(factor*math.Pow10(power), 1); value >= within.Low && value <= within.High {
				values = append(values, value)
			}
		}
	}
	return values
}
