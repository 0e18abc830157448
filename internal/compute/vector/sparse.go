package vector

import "math"

// KeepMagnitudes makes +0 of each finite value whose bits, without the sign, are not from least to before end.
// least is at most end, which is at most the bits of +Inf.
func KeepMagnitudes(values []float32, least, end uint32) {
	values = values[keepMagnitudesVectors(values, least, end):]
	for i, value := range values {
		bits, kept := math.Float32bits(value), uint32(0)
		if bits&^signBit-least < end-least {
			kept = bits
		}
		if bits&^signBit >= infinity {
			kept = bits
		}
		values[i] = math.Float32frombits(kept)
	}
}

// SelectMagnitudes moves the values whose bits, without the sign, are from least to before end to the front, in their
// order, and returns them. What lies behind them is spoilt. The bounds are as for KeepMagnitudes.
func SelectMagnitudes(values []float32, least, end uint32) []float32 {
	var selected int
	for _, value := range values[selectMagnitudesVectors(values, least, end, &selected):] {
		if math.Float32bits(value)&^signBit-least < end-least {
			values[selected] = value
			selected++
		}
	}
	return values[:selected]
}

// AddAgreeing adds a to total, and weight to weights, where a is NaN or has the sign of the vote. A vote that is not
// below zero is positive, and a zero in a agrees with none. Elsewhere it adds +0.
func AddAgreeing(total, weights, vote, a []float32, weight float32) {
	total, weights, vote = total[:len(a)], weights[:len(a)], vote[:len(a)]
	for i := addAgreeingVectors(total, weights, vote, a, weight); i < len(a); i++ {
		value := a[i]
		// Integers are chosen without a branch, which would be mispredicted half of the time.
		var flip uint32
		if vote[i] < 0 {
			flip = 1 << 31
		}
		agrees := uint32(math.MaxUint32)
		if math.Float32frombits(math.Float32bits(value)^flip) <= 0 {
			agrees = 0
		}
		total[i] += math.Float32frombits(math.Float32bits(value) & agrees)
		weights[i] += math.Float32frombits(math.Float32bits(weight) & agrees)
	}
}

// DivideOrKeep sets dst to a ÷ b, or to a ÷ 1 where b is zero.
func DivideOrKeep(dst, a, b []float32) {
	const one = 0x3f80_0000
	a, b = a[:len(dst)], b[:len(dst)]
	for i := divideOrKeepVectors(dst, a, b); i < len(dst); i++ {
		divisor := math.Float32bits(b[i])
		if divisor<<1 == 0 {
			divisor = one
		}
		dst[i] = a[i] / math.Float32frombits(divisor)
	}
}
