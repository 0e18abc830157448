package lineage

import (
	"math"

	"tensormorph/internal/compute/vector"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// blockValues is how many values of each member are summed at once, so that their differences stay in the first cache.
const blockValues = 1024

// tally sums a family's values. Differences are taken before products, so that close parents lose no digits.
type tally struct {
	stats.Descent
	ofTaskVectors, skipsKinship bool
	// hasOwnGaps says that the result is NaN or infinite where all the parents are finite. Then its Kinship is its own.
	hasOwnGaps bool
}

// take adds the same places of each parent, and lastly of the result. It may overwrite them.
func (t *tally) take(members [][]float32) {
	room, release := tensor.Scratch[float32](int64(len(members)) * blockValues)
	defer release()
	block, changes := make([][]float32, len(members)), make([][]float32, len(members)-1)
	for start := 0; start < len(members[0]); start += blockValues {
		for i, member := range members {
			block[i] = member[start:min(start+blockValues, len(member))]
		}
		if !subtractFirst(changes, room, block) {
			t.closeGaps(block)
			subtractFirst(changes, room, block)
		}
		deltas, moved := changes[:len(changes)-1], changes[len(changes)-1]
		t.Moved += vector.Dot(moved, moved)
		for i, delta := range deltas {
			t.Toward[i] += vector.Dot(moved, delta)
		}
		if !t.skipsKinship {
			t.takeKinship(block[:len(block)-1], deltas)
		}
	}
}

// subtractFirst points changes at room, and fills it with each later member less the first. It reports whether all
// the differences are finite.
func subtractFirst(changes [][]float32, room []float32, block [][]float32) bool {
	var total float64
	for i, member := range block[1:] {
		changes[i] = room[i*blockValues:][:len(member)]
		vector.Subtract(changes[i], member, block[0])
		total += vector.SumAbs(changes[i])
	}
	return stats.IsFinite(total)
}

// closeGaps shortens a block by the places where any member's difference from the first is NaN or infinite.
func (t *tally) closeGaps(block [][]float32) {
	kept := 0
	for place, first := range block[0] {
		finite := 1
		for finite < len(block) && stats.IsFinite(float64(block[finite][place]-first)) {
			finite++
		}
		if finite < len(block) {
			t.hasOwnGaps = t.hasOwnGaps || (finite == len(block)-1 && stats.IsFinite(float64(first)))
			continue
		}
		for _, member := range block {
			member[kept] = member[place]
		}
		kept++
	}
	for i := range block {
		block[i] = block[i][:kept]
	}
}

func (t *tally) takeKinship(parents, deltas [][]float32) {
	t.Values += float64(len(parents[0]))
	t.First += vector.SumSquares(parents[0])
	place := 0
	for i, delta := range deltas {
		for _, other := range deltas[:i+1] {
			t.Gram[place] += vector.Dot(delta, other)
			place++
		}
	}
	switch {
	case t.ofTaskVectors:
		t.takeConflicts(deltas, deltas)
	case len(deltas) > 0:
		t.takeConflicts(parents, deltas)
	}
}

// takeConflicts finds the places where the signed lists disagree. It overwrites the deltas.
func (t *tally) takeConflicts(signed, deltas [][]float32) {
	var seenRoom [blockValues]uint32
	var maskRoom [blockValues]float32
	seen, mask := seenRoom[:len(deltas[0])], maskRoom[:len(deltas[0])]
	for _, values := range signed {
		for k, value := range values[:len(seen)] {
			seen[k] |= signBit(value)
		}
	}
	for k, signs := range seen {
		mask[k] = float32(signs & (signs >> 1))
	}
	t.Conflicts += vector.SumAbs(mask)
	for _, delta := range deltas {
		t.Mass += vector.SumAbs(delta)
		vector.Multiply(delta, delta, mask)
		t.ConflictMass += vector.SumAbs(delta)
	}
}

// signBit is 1 for a positive value, 2 for a negative one and 0 for zero. A branch would be mispredicted half the time.
func signBit(value float32) uint32 {
	const magnitude = 1<<31 - 1
	bits := math.Float32bits(value)
	isNonzero := (bits&magnitude + magnitude) >> 31
	return isNonzero << (bits >> 31)
}
