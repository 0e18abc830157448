package testkit

import (
	"math"

	"tensormorph/internal/stats"
)

// SamePair reports whether counts and the largest change are equal, and sums agree to Tolerance. A signed sum is held
// to a bound on its terms' magnitudes.
func SamePair(got, want stats.Pair) bool {
	normA, normB, normD := math.Sqrt(want.SumAA), math.Sqrt(want.SumBB), math.Sqrt(want.SumDD)
	for _, sum := range []struct{ got, want, scale float64 }{
		{got.SumAA, want.SumAA, want.SumAA},
		{got.SumBB, want.SumBB, want.SumBB},
		{got.SumAB, want.SumAB, max(normA, leastNorm) * max(normB, leastNorm)},
		{got.SumAD, want.SumAD, max(normA, leastNorm) * max(normD, leastNorm)},
		{got.SumD, want.SumD, want.SumAbsD},
		{got.SumAbsD, want.SumAbsD, want.SumAbsD},
		{got.SumDD, want.SumDD, want.SumDD},
		{got.SumDDDD, want.SumDDDD, want.SumDDDD},
	} {
		// What a sum of overflowing terms comes to depends on the order of adding.
		overflowed := !stats.IsFinite(sum.want) && !stats.IsFinite(sum.got)
		isNear := stats.IsFinite(sum.want) && math.Abs(sum.got-sum.want) <= Tolerance*sum.scale
		if !overflowed && !isNear {
			return false
		}
	}
	return withoutSums(got) == withoutSums(want)
}

// leastNorm is that of the least sum of squares that float64 holds.
const leastNorm = 0x1p-537

func withoutSums(p stats.Pair) stats.Pair {
	p.SumAA, p.SumBB, p.SumAB, p.SumAD, p.SumD, p.SumAbsD, p.SumDD, p.SumDDDD = 0, 0, 0, 0, 0, 0, 0, 0
	return p
}
