package verdict

import (
	"fmt"
	"math"

	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

const (
	// Up to sparseShare of the values may change in a sparse edit, and up to traceShare however little they do.
	sparseShare, traceShare = 0.1, 0.001
	// Fewer values than fewestForPattern are too few to be unrelated, or to hide another pattern.
	fewestForPattern = 16
	// Below unrelatedCosine, B keeps too little of A to be its descendant.
	unrelatedCosine = 0.2
	// Even one bit for each value keeps a cosine above quantisedCosine.
	quantisedCosine = 0.6
)

// Quick judges a tensor by its figures and headers, and reads nothing.
func Quick(e Evidence) Verdict {
	switch {
	case !e.Match.Comparable():
		return Verdict{Kind: Unknown, Evidence: "The values cannot be compared."}
	case e.Match.ValuesA.Shape().Count() == 0:
		return Verdict{Kind: Unchanged, Evidence: "It holds no values."}
	case !e.isMeasured():
		return Verdict{Kind: Unknown, Evidence: "The values are not measured yet.", Provisional: true}
	}
	verdict, certain := byCounts(&e.Pair)
	switch {
	case certain:
	case e.isComplex():
		verdict = Verdict{Kind: Unknown, Manner: "in complex values, whose figures see only magnitudes"}
		verdict.Evidence = shareOf(e.Pair.Changed, e.Pair.Finite) + " changed. They are complex, and the figures see only their magnitudes."
	default:
		verdict = bySums(&e)
	}
	if verdict.Kind == Corrupted && e.Match.ValuesB.DType() == tensor.F16 && e.Match.ValuesA.DType() != tensor.F16 {
		verdict.Evidence += " F16 holds nothing above 65,504, so the conversion may have overflowed."
	}
	if e.isSample() && verdict.Kind != Corrupted {
		verdict.Evidence = "In a sample: " + verdict.Evidence
		verdict.Provisional = true
	}
	return verdict
}

// byCounts gives the verdicts that exact counts prove.
func byCounts(p *stats.Pair) (verdict Verdict, certain bool) {
	switch {
	case p.NewNonFinite > 0:
		evidence := fmt.Sprintf("%s went from finite to NaN or Inf.", shareOf(p.NewNonFinite, p.Count()))
		if p.Changed > 0 {
			evidence += fmt.Sprintf(" Of the others, %s changed (%s).", percent(ratio(p.Changed, p.Finite)), sizeOf(p))
		}
		return Verdict{Kind: Corrupted, Evidence: evidence}, true
	case p.Finite == 0:
		return Verdict{Kind: Unknown, Evidence: "A holds only NaN or Inf, so there is nothing to compare with."}, true
	case p.Changed > 0 && p.IsOutOfRange():
		evidence := fmt.Sprintf("%s changed, by up to %s. Their squares lie beyond float64, so no test applies.",
			shareOf(p.Changed, p.Finite), figure(p.MaxAbsD))
		return Verdict{Kind: Unknown, Evidence: evidence}, true
	case p.Changed > 0:
		return Verdict{}, false
	case p.NonFinite > 0:
		evidence := fmt.Sprintf("No finite value differs. A has NaN or Inf in %s, which are left out.",
			shareOf(p.NonFinite, p.Count()))
		return Verdict{Kind: Unchanged, Evidence: evidence}, true
	}
	return Verdict{Kind: Unchanged, Evidence: "No value differs."}, true
}

// bySums gives the likeliest verdict on a tensor that changed.
func bySums(e *Evidence) Verdict {
	p := &e.Pair
	likely := func(kind Kind, manner, format string, values ...any) Verdict {
		return Verdict{Kind: kind, Manner: manner, Evidence: fmt.Sprintf(format, values...), Provisional: true}
	}
	narrow, isCast := narrowerType(e)
	switch factor := 1 + p.SumAD/p.SumAA; {
	case isCast && narrow.dtype == e.Match.ValuesB.DType() && p.MaxAbsD <= narrow.finest/2:
		return *finding(Rounding, "to "+string(narrow.dtype), "%s moved by at most half the smallest step of %s.",
			shareOf(p.Changed, p.Finite), narrow.dtype)
	case isCast && isSizeOfRounding(p, narrow):
		return likely(Rounding, "to "+string(narrow.dtype), "The change (%s) has the size that rounding to %s gives.",
			sizeOf(p), narrow.dtype)
	case p.Collapsed == p.Changed:
		return Verdict{Kind: Pruned, Evidence: shareOf(p.Collapsed, p.Finite) + " became zero, and no other changed."}
	case e.codes() != nil && isSizeOfQuantising(p, e.codes().DType()):
		return likely(Quantization, "", "One side is stored as %s, and the change (%s) may be all its error.",
			e.codes().DType(), sizeOf(p))
	case isOneFactor(p, gridOf(plainType(e.Match.ValuesB))):
		return likely(Rescaled, "by "+factorText(factor), "B is A × %s, to within the rounding of its type.", factorText(factor))
	case isSparse(p, gridOf(plainType(e.Match.ValuesB))):
		verdict := likely(SparseEdit, "", "%s changed, by up to %s.", shareOf(p.Changed, p.Finite), figure(p.MaxAbsD))
		verdict.Provisional = p.Changed > 1
		return verdict
	case ratio(p.Collapsed, p.Finite) > 2*sparseShare && e.codes() == nil:
		return likely(Pruned, "", "%s became zero, and others changed too (%s).", shareOf(p.Collapsed, p.Finite), sizeOf(p))
	case keepsNorm(p):
		return likely(Unknown, keptNorm, "Values moved far (%s) while the norm stayed, as after a permutation or a rotation.",
			sizeOf(p))
	case isUnrelated(p):
		return likely(Unrelated, "", "The cosine is %s: B has next to nothing of A in the same places.", figure(p.Cosine()))
	}
	return likely(DenseUpdate, "", "%s of the values changed (%s).", percent(ratio(p.Changed, p.Finite)), sizeOf(p))
}

// narrowerType is the type that could explain a change by rounding. F16 is that for BF16 values that are too small for it.
func narrowerType(e *Evidence) (narrow grid, differs bool) {
	typeA, typeB := plainType(e.Match.ValuesA), plainType(e.Match.ValuesB)
	a, b := gridOf(typeA), gridOf(typeB)
	if a.dtype != typeA || b.dtype != typeB || a == b {
		return grid{}, false
	}
	if b.isCoarserThan(a) || e.Pair.MaxAbsD <= b.finest/2 {
		return b, true
	}
	return a, true
}

// isSizeOfRounding knows that rounding to nearest gives a relf of 0.14 to 0.29 relative steps, depending on where the
// values lie between powers of two, and of 0.21 where they spread over several.
func isSizeOfRounding(p *stats.Pair, narrow grid) bool {
	if p.MaxAbsD <= narrow.finest/2 {
		return true
	}
	const least, usual, most, manyValues = 0.13, 0.24, 0.33, 1 << 14
	limit := most
	if p.Finite >= manyValues {
		limit = usual
	}
	subnormal := narrow.finest / math.Sqrt(12) / p.RMSA()
	return p.RelF() >= least*narrow.relative && p.RelF() <= math.Hypot(limit*narrow.relative, subnormal)
}

// isSizeOfQuantising knows the worst that llama.cpp's types do, which is to a block with one outlier.
func isSizeOfQuantising(p *stats.Pair, scheme tensor.DType) bool {
	if nearestLevel.MatchString(string(scheme)) && p.RelF() > math.Ldexp(3.6, -int(scheme[1]-'0')) {
		return false
	}
	return p.Cosine() > quantisedCosine
}

func isOneFactor(p *stats.Pair, stored grid) bool {
	explained := p.SumAD * p.SumAD / p.SumAA
	floor := stored.relative*stored.relative/12*p.SumBB + cancellation*p.SumDD
	return p.Finite >= fewestForPattern && p.SumDD-explained <= floor && explained >= p.SumDD/2
}

// isSparse leaves out a slight update, of which only a part gets through the rounding.
func isSparse(p *stats.Pair, stored grid) bool {
	share := ratio(p.Changed, p.Finite)
	isFaint := math.Sqrt(p.SumDD/float64(p.Changed)) < stored.relative*p.RMSB()
	return p.Changed == 1 || share <= traceShare || share <= sparseShare && !isFaint
}

// keepsNorm reports a large change that leaves the norm closer than two independent draws would.
func keepsNorm(p *stats.Pair) bool {
	tolerance := 3e-6 + 0.02/math.Sqrt(float64(p.Finite))
	return p.Finite >= fewestForPattern && p.SumDD > 0.01*p.SumAA && math.Abs(p.SumBB-p.SumAA) <= tolerance*p.SumAA
}

// mayBeReordered rules most tensors out: an update adds its energy to the norm, and a permutation adds none.
func mayBeReordered(p *stats.Pair) bool {
	return p.Changed > 1 && math.Abs(2*p.SumAD+p.SumDD) <= p.SumDD/2
}

// isUnrelated also asks that B does not hold all of A beneath a far larger change.
func isUnrelated(p *stats.Pair) bool {
	cosine, kept := math.Abs(p.Cosine()), math.Abs(1+p.SumAD/p.SumAA)
	byChance := cosine*math.Sqrt(float64(p.Finite)) < 4
	return p.Finite >= fewestForPattern && cosine < unrelatedCosine && (kept < 0.5 || byChance)
}

// factorText keeps two digits of a factor's distance from 1.
func factorText(factor float64) string {
	digits := 3 + max(0, int(-math.Log10(math.Abs(factor-1)+1e-9)))
	return fmt.Sprintf("%.*g", digits, factor)
}
