package workspace

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"

	"tensormorph/internal/analysis/spectral"
	"tensormorph/internal/analysis/units"
	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/tql"
)

const mostPairs = 20

var numberInRole = regexp.MustCompile(`/\d+/`)

// Similarity is how alike some heads, experts or layers are.
type Similarity struct {
	spectral.Similarity
	Units []units.Unit
}

// Similarity compares the units of a kind that the tensors belong to. Before anything is read, allow is told the cost,
// and may refuse. The subject names the job.
func (m *Model) Similarity(
	ctx context.Context, subject *model.Node, tensors []*model.Node, kind, measure string, allow func(tql.Cost) error,
) (Similarity, error) {
	comparison, err := units.Compare(tensors, units.Kind(kind), measure)
	if err != nil {
		return Similarity{}, err
	}
	env := m.workspace.analyses
	if known, found := spectral.KnownSimilarity(env, comparison.Matrices, comparison.Measure); found {
		return Similarity{known, comparison.Units}, nil
	}
	if err := spectral.CheckUnits(comparison.Matrices, comparison.Measure); err != nil {
		return Similarity{}, err
	}
	if err := allow(costOfComparing(comparison)); err != nil {
		return Similarity{}, err
	}
	ctx, end := m.analysing(ctx, subject)
	defer end()
	if err := m.bring(ctx, comparison.Weights()); err != nil {
		return Similarity{}, err
	}
	found, err := spectral.Compare(ctx, env, comparison.Matrices, comparison.Measure)
	return Similarity{found, comparison.Units}, err
}

func costOfComparing(comparison *units.Comparison) tql.Cost {
	cost := costOfReading(comparison.Weights()...)
	cost.Work += spectral.CompareWork(comparison.Matrices, comparison.Measure)
	return cost
}

// Roles lists those of the weights that make up a unit, with a * for the numbers of a layer's experts.
func (s Similarity) Roles() []string {
	roles := []string{}
	for _, piece := range s.Units[0].Pieces {
		roles = append(roles, numberInRole.ReplaceAllString(piece.Role, "/*/"))
	}
	slices.Sort(roles)
	return slices.Compact(roles)
}

// Nearest lists the pairs of the largest magnitude, the largest first.
func (s Similarity) Nearest() []api.Pair {
	pairs := []api.Pair{}
	for a := range s.Count {
		for b := a + 1; b < s.Count; b++ {
			if value := s.Values[a*s.Count+b]; !math.IsNaN(value) {
				pairs = append(pairs, api.Pair{A: a, B: b, Value: value})
			}
		}
	}
	slices.SortStableFunc(pairs, func(p, q api.Pair) int { return cmp.Compare(math.Abs(q.Value), math.Abs(p.Value)) })
	return pairs[:min(len(pairs), mostPairs)]
}

// SimilarityState answers the workbench, for those of a node's tensors that the filter holds.
func (m *Model) SimilarityState(
	ctx context.Context, node *model.Node, filter *Filter, request api.SimilarityRequest,
) (state api.SimilarityState, err error) {
	tensors := node.ValuesUnder()
	if node.Values == nil {
		tensors = filter.narrow(tensors)
	}
	found, err := m.Similarity(ctx, node, tensors, request.Of, request.By, allowIf(request.Confirmed))
	if err != nil {
		state.Pending, err = pendingFrom(err)
		return state, err
	}
	shown := api.Similarity{
		Roles: found.Roles(), Values: encodeFloats(found.Values), Nearest: found.Nearest(),
		Rank: found.Rank, Chance: found.Chance, Estimate: found.Estimate, NonFinite: found.NonFinite,
	}
	for _, unit := range found.Units {
		shown.Units = append(shown.Units, placeOfUnit(unit, node))
	}
	return api.SimilarityState{Similarity: &shown}, nil
}

// placeOfUnit puts a head in the selected tensor if it lies there, and otherwise in the first that has a share of it.
func placeOfUnit(unit units.Unit, selected *model.Node) api.Unit {
	place := slices.IndexFunc(unit.Pieces, func(piece units.Piece) bool { return piece.Node == selected })
	if place < 0 {
		place = max(0, slices.IndexFunc(unit.Pieces, func(piece units.Piece) bool { return piece.Node == unit.Node }))
	}
	piece := unit.Pieces[place]
	if piece.Length == 0 || len(piece.Node.Tensor.Shape()) != 2 {
		return api.Unit{Label: unit.Label, Address: unit.Node.Address}
	}
	region := api.Region{Row: piece.Start, Rows: piece.Length, Cols: piece.Node.Layout.Cols}
	if piece.Axis > 0 {
		region = api.Region{Col: piece.Start, Cols: piece.Length, Rows: piece.Node.Layout.Rows}
	}
	return api.Unit{Label: unit.Label, Address: piece.Node.Address, Region: &region}
}

func unitsIn(tensors []*model.Node) []string {
	var kinds []string
	for _, kind := range units.KindsIn(tensors) {
		kinds = append(kinds, string(kind))
	}
	return kinds
}
