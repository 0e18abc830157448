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
		split := partition(values)
		if rank < split {
			values = values[:split]
		} else {
			values, rank = values[split:], rank-split
		}
	}
	slices.Sort(values)
}

// partition returns a split, with values on both sides, such that none before it exceeds any after it.
func partition(values []float64) int {
	pivot := values[(len(values)-1)/2]
	low, high := 0, len(values)-1
	for {
		for values[low] < pivot {
			low++
		}
		for values[high] > pivot {
			high--
		}
		if low >= high {
			return high + 1
		}
		values[low], values[high] = values[high], values[low]
		low++
		high--
	}
}
