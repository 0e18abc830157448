package workspace

import (
	"context"

	"tensormorph/internal/api"
	"tensormorph/internal/compare"
	"tensormorph/internal/compare/quantloss"
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// sidesOfChange is nil unless the node's values are B − A.
func sidesOfChange(node *model.Node) *api.Change {
	if !node.IsChange() || tensor.WhyUnreadable(node.Tensor) != nil {
		return nil
	}
	a, b := compare.PlaneOf(node, compare.PlaneA), compare.PlaneOf(node, compare.PlaneB)
	if a == nil || b == nil {
		return nil
	}
	_, isQuantised := quantloss.WeightsOf(a.Tensor, b.Tensor, node.Layout)
	return &api.Change{A: a.Address, B: b.Address, Quantised: isQuantised}
}

// RoundingFloor says which singular values of one matrix of a change the rounding of B could explain.
func (m *Model) RoundingFloor(ctx context.Context, node *model.Node, matrix int64) (api.RoundingFloor, error) {
	stored, err := matrixToFactorise(node, matrix)
	if err != nil {
		return api.RoundingFloor{}, err
	}
	if sidesOfChange(node) == nil {
		return api.RoundingFloor{}, fault.New(node.Path, "its values are no change").WithCure("name a tensor of a comparison")
	}
	if err := m.ready(ctx, node); err != nil {
		return api.RoundingFloor{}, err
	}
	ctx, end := m.analysing(ctx, node)
	defer end()
	stored.Tensor = compare.PlaneOf(node, compare.PlaneB).Tensor
	edge, err := verdict.RoundingFloor(ctx, m.workspace.analyses, stored)
	return api.RoundingFloor{Edge: edge, DType: string(stored.Tensor.DType())}, err
}
