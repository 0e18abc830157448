package ops

import "tensormorph/internal/compute/vector"

// mask draws a random number for each position of one operand. A draw is a hash and needs no earlier one, so any tile
// of a preview has the values that will be written.
type mask uint64

func newMask(seed uint64, operand int) mask {
	return mask(splitMix(splitMix(seed, 0), uint64(operand)))
}

// splitMix is number i, from 0, of the SplitMix64 generator.
func splitMix(seed, i uint64) uint64 {
	x := seed + (i+1)*0x9e37_79b9_7f4a_7c15
	x = (x ^ x>>30) * 0xbf58_476d_1ce4_e5b9
	x = (x ^ x>>27) * 0x94d0_49bb_1331_11eb
	return x ^ x>>31
}

// keep makes 0 of the finite values whose draws miss their chances. start is the position of the first.
func (m mask) keep(values, chances []float32, start int64) {
	// Counters have 32 bits, so each block of that many positions has a key of its own.
	const block = 1 << 32
	for len(values) > 0 {
		key, count := splitMix(uint64(m), uint64(start/block)), min(int64(len(values)), block-start%block)
		vector.KeepByChance(values[:count], chances, [2]uint32{uint32(key), uint32(key >> 32)}, uint32(start))
		values, chances, start = values[count:], chances[count:], start+count
	}
}
