package quantloss

import "math"

// side is the rows or the columns of a matrix.
type side int

const (
	rows side = iota
	columns
)

func (s side) other() side { return 1 - s }

// line is the sums of products of one row or column of the original W and of the quantised Q.
type line struct{ ww, qq, qw float64 }

// lines has them by side.
type lines [2][]line

func linesOf(b band) lines {
	found := lines{make([]line, b.Rows), make([]line, b.Cols)}
	for row := range b.Rows {
		original, quantised := b.row(row)
		quantised, across := quantised[:len(original)], found[columns][:len(original)]
		var ww, qq, qw float64
		for i, value := range original {
			w, q, column := float64(value), float64(quantised[i]), &across[i]
			ww, qq, qw = ww+w*w, qq+q*q, qw+q*w
			column.ww += w * w
			column.qq += q * q
			column.qw += q * w
		}
		found[rows][row] = line{ww, qq, qw}
	}
	return found
}

// extend adds the band that follows.
func (l *lines) extend(band lines) {
	l[rows] = append(l[rows], band[rows]...)
	if l[columns] == nil {
		l[columns] = band[columns]
		return
	}
	for i, other := range band[columns] {
		column := &l[columns][i]
		column.ww, column.qq, column.qw = column.ww+other.ww, column.qq+other.qq, column.qw+other.qw
	}
}

// scale is what Q must be divided by to come nearest to W. It is 1 for a line of which Q kept nothing.
func (l line) scale() float64 {
	if l.qw <= 0 {
		return 1
	}
	return l.qq / l.qw
}

// errorAt is the energy of the error when Q is divided by a scale.
func (l line) errorAt(scale float64) float64 { return max(0, l.qq/scale/scale-2*l.qw/scale+l.ww) }

// isScaled asks whether noise could explain a line of some length. Regressing Q on W gives a slope of 1 under noise
// that is added, and regressing W on Q does under noise that takes away, as rounding to zero does. So a quantiser
// leaves 1 between the two slopes, or near them, and a scale moves both.
func (l line) isScaled(length int) bool {
	if l.qw <= 0 {
		return false
	}
	const leastScale = 0.01
	margin := 1 + leastScale + l.noise()*(0.5+2/math.Sqrt(float64(length)))
	return l.qw/l.ww > margin || l.scale() < 1/margin
}

// noise is the relative error that no scale takes away.
func (l line) noise() float64 { return math.Sqrt(max(0, 1-l.qw/l.ww*l.qw/l.qq)) }

// gainOf is the energy that a scale for each line takes out of the error, or 0 if the lines show no scales.
func gainOf(all []line, length int) float64 {
	const (
		// Scales are in this share of the lines, or in a few that hold this share of the error.
		manyLines, muchError = 0.1, 0.25
		// Clipping shrinks a few lines too, but it also bends them.
		mostNoise = 0.25
	)
	var before, gain, gainOfFew float64
	var scaled int
	for _, one := range all {
		own := one.errorAt(1) - one.errorAt(one.scale())
		before, gain = before+one.errorAt(1), gain+own
		if !one.isScaled(length) {
			continue
		}
		if scaled++; one.scale() > 1 || one.noise() < mostNoise {
			gainOfFew += own
		}
	}
	if float64(scaled) < manyLines*float64(len(all)) && gainOfFew <= muchError*before {
		return 0
	}
	return gain
}

// totalOf gives the energy of the weights, and that of the error with and without the best scale for each line.
func totalOf(all []line) (weights, before, after float64) {
	for _, one := range all {
		weights, before, after = weights+one.ww, before+one.errorAt(1), after+one.errorAt(one.scale())
	}
	return weights, before, after
}
