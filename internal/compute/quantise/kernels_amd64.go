//go:build !purego

package quantise

import "golang.org/x/sys/cpu"

// Each kernel gives the assembly its whole vectors, and its plain twin the rest.

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT

// inVectors is how many of the values the assembly can take.
func inVectors(values []float32) int {
	if !hasAVX2 {
		return 0
	}
	return len(values) / laneCount * laneCount
}

func spanOf(values []float32) (low, high float32, sumAbs float64) {
	n := inVectors(values)
	if n == 0 {
		return plainSpan(values)
	}
	low, high, sumAbs = spanAVX2(&values[0], n)
	if n < len(values) {
		restLow, restHigh, restSum := plainSpan(values[n:])
		return min(low, restLow), max(high, restHigh), sumAbs + restSum
	}
	return low, high, sumAbs
}

func sumAbove(values []float32, threshold float32) (above Magnitudes) {
	n := inVectors(values)
	if n > 0 {
		above.Sum, above.Count = sumAboveAVX2(&values[0], n, threshold)
	}
	above.Merge(plainSumAbove(values[n:], threshold))
	return above
}

func roundEvenly(dst, src []float32, step, offset, lowest, highest float32) (clipped int) {
	n := inVectors(dst[:len(src)])
	if n > 0 {
		clipped = roundEvenlyAVX2(&dst[0], &src[0], n, step, offset, lowest, highest)
	}
	return clipped + plainRoundEvenly(dst[n:], src[n:], step, offset, lowest, highest)
}

func roundToSigns(dst, src []float32, step, threshold float32) (clipped int) {
	n := inVectors(dst[:len(src)])
	if n > 0 {
		clipped = roundToSignsAVX2(&dst[0], &src[0], n, step, threshold, 1.5*step)
	}
	return clipped + plainRoundToSigns(dst[n:], src[n:], step, threshold)
}

func roundToFloats(dst, src []float32, step float32, format SmallFloat) (clipped int) {
	n := inVectors(dst[:len(src)])
	if n > 0 {
		shift := format.Spacing * lastPlace
		clipped = roundToFloatsAVX2(&dst[0], &src[0], n, step, shift, format.SmallestNormal, format.Largest)
	}
	return clipped + plainRoundToFloats(dst[n:], src[n:], step, format)
}

func roundToTable(dst, src []float32, step float32, levels *[16]float32, borders *[15]float32) {
	n := inVectors(dst[:len(src)])
	if n > 0 {
		roundToTableAVX2(&dst[0], &src[0], n, levels, borders, step)
	}
	plainRoundToTable(dst[n:], src[n:], step, levels, borders)
}

func roundTiesAway(dst, src []float32, inverse, step float32) {
	n := inVectors(dst[:len(src)])
	if n > 0 {
		roundTiesAwayAVX2(&dst[0], &src[0], n, inverse, step)
	}
	plainRoundTiesAway(dst[n:], src[n:], inverse, step)
}

func compare(rounded, original []float32) (r residue) {
	n := inVectors(original[:len(rounded)])
	if n > 0 {
		r.squares, r.zeros, r.largest = compareAVX2(&rounded[0], &original[0], n)
	}
	r.merge(plainCompare(rounded[n:], original[n:]))
	return r
}

func fitAffine(b *affineBlock, low, inverse *lanes, sums *affineSums) {
	if hasAVX2 {
		fitAffineAVX2(b, low, inverse, sums)
	} else {
		plainFitAffine(b, low, inverse, sums)
	}
}

func affineLoss(b *affineBlock, low, step, loss *lanes) {
	if hasAVX2 {
		affineLossAVX2(b, low, step, loss)
	} else {
		plainAffineLoss(b, low, step, loss)
	}
}

func fitSigned(values *[Q6SubBlock]lanes, inverse, product, square *lanes) {
	if hasAVX2 {
		fitSignedAVX2(values, inverse, product, square)
	} else {
		plainFitSigned(values, inverse, product, square)
	}
}

//go:noescape
func spanAVX2(src *float32, n int) (low, high float32, sumAbs float64)

//go:noescape
func sumAboveAVX2(src *float32, n int, threshold float32) (sum float64, count int64)

//go:noescape
func roundEvenlyAVX2(dst, src *float32, n int, step, offset, lowest, highest float32) (clipped int)

//go:noescape
func roundToSignsAVX2(dst, src *float32, n int, step, threshold, limit float32) (clipped int)

//go:noescape
func roundToFloatsAVX2(dst, src *float32, n int, step, shift, smallestNormal, largest float32) (clipped int)

//go:noescape
func roundToTableAVX2(dst, src *float32, n int, levels *[16]float32, borders *[15]float32, step float32)

//go:noescape
func roundTiesAwayAVX2(dst, src *float32, n int, inverse, step float32)

//go:noescape
func compareAVX2(rounded, original *float32, n int) (squares float64, zeros int64, largest float32)

//go:noescape
func fitAffineAVX2(b *affineBlock, low, inverse *lanes, sums *affineSums)

//go:noescape
func affineLossAVX2(b *affineBlock, low, step, loss *lanes)

//go:noescape
func fitSignedAVX2(values *[Q6SubBlock]lanes, inverse, product, square *lanes)
