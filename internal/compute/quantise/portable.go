package quantise

import "math"

// These loops say what the kernels compute. A conversion to float32 keeps a compiler from fusing a product with a
// sum, so that every processor chooses the same codes.

// residue is what a round trip did to some weights.
type residue struct {
	squares float64
	largest float32
	zeros   int64
}

func (r *residue) merge(other residue) {
	r.squares += other.squares
	r.largest = max(r.largest, other.largest)
	r.zeros += other.zeros
}

// plainSpan takes at least one value.
func plainSpan(values []float32) (low, high float32, sumAbs float64) {
	low, high = values[0], values[0]
	for _, value := range values {
		low, high = min(low, value), max(high, value)
		sumAbs += float64(abs(value))
	}
	return low, high, sumAbs
}

func plainSumAbove(values []float32, threshold float32) (above Magnitudes) {
	for _, value := range values {
		if abs(value) > threshold {
			above.Merge(Magnitudes{float64(abs(value)), 1})
		}
	}
	return above
}

// plainRoundEvenly snaps to offset + step × code, for whole codes from lowest to highest.
func plainRoundEvenly(dst, src []float32, step, offset, lowest, highest float32) (clipped int) {
	for i, value := range src {
		wanted := nearest((value - offset) / step)
		level := min(max(wanted, lowest), highest)
		if level != wanted {
			clipped++
		}
		dst[i] = float32(level*step) + offset
	}
	return clipped
}

// plainRoundToSigns snaps to ±step beyond the threshold, and to 0 within it.
func plainRoundToSigns(dst, src []float32, step, threshold float32) (clipped int) {
	for i, value := range src {
		dst[i] = 0
		if abs(value) > threshold {
			dst[i] = withSignOf(value, step)
		}
		if abs(value) > 1.5*step {
			clipped++
		}
	}
	return clipped
}

// plainRoundToFloats snaps to step × a value of the format.
func plainRoundToFloats(dst, src []float32, step float32, format SmallFloat) (clipped int) {
	for i, value := range src {
		wanted := format.nearest(abs(value) / step)
		if wanted > format.Largest {
			clipped++
		}
		dst[i] = withSignOf(value, min(wanted, format.Largest)*step)
	}
	return clipped
}

// plainRoundToTable snaps to step × a level. A value on a border takes the lower one.
func plainRoundToTable(dst, src []float32, step float32, levels *[16]float32, borders *[15]float32) {
	for i, value := range src {
		scaled, level := value/step, 0
		for stride := len(levels) / 2; stride > 0; stride /= 2 {
			isAbove := math.Float32bits(borders[level+stride-1]-scaled) >> 31 // a branch would be a coin toss
			level += stride * int(isAbove)
		}
		dst[i] = levels[level] * step
	}
}

// plainRoundTiesAway codes by the exact scale's inverse, and restores by the step that is stored.
func plainRoundTiesAway(dst, src []float32, inverse, step float32) {
	for i, value := range src {
		level := math.Floor(float64(abs(value*inverse)) + 0.5)
		dst[i] = withSignOf(value, float32(level)*step)
	}
}

func plainCompare(rounded, original []float32) (r residue) {
	for i, value := range rounded {
		change := abs(value - original[i])
		r.squares += float64(change) * float64(change)
		r.largest = max(r.largest, change)
		if value == 0 {
			r.zeros++
		}
	}
	return r
}

// plainFitAffine codes each lane's values from 0 to 15, and takes the weighted sums that a line through them needs.
func plainFitAffine(b *affineBlock, low, inverse *lanes, sums *affineSums) {
	*sums = affineSums{}
	for i := range b.values {
		for lane, value := range b.values[i] {
			level := min(max(nearest(float32(inverse[lane]*(value-low[lane]))), 0), q4Top)
			b.levels[i][lane] = level
			weighted := float32(b.weights[i][lane] * level)
			sums.level[lane] += weighted
			sums.square[lane] += float32(weighted * level)
			sums.product[lane] += float32(weighted * value)
		}
	}
}

// plainAffineLoss is each lane's weighted squared error, with the levels of the last fit on the given line.
func plainAffineLoss(b *affineBlock, low, step, loss *lanes) {
	*loss = lanes{}
	for i := range b.values {
		for lane, value := range b.values[i] {
			change := float32(step[lane]*b.levels[i][lane]) + low[lane] - value
			loss[lane] += float32(b.weights[i][lane] * float32(change*change))
		}
	}
}

// plainFitSigned codes each lane's values from −32 to 31, and takes the sums that the best scale needs, weighted by
// the values' squares.
func plainFitSigned(values *[Q6SubBlock]lanes, inverse, product, square *lanes) {
	*product, *square = lanes{}, lanes{}
	for i := range values {
		for lane, value := range values[i] {
			level := min(max(nearest(float32(inverse[lane]*value)), -q6Half), q6Half-1)
			weight := value * value
			product[lane] += float32(weight * value * level)
			square[lane] += float32(weight * level * level)
		}
	}
}
