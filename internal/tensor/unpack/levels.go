package unpack

import (
	"math"
	"slices"
)

// Levels gives the number that each code stands for.
type Levels struct {
	table [256]float32
	count int
	kind  kind
	// planes[b] holds byte b of each of the first sixteen levels.
	planes [4][16]byte
}

// kind is the way in which a kernel gets from a code to its level.
type kind uint8

const (
	irregular kind = iota // no kernel does
	unsigned
	signed
	sixteen
	e4m3
	e5m2
)

// expandStep is the values that a kernel expands at a time. Signed codes also have one for half as many.
const expandStep = 16

// NewLevels takes the level of every code that will be looked up, and finds the kernel that gives the same.
func NewLevels(levels []float32) *Levels {
	l := &Levels{count: len(levels)}
	copy(l.table[:], levels)
	follows := func(level func(code byte) float32) bool {
		for code, given := range levels {
			if math.Float32bits(given) != math.Float32bits(level(byte(code))) {
				return false
			}
		}
		return true
	}
	switch {
	case follows(func(code byte) float32 { return float32(int8(code)) }):
		l.kind = signed
	case follows(func(code byte) float32 { return float32(code) }):
		l.kind = unsigned
	case len(levels) <= len(l.planes[0]):
		l.kind = sixteen
		for code, level := range levels {
			for b := range l.planes {
				l.planes[b][code] = byte(math.Float32bits(level) >> (8 * b))
			}
		}
	case follows(fromE4M3):
		l.kind = e4m3
	case follows(fromE5M2):
		l.kind = e5m2
	}
	return l
}

// fromE4M3 and fromE5M2 say what their kernels do: each moves the code's bits into an F16.
func fromE4M3(code byte) float32 {
	if code&0x7F == 0x7F {
		return float32(math.NaN())
	}
	return 256 * fromHalf(uint16(code>>7)<<15|uint16(code&0x7F)<<7)
}

func fromE5M2(code byte) float32 {
	switch magnitude := code & 0x7F; {
	case magnitude > 0x7C:
		return float32(math.NaN())
	case magnitude == 0x7C:
		return float32(math.Inf(int(int8(code))))
	}
	return fromHalf(uint16(code) << 8)
}

// fromHalf widens a finite F16. The product moves the exponent from one bias to the other.
func fromHalf(bits uint16) float32 {
	return math.Float32frombits(uint32(bits>>15)<<31|uint32(bits&0x7FFF)<<13) * 0x1p112
}

// Of is the level of one code.
func (l *Levels) Of(code byte) float32 { return l.table[code] }

// All lists the levels by their codes. The list must not be changed.
func (l *Levels) All() []float32 { return l.table[:l.count] }

// Factors turn the levels of each group into values: (level − zero) × scale + bias. The product is rounded, so that no
// processor fuses it with the sum and all give the same values.
type Factors struct{ Zeros, Scales, Biases []float32 }

// NoBiases returns negative zeros, which change no value, not even the sign of a zero.
func NoBiases(groups int) []float32 {
	return slices.Repeat([]float32{float32(math.Copysign(0, -1))}, groups)
}

var unscaled = Factors{Zeros: []float32{0}, Scales: []float32{1}, Biases: NoBiases(1)}

// LookUp fills dst with the levels of the first codes.
func (l *Levels) LookUp(dst []float32, codes []byte) {
	done := len(dst) &^ (expandStep - 1)
	if !l.expandVectors(dst, codes, &unscaled, 0, 1, done) {
		done = 0
	}
	dst = dst[done:]
	for i, code := range codes[done:][:len(dst)] {
		dst[i] = l.table[code]
	}
}

// Expand fills dst with the values of the first codes. It holds whole groups of size values, from group first on.
func (l *Levels) Expand(dst []float32, codes []byte, f *Factors, first, size int) {
	groups := len(dst) / size
	if l.expandVectors(dst, codes, f, first, groups, size) {
		return
	}
	for group := range groups {
		values, own := dst[group*size:][:size], codes[group*size:][:size]
		if whole := size &^ (expandStep - 1); whole < size && l.expandVectors(values, own, f, first+group, 1, whole) {
			values, own = values[whole:], own[whole:]
		}
		l.expandGroup(values, own, f.Zeros[first+group], f.Scales[first+group], f.Biases[first+group])
	}
}

func (l *Levels) expandGroup(values []float32, codes []byte, zero, scale, bias float32) {
	i := 0
	for ; i+4 <= len(values); i += 4 {
		out, in := (*[4]float32)(values[i:i+4:i+4]), (*[4]byte)(codes[i:i+4:i+4])
		out[0] = float32((l.table[in[0]]-zero)*scale) + bias
		out[1] = float32((l.table[in[1]]-zero)*scale) + bias
		out[2] = float32((l.table[in[2]]-zero)*scale) + bias
		out[3] = float32((l.table[in[3]]-zero)*scale) + bias
	}
	for ; i < len(values); i++ {
		values[i] = float32((l.table[codes[i]]-zero)*scale) + bias
	}
}

// expandVectors expands so many groups, if a kernel can.
func (l *Levels) expandVectors(dst []float32, codes []byte, f *Factors, first, groups, size int) bool {
	halfSteps := l.kind == signed && size%expandStep == expandStep/2
	if !tuned || l.kind == irregular || groups*size == 0 || size%expandStep != 0 && !halfSteps {
		return false
	}
	// The kernels check no bounds.
	count, last := groups*size, first+groups-1
	_, _, _, _, _ = dst[count-1], codes[count-1], f.Zeros[last], f.Scales[last], f.Biases[last]
	job := expansion{
		dst: &dst[0], codes: &codes[0], planes: &l.planes, groups: groups, size: size,
		zeros: &f.Zeros[first], scales: &f.Scales[first], biases: &f.Biases[first],
	}
	switch {
	case halfSteps:
		expandSignedByEights(&job)
	case l.kind == signed:
		expandSigned(&job)
	case l.kind == unsigned:
		expandUnsigned(&job)
	case l.kind == sixteen:
		expandSixteen(&job)
	case l.kind == e4m3:
		expandE4M3(&job)
	default:
		expandE5M2(&job)
	}
	return true
}

// expansion is a kernel's work: at least one group, of whole steps.
type expansion struct {
	dst                   *float32
	codes                 *byte
	zeros, scales, biases *float32
	planes                *[4][16]byte
	groups, size          int
}

// ApplyToEach turns levels into values where each is a group of its own, from group first on.
func (f *Factors) ApplyToEach(values []float32, first int) {
	zeros, scales, biases := f.Zeros[first:][:len(values)], f.Scales[first:][:len(values)], f.Biases[first:][:len(values)]
	done := 0
	if tuned && len(values) >= expandStep {
		done = len(values) &^ (expandStep - 1)
		applyToEach(&values[0], &zeros[0], &scales[0], &biases[0], done)
	}
	for i := done; i < len(values); i++ {
		values[i] = float32((values[i]-zeros[i])*scales[i]) + biases[i]
	}
}
