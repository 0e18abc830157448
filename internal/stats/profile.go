package stats

import (
	"math"
	"math/big"
	"slices"
)

// Profile is what an index knows of a matrix, a tensor or a set of tensors.
type Profile struct {
	Summary

	// RowNormRatio and ColNormRatio are p99 ÷ p50 of a single matrix's norms. They are 0 where undefined,
	// since a real one is at least 1.
	RowNormRatio, ColNormRatio float64

	// ExactMin and ExactMax are set for 64-bit integers, which Min and Max may round.
	ExactMin, ExactMax *big.Int

	// LacksOctaves says that some of the values are in no bin, because only their sums were recorded.
	LacksOctaves bool
}

// Merge adds the values that other describes. Norms do not merge, so their ratios become undefined.
func (p *Profile) Merge(other *Profile) {
	switch {
	case other.Count() == 0:
		return
	case p.Count() == 0:
		*p = *other
		return
	}
	p.Summary.Merge(&other.Summary)
	p.RowNormRatio, p.ColNormRatio = 0, 0
	p.LacksOctaves = p.LacksOctaves || other.LacksOctaves
	if p.ExactMin == nil || other.ExactMin == nil {
		p.ExactMin, p.ExactMax = nil, nil
		return
	}
	if other.ExactMin.Cmp(p.ExactMin) < 0 {
		p.ExactMin = other.ExactMin
	}
	if other.ExactMax.Cmp(p.ExactMax) > 0 {
		p.ExactMax = other.ExactMax
	}
}

// NormRatio is p99 ÷ p50 of norms, or 0 where that is undefined.
func NormRatio(norms []float64) float64 {
	norms = slices.Clone(norms)
	ratio := Quantile(norms, 0.99) / Quantile(norms, 0.5)
	if math.IsNaN(ratio) || math.IsInf(ratio, 0) {
		return 0
	}
	return ratio
}
