package stats

import "math"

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

	// SumAB and SumAD differ by SumAA. Both are kept, since either may be tiny beside it.
	SumAA, SumBB, SumAB, SumAD             float64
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
	p.SumAB += other.SumAB
	p.SumAD += other.SumAD
	p.SumD += other.SumD
	p.SumAbsD += other.SumAbsD
	p.SumDD += other.SumDD
	p.SumDDDD += other.SumDDDD
	p.MaxAbsD = max(p.MaxAbsD, other.MaxAbsD)
}

// Count is the number of pairs, finite or not.
func (p *Pair) Count() int64 { return p.Finite + p.NonFinite }

// Add adds one pair. It is the definition that kernels are held to.
func (p *Pair) Add(a, b float64) {
	if !IsFinite(a) || !IsFinite(b) {
		p.NonFinite++
		p.NewNonFinite += oneIf(IsFinite(a))
		return
	}
	p.AddChange(a, b, b-a, a != b, math.Float64bits(a) == math.Float64bits(b))
}

// AddChange adds one finite pair whose change is known better than a and b tell it, as that of 64-bit integers is.
func (p *Pair) AddChange(a, b, d float64, changed, identical bool) {
	p.Finite++
	p.Changed += oneIf(changed)
	p.Identical += oneIf(identical)
	p.Collapsed += oneIf(b == 0) & oneIf(a != 0)
	p.SumAA += a * a
	p.SumBB += b * b
	p.SumAB += a * b
	p.SumAD += a * d
	p.SumD += d
	p.SumAbsD += math.Abs(d)
	p.SumDD += d * d
	p.SumDDDD += (d * d) * (d * d)
	if math.Abs(d) > p.MaxAbsD {
		p.MaxAbsD = math.Abs(d)
	}
}

// AddAll is Add for each of two equally long runs of values, and faster.
func (p *Pair) AddAll(a, b []float64) {
	b = b[:len(a)]
	// The loop makes no calls, so that the sums stay in registers.
	var aa, bb, ab, ad, sumD, absD, dd, dddd float64
	var nonFinite, changed, identical, collapsed int64
	// Tests are of bit patterns, which need no branches. Shifted past their sign, they are ordered as magnitudes are.
	largest := math.Float64bits(min(p.MaxAbsD, math.MaxFloat64)) << 1
	for i, x := range a {
		y := b[i]
		d := y - x
		magnitude := math.Float64bits(d) << 1
		// A new maximum is rare, and NaN and Inf pass the same test, so they cost ordinary values nothing.
		if magnitude > largest {
			if !IsFinite(x) || !IsFinite(y) {
				nonFinite++
				p.NewNonFinite += oneIf(IsFinite(x))
				continue
			}
			largest = min(magnitude, math.Float64bits(math.MaxFloat64)<<1)
			p.MaxAbsD = max(p.MaxAbsD, math.Abs(d))
		}
		changed += oneIf(magnitude != 0)
		identical += oneIf(math.Float64bits(x) == math.Float64bits(y))
		collapsed += oneIf(math.Float64bits(y)<<1 == 0) & oneIf(magnitude != 0)
		aa += x * x
		bb += y * y
		ab += x * y
		ad += x * d
		sumD += d
		absD += math.Float64frombits(magnitude >> 1)
		dd += d * d
		dddd += (d * d) * (d * d)
	}
	p.Merge(&Pair{
		Finite: int64(len(a)) - nonFinite, NonFinite: nonFinite, Changed: changed, Identical: identical, Collapsed: collapsed,
		SumAA: aa, SumBB: bb, SumAB: ab, SumAD: ad, SumD: sumD, SumAbsD: absD, SumDD: dd, SumDDDD: dddd,
	})
}

// Unchanged is the pair of some values with themselves.
func Unchanged(s *Summary) Pair {
	return Pair{
		Finite: s.Finite, NonFinite: s.NaN + s.Inf, Identical: s.Finite,
		SumAA: s.SumSquares, SumBB: s.SumSquares, SumAB: s.SumSquares,
	}
}

// IsFinite reports whether a value is neither NaN nor infinite.
func IsFinite(value float64) bool { return math.Abs(value) <= math.MaxFloat64 }

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}
