package vector

import "math"

// KeepByChance keeps each value with the probability that chances has for it, and makes +0 of the other finite ones.
// The draw for a value is a hash of the key and its counter, which is first for the first value and must not wrap round.
func KeepByChance(values, chances []float32, key [2]uint32, first uint32) {
	chances = chances[:len(values)]
	for i := keepByChanceVectors(values, chances, key[0]+first, key[1]); i < len(values); i++ {
		draw := float32(scramble(scramble(key[0]+first+uint32(i))^key[1])>>8) * 0x1p-24
		bits, kept := math.Float32bits(values[i]), uint32(0)
		if draw < chances[i] {
			kept = bits
		}
		if bits&^signBit >= infinity {
			kept = bits
		}
		values[i] = math.Float32frombits(kept)
	}
}

// scramble is the last step of MurmurHash3.
func scramble(x uint32) uint32 {
	x = (x ^ x>>16) * 0x85EBCA6B
	x = (x ^ x>>13) * 0xC2B2AE35
	return x ^ x>>16
}

// CountNonzero adds 1 to counts where a is not zero, and +0 elsewhere.
func CountNonzero(counts, a []float32) {
	const one = 0x3F800000
	a = a[:len(counts)]
	for i := countNonzeroVectors(counts, a); i < len(counts); i++ {
		counts[i] += math.Float32frombits(min(math.Float32bits(a[i])&^signBit, 1) * one)
	}
}
