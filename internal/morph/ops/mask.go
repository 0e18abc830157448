package ops

import "math"

// mask draws a random number for each position of one operand. A draw is a hash and needs no earlier one, so any tile
// of a preview has the values that will be written.
type mask uint64

// golden is 2⁶⁴ divided by the golden ratio: the stride of SplitMix64.
const golden = 0x9e37_79b9_7f4a_7c15

func newMask(seed uint64, operand int) mask {
	return mask(splitMix(splitMix(seed+golden) + uint64(operand+1)*golden))
}

// splitMix is the output function of SplitMix64.
func splitMix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58_476d_1ce4_e5b9
	x = (x ^ x>>27) * 0x94d0_49bb_1331_11eb
	return x ^ x>>31
}

// barOf is the number that a draw stays under with a probability below 1.
func barOf(probability float64) uint64 { return uint64(probability * (1 << 63)) }

// keep gives the value if it is not finite or its position's draw is under the bar, and otherwise 0.
func (m mask) keep(value float32, position int64, bar uint64) float32 {
	bits := math.Float32bits(value)
	// The top bit of each difference answers its question, with no branch to mispredict.
	isUnder := uint32((splitMix(uint64(m)+uint64(position)*golden)>>1 - bar) >> 32)
	isNotFinite := largestFinite - bits&^signBit
	return math.Float32frombits(bits & -((isUnder | isNotFinite) >> 31))
}
