package ops

import "tensormorph/internal/compute/vector"

// sumOf sets dst to the sum of the parts, of which there is at least one.
func sumOf(dst []float32, parts [][]float32) {
	copy(dst, parts[0])
	for _, part := range parts[1:] {
		vector.Add(dst, dst, part)
	}
}

// sumAgreeing sets total to the sum of the parts that have the vote's sign, and agreeing to the sum of their weights.
func sumAgreeing(total, agreeing, vote []float32, parts [][]float32, weights []float64) {
	clear(total)
	clear(agreeing)
	for i, part := range parts {
		vector.AddAgreeing(total, agreeing, vote, part, float32(weights[i]))
	}
}
