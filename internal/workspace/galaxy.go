package workspace

import (
	"cmp"
	"context"
	"math"
	"slices"

	"tensormorph/internal/analysis/mds"
	"tensormorph/internal/analysis/units"
	"tensormorph/internal/api"
	"tensormorph/internal/compute"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/tql"
)

// starNeighbours is how many of those most like it each expert lists.
const starNeighbours = 3

// ExpertLayers reads only headers.
func (m *Model) ExpertLayers() []api.ExpertLayer {
	layers := []api.ExpertLayer{}
	for _, mixture := range m.mixtures() {
		layers = append(layers, api.ExpertLayer{Address: mixture.Node.Address, Label: mixture.Label, Experts: len(mixture.Experts)})
	}
	return layers
}

func (m *Model) mixtureAt(layer *model.Node) (*units.Mixture, error) {
	for _, mixture := range m.mixtures() {
		if mixture.Node == layer {
			return mixture, nil
		}
	}
	return nil, fault.New(layer.Path, "it is no layer with two experts or more").WithCure("choose one that is")
}

func allowGalaxy(request api.GalaxyRequest) func(tql.Cost) error {
	if request.Compute {
		return allowIf(request.Confirmed)
	}
	return func(cost tql.Cost) error { return unconfirmedError{cost} }
}

// Galaxy places a layer's experts by their similarity.
func (m *Model) Galaxy(ctx context.Context, layer *model.Node, request api.GalaxyRequest) (state api.GalaxyState, err error) {
	mixture, err := m.mixtureAt(layer)
	if err != nil {
		return state, err
	}
	found, err := m.Similarity(ctx, layer, mixture.Tensors, string(units.Expert), request.By, allowGalaxy(request))
	if err != nil {
		state.Pending, err = pendingFrom(err)
		return state, err
	}
	ctx, end := m.analysing(ctx, layer)
	defer end()
	alike := likenessOf(found)
	gap := gapAmong(len(alike.numbers))
	layout, err := mds.Place(ctx, m.workspace.analyses, mixture.Tensors[0].Tensor.Identity(), alike.distances(), gap)
	if err != nil {
		return state, err
	}
	galaxy := api.Galaxy{
		Layer: layer.Address, By: request.By, Stars: []api.Star{}, Gap: gap, Stress: layout.Stress, Kept: layout.Kept,
		Roles: found.Roles(), Rank: found.Rank, Chance: found.Chance, Estimate: found.Estimate, NonFinite: found.NonFinite,
	}
	galaxy.Nearest, galaxy.Median = alike.ranking()
	for i, point := range layout.Points {
		galaxy.Stars = append(galaxy.Stars, api.Star{Number: alike.numbers[i], At: api.Point(point), Nearest: alike.neighboursOf(i)})
	}
	return api.GalaxyState{Galaxy: &galaxy}, nil
}

// gapAmong lets so many balls cover the same small share of a picture, unless they are few.
func gapAmong(count int) float64 {
	const widest, crowding = 0.11, 0.44
	return min(widest, crowding/math.Sqrt(float64(count)))
}

// likeness is a Similarity of experts, without those that have none.
type likeness struct {
	numbers []int64
	values  compute.Matrix[float64]
}

func likenessOf(found Similarity) likeness {
	all := compute.MatrixOf(found.Values, found.Count, found.Count)
	var places []int
	var numbers []int64
	for place, unit := range found.Units {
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
	return likeness{numbers, values}
}

// distances are (1 − score)². Experts lie in so many dimensions that their Euclidean distances are nearly all the same,
// and a layout of those would scatter a family among strangers.
func (l likeness) distances() compute.Matrix[float64] {
	distances := compute.NewMatrix[float64](l.values.Rows, l.values.Cols)
	for cell, score := range l.values.Data {
		distances.Data[cell] = (1 - score) * (1 - score)
	}
	return distances
}

func (l likeness) pair(i, j int) api.Pair {
	return api.Pair{A: int(l.numbers[i]), B: int(l.numbers[j]), Value: l.values.At(i, j)}
}

func mostAlikeFirst(p, q api.Pair) int {
	if p.Value != q.Value {
		return cmp.Compare(q.Value, p.Value)
	}
	return cmp.Or(cmp.Compare(p.A, q.A), cmp.Compare(p.B, q.B))
}

// ranking lists no more pairs than there are experts, or few experts would have nearly all their pairs called near.
func (l likeness) ranking() (nearest []api.Pair, median *float64) {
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

func (l likeness) neighboursOf(i int) []api.Pair {
	pairs := []api.Pair{}
	for j := range l.numbers {
		if j != i {
			pairs = append(pairs, l.pair(i, j))
		}
	}
	slices.SortFunc(pairs, mostAlikeFirst)
	return slices.Clone(pairs[:min(len(pairs), starNeighbours)])
}
