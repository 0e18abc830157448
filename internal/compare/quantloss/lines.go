package quantloss

import "math"

// side is the rows or the columns of a matrix.
type side int

const (
	rows side = iota
	columns
)

func (s side) other() side { return 1 - s }

// line is the sums, and the sums of products, of one row or column of the original W and of the quantised Q.
type line struct{ w, q, ww, qq, qw float64 }

func (l *line) add(other line) {
	l.w += other.w
	l.q += other.q
	l.ww += other.ww
	l.qq += other.qq
	l.qw += other.qw
}

// centred is the line less its mean.
func (l line) centred(length int) line {
	n := float64(length)
	return line{ww: l.ww - l.w*l.w/n, qq: l.qq - l.q*l.q/n, qw: l.qw - l.q*l.w/n}
}

// lines has them by side.
type lines [2][]line

func linesOf(b band) lines {
	found := lines{make([]line, b.Rows), make([]line, b.Cols)}
	for row := range b.Rows {
		original, quantised := b.row(row)
		quantised, across := quantised[:len(original)], found[columns][:len(original)]
		var sumW, sumQ, ww, qq, qw float64
		for i, value := range original {
			w, q, column := float64(value), float64(quantised[i]), &across[i]
			sumW, sumQ = sumW+w, sumQ+q
			ww, qq, qw = ww+w*w, qq+q*q, qw+q*w
			column.w += w
			column.q += q
			column.ww += w * w
			column.qq += q * q
			column.qw += q * w
		}
		found[rows][row] = line{sumW, sumQ, ww, qq, qw}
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
		l[columns][i].add(other)
	}
}

// Regressing Q on W gives the true scale under noise that is added, and regressing W on Q does under noise that takes
// away, as rounding to zero does. A quantiser does some of each, so the truth lies between these slopes, or near them.
func (l line) lowSlope() float64  { return l.qw / l.ww }
func (l line) highSlope() float64 { return l.qq / l.qw }

// noise is the relative error that no scale takes away.
func (l line) noise() float64 { return math.Sqrt(max(0, 1-l.lowSlope()/l.highSlope())) }

// scale is the best guess at what W was multiplied by. It is 1 for a line of which Q kept nothing.
func (l line) scale() float64 {
	// Up to here, few values are rounded to zero for being far below the step.
	const mostAddedNoise = 0.6
	switch {
	case l.qw <= 0:
		return 1
	case l.noise() < mostAddedNoise:
		return l.lowSlope()
	}
	return math.Sqrt(l.qq / l.ww)
}

// errorAt is the energy of the error when Q is divided by a scale.
func (l line) errorAt(scale float64) float64 { return max(0, l.qq/scale/scale-2*l.qw/scale+l.ww) }

// isScaled reports whether 1 lies well outside the slopes of a line of some length. Clipping shrinks lines too, but
// only loud ones, and it bends them.
func (l line) isScaled(length int, isLoud bool) bool {
	if l.qw <= 0 {
		return false
	}
	const leastScale, leastBend = 0.01, 0.1
	margin := 1 + leastScale + l.noise()*(0.5+2/math.Sqrt(float64(length)))
	mayBeClipped := isLoud && l.noise() > leastBend
	return l.lowSlope() > margin || l.highSlope() < 1/margin && !mayBeClipped
}

// gainOf is the energy that a scale for each line takes out of the error, or 0 if the lines show no scales.
func gainOf(all []line, length int) float64 {
	// Scales are in this share of the lines, or in a few that hold this share of the error.
	const manyLines, muchError = 0.1, 0.25
	var usual, gainOfScaled, scaled float64
	for _, one := range all {
		usual += one.qq / float64(len(all))
	}
	for _, one := range all {
		// Rows that are nearly equal, as those of rare tokens are, all round one way. That shifts a column, and does not
		// stretch it.
		if isLoud := one.qq > usual; one.isScaled(length, isLoud) && one.centred(length).isScaled(length, isLoud) {
			scaled++
			gainOfScaled += one.errorAt(1) - one.errorAt(one.scale())
		}
	}
	_, before, after := totalOf(all)
	if scaled < manyLines*float64(len(all)) && gainOfScaled <= muchError*before {
		return 0
	}
	return max(0, before-after)
}

// totalOf gives the energy of the weights, and that of the error before and after each line's scale.
func totalOf(all []line) (weights, before, after float64) {
	for _, one := range all {
		weights, before, after = weights+one.ww, before+one.errorAt(1), after+one.errorAt(one.scale())
	}
	return weights, before, after
}
