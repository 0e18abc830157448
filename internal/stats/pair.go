package stats

// Pair describes two sets of values that correspond one to one, and their change d = B − A. It merges as Summary does.
// A pair with a NaN or ±Inf on either side is counted and takes no other part.
type Pair struct {
	Finite, NonFinite int64
	// NewNonFinite counts those that were finite in A.
	NewNonFinite int64
	// Changed counts B ≠ A, and Identical equal bits in a common type. Zeros of opposite signs are in neither.
	Changed, Identical int64
	// Collapsed counts those that are zero in B and not in A.
	Collapsed int64

	SumAA, SumBB, SumAD                    float64
	SumD, SumAbsD, SumDD, SumDDDD, MaxAbsD float64
}

// Merge adds the pairs that other describes.
func (p *Pair) Merge(other *Pair) {
	p.Finite += other.Finite
	p.NonFinite += other.NonFinite
	p.NewNonFinite += other.NewNonFinite
	p.Changed += other.Changed
	p.Identical += other.Identical
	p.Collapsed += other.Collapsed
	p.SumAA += other.SumAA
	p.SumBB += other.SumBB
	p.SumAD += other.SumAD
	p.SumD += other.SumD
	p.SumAbsD += other.SumAbsD
	p.SumDD += other.SumDD
	p.SumDDDD += other.SumDDDD
	p.MaxAbsD = max(p.MaxAbsD, other.MaxAbsD)
}
