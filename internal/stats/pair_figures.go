package stats

import "math"

// The figures of a Pair are NaN where they are undefined.

// leastTrustedSum keeps clear of float64's subnormals, which only powers of F64 values reach.
const leastTrustedSum = 0x1p-990

// RelF is ‖d‖ ÷ ‖A‖.
func (p *Pair) RelF() float64 { return quotient(p.normD(), norm(p.SumAA)) }

// IsOutOfRange reports F64 values whose squares overflow or underflow, so that the size of their change is not known.
func (p *Pair) IsOutOfRange() bool { return math.IsNaN(p.normD() + norm(p.SumAA) + norm(p.SumBB)) }

// Cosine is ⟨A,B⟩ ÷ ‖A‖‖B‖.
func (p *Pair) Cosine() float64 {
	if p.isNear() {
		return 1 - p.CosineDistance()
	}
	return min(max(quotient(p.SumAB, norm(p.SumAA)*norm(p.SumBB)), -1), 1)
}

// CosineDistance is 1 − Cosine, which it gives accurately however small the change.
func (p *Pair) CosineDistance() float64 {
	if !p.isNear() {
		return 1 - p.Cosine()
	}
	// Of the change, only the part across A turns it.
	sineSquared := max(p.SumDD-p.SumAD/p.SumAA*p.SumAD, 0) / p.SumBB
	return sineSquared / (1 + math.Sqrt(1-sineSquared))
}

// isNear reports whether B lies within 30° of A, where the sums of d say more than that of AB.
func (p *Pair) isNear() bool { return norm(p.SumAA) > 0 && IsFinite(p.SumBB) && p.SumDD <= p.SumAA/4 }

// Participation is (Σd²)² ÷ nΣd⁴: 1 where all values moved equally far, and 1/n where one did.
func (p *Pair) Participation() float64 {
	spread := quotient(p.SumDD, norm(p.SumDDDD))
	return min(spread*spread/float64(p.Finite), 1)
}

// RMSChange is σ of d about zero.
func (p *Pair) RMSChange() float64 { return p.rms(p.normD()) }

// RMSA is σ of A about zero.
func (p *Pair) RMSA() float64 { return p.rms(norm(p.SumAA)) }

// RMSB is σ of B about zero.
func (p *Pair) RMSB() float64 { return p.rms(norm(p.SumBB)) }

// RMSRatio is σ(B) ÷ σ(A).
func (p *Pair) RMSRatio() float64 { return quotient(norm(p.SumBB), norm(p.SumAA)) }

func (p *Pair) rms(norm float64) float64 { return quotient(norm, math.Sqrt(float64(p.Finite))) }

// normD never calls a change none because its squares underflowed.
func (p *Pair) normD() float64 {
	if p.SumDD == 0 && p.MaxAbsD > 0 {
		return math.NaN()
	}
	return norm(p.SumDD)
}

func norm(sumOfSquares float64) float64 {
	if !IsFinite(sumOfSquares) || (sumOfSquares > 0 && sumOfSquares < leastTrustedSum) {
		return math.NaN()
	}
	return math.Sqrt(sumOfSquares)
}

func quotient(dividend, divisor float64) float64 {
	if divisor == 0 {
		return math.NaN()
	}
	return dividend / divisor
}
