package stats

import (
	"math"
	"slices"
)

// Lineage says where some tensors of a morph lie among its parents. A figure that is undefined is NaN.
type Lineage struct {
	// Parents counts those of the whole morph, which are numbered from 0.
	Parents int
	// branches keep apart the tensors that have different parents, since only like sums can be added.
	branches []branch
}

type branch struct {
	parents []int
	Descent
}

// Add takes in the sums of a tensor that has those parents, counted so many times.
func (l *Lineage) Add(parents []int, sums *Descent, times float64) {
	place := slices.IndexFunc(l.branches, func(b branch) bool { return slices.Equal(b.parents, parents) })
	if place < 0 {
		place = len(l.branches)
		l.branches = append(l.branches, branch{parents, NewDescent(len(parents))})
	}
	l.branches[place].Add(sums, times)
}

// Merge takes in other tensors of the same morph.
func (l *Lineage) Merge(other *Lineage) {
	for _, b := range other.branches {
		l.Add(b.parents, &b.Descent, 1)
	}
}

// IsEmpty reports whether no tensor has been added.
func (l *Lineage) IsEmpty() bool { return len(l.branches) == 0 }

// ratio divides one sum over the branches by another.
func (l *Lineage) ratio(terms func(*branch) (above, below float64)) float64 {
	var above, below float64
	for i := range l.branches {
		over, under := terms(&l.branches[i])
		above, below = above+over, below+under
	}
	if below == 0 {
		return math.NaN()
	}
	return above / below
}

// Share is a parent's weight in the mixture that is nearest to the result. Tensors that have different parents are
// fitted apart, and count by their numbers of values.
func (l *Lineage) Share(parent int) float64 {
	return l.ratio(func(b *branch) (weighted, values float64) {
		shares, _ := b.fit()
		for i, share := range shares {
			values = b.Values
			if b.parents[i] == parent {
				weighted += share * b.Values
			}
		}
		return weighted, values
	})
}

// Position is 0 at the first of two parents, and 1 at the second.
func (l *Lineage) Position() float64 {
	if l.Parents != 2 {
		return math.NaN()
	}
	return l.Share(1)
}

// Offset is the distance from that mixture to the result, in units of the distance between the parents.
func (l *Lineage) Offset() float64 {
	return math.Sqrt(l.ratio(func(b *branch) (float64, float64) {
		_, left := b.fit()
		return left, b.squaredSpread()
	}))
}

// Spread is the root mean square of the distances between parents. Like Moved and Distance, it is relative to the
// norm of each tensor's first parent.
func (l *Lineage) Spread() float64 {
	return math.Sqrt(l.ofSeveral(func(b *branch) (float64, float64) { return b.squaredSpread(), b.First }))
}

// Moved is the distance from each tensor's first parent to the result.
func (l *Lineage) Moved() float64 {
	return math.Sqrt(l.ratio(func(b *branch) (float64, float64) { return b.Moved, b.First }))
}

// Distance is from a parent to the result, over the tensors that have that parent.
func (l *Lineage) Distance(parent int) float64 {
	return math.Sqrt(l.ratio(func(b *branch) (float64, float64) {
		if place := slices.Index(b.parents, parent); place >= 0 {
			return b.squaredDistance(place), b.First
		}
		return 0, 0
	}))
}

// Conflict is the share of values at which the parents' signs disagree.
func (l *Lineage) Conflict() float64 {
	return l.ofSeveral(func(b *branch) (float64, float64) { return b.Conflicts, b.Values })
}

// ConflictMass is the share of the differences from the first parent that lies at those values.
func (l *Lineage) ConflictMass() float64 {
	return l.ofSeveral(func(b *branch) (float64, float64) { return b.ConflictMass, b.Mass })
}

// ofSeveral is ratio without the tensors that have only one parent.
func (l *Lineage) ofSeveral(terms func(*branch) (above, below float64)) float64 {
	return l.ratio(func(b *branch) (float64, float64) {
		if len(b.parents) < 2 {
			return 0, 0
		}
		return terms(b)
	})
}
