// Package galaxy places the experts of a layer in space, the more alike the nearer, and ranks their pairs.
package galaxy

import (
	"cmp"
	"context"
	"math"
	"slices"

	"tensormorph/internal/analysis"
	"tensormorph/internal/analysis/mds"
	"tensormorph/internal/analysis/spectral"
	"tensormorph/internal/analysis/units"
	"tensormorph/internal/api"
	"tensormorph/internal/compute"
	"tensormorph/internal/tensor"
)

// mostPairs bounds a ranking.
const mostPairs = 20

// starNeighbours is how many of those most like it each expert lists.
const starNeighbours = 3

// Likeness is the similarity of experts, without those that have none.
type Likeness struct {
	numbers []int64
	values  compute.Matrix[float64]
}

// LikenessOf takes the similarity of some experts, in their order.
func LikenessOf(found spectral.Similarity, experts []units.Unit) Likeness {
	all := compute.MatrixOf(found.Values, found.Count, found.Count)
	var places []int
	var numbers []int64
	for place, unit := range experts {
		if !math.IsNaN(all.At(place, place)) {
			places, numbers = append(places, place), append(numbers, unit.Node.Number)
		}
	}
	values := compute.NewMatrix[float64](len(places), len(places))
	for i, row := range places {
		for j, col := range places {
			values.Row(i)[j] = all.At(row, col)
		}
	}
	return Likeness{numbers, values}
}

// Place fills in the stars and the pairs of a galaxy. The layout is cached under the identity.
func (l Likeness) Place(ctx context.Context, env *analysis.Env, identity tensor.Identity) (api.Galaxy, error) {
	gap := gapAmong(len(l.numbers))
	layout, err := mds.Place(ctx, env, identity, l.distances(), gap)
	if err != nil {
		return api.Galaxy{}, err
	}
	placed := api.Galaxy{Stars: []api.Star{}, Gap: gap, Stress: layout.Stress, Kept: layout.Kept}
	placed.Nearest, placed.Median = l.Ranking()
	for i, point := range layout.Points {
		placed.Stars = append(placed.Stars, api.Star{Number: l.numbers[i], At: api.Point(point), Nearest: l.neighboursOf(i)})
	}
	return placed, nil
}

// gapAmong lets so many balls cover the same small share of a picture, unless they are few.
func gapAmong(count int) float64 {
	const widest, crowding = 0.11, 0.44
	return min(widest, crowding/math.Sqrt(float64(count)))
}

// distances are (1 − score)². Experts lie in so many dimensions that their Euclidean distances are nearly all the same,
// and a layout of those would scatter a family among strangers.
func (l Likeness) distances() compute.Matrix[float64] {
	distances := compute.NewMatrix[float64](l.values.Rows, l.values.Cols)
	for cell, score := range l.values.Data {
		distances.Data[cell] = (1 - score) * (1 - score)
	}
	return distances
}

func (l Likeness) pair(i, j int) api.Pair {
	return api.Pair{A: int(l.numbers[i]), B: int(l.numbers[j]), Value: l.values.At(i, j)}
}

func mostAlikeFirst(p, q api.Pair) int {
	if p.Value != q.Value {
		return cmp.Compare(q.Value, p.Value)
	}
	return cmp.Or(cmp.Compare(p.A, q.A), cmp.Compare(p.B, q.B))
}

// Ranking lists no more pairs than there are experts, or few experts would have nearly all their pairs called near.
func (l Likeness) Ranking() (nearest []api.Pair, median *float64) {
	pairs := []api.Pair{}
	for i := range l.numbers {
		for j := i + 1; j < len(l.numbers); j++ {
			pairs = append(pairs, l.pair(i, j))
		}
	}
	if len(pairs) == 0 {
		return pairs, nil
	}
	slices.SortFunc(pairs, mostAlikeFirst)
	middle := (pairs[(len(pairs)-1)/2].Value + pairs[len(pairs)/2].Value) / 2
	return slices.Clone(pairs[:min(len(pairs), len(l.numbers), mostPairs)]), &middle
}

func (l Likeness) neighboursOf(i int) []api.Pair {
	pairs := []api.Pair{}
	for j := range l.numbers {
		if j != i {
			pairs = append(pairs, l.pair(i, j))
		}
	}
	slices.SortFunc(pairs, mostAlikeFirst)
	return slices.Clone(pairs[:min(len(pairs), starNeighbours)])
}
