package stats

import (
	"math"
	"slices"
)

// Quantile returns the q-quantile of values, interpolating linearly as NumPy does, or NaN if there are none.
// It reorders values, which must hold no NaN.
func Quantile(values []float64, q float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	whole, fraction := math.Modf(q * float64(len(values)-1))
	rank := int(whole)
	selectRank(values, rank)
	if fraction == 0 {
		return values[rank]
	}
	return values[rank] + fraction*(slices.Min(values[rank+1:])-values[rank])
}

// selectRank puts values[rank] where a sort would, with nothing larger before it and nothing smaller after.
// Sorting every tensor's norms would take a fifth as long as reading its values.
func selectRank(values []float64, rank int) {
	// An order that keeps defeating the pivot is left to the sort.
	for rounds := 0; len(values) > 16 && rounds < 64; rounds++ {
		first, middle, last := values[0], values[len(values)/2], values[len(values)-1]
		pivot := max(min(first, middle), min(max(first, middle), last))
		split := partition(values, pivot)
		if split == 0 {
			// The pivot is the least, so this sets all that equal it aside, however many they are.
			if split = partition(values, math.Nextafter(pivot, math.Inf(1))); rank < split {
				return
			}
		}
		if rank < split {
			values = values[:split]
		} else {
			values, rank = values[split:], rank-split
		}
	}
	slices.Sort(values)
}

// partition moves the values below a limit to the front, and counts them. It moves the others too, since a branch
// would be mispredicted half the time.
func partition(values []float64, limit float64) (count int) {
	for i, value := range values {
		values[i], values[count] = values[count], value
		count += int(oneIf(value < limit))
	}
	return count
}
