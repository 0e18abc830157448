package workspace

import (
	"context"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/index"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
)

// Lattices summarises boxes of a tensor along any of its axes, as a patch of one row. It downloads nothing.
func (m *Model) Lattices(ctx context.Context, node *model.Node, request api.LatticeRequest) ([]byte, error) {
	if err := m.Prepare(ctx, node); err != nil {
		return nil, err
	}
	lattices, err := latticesOf(node, request)
	if err != nil {
		return nil, err
	}
	ctx = schedule.WithPriority(ctx, schedule.Visible)
	blocks, err := m.workspace.index.Lattices(ctx, node.Tensor, node.Layout, request.Shape, lattices)
	if err != nil {
		return nil, err
	}
	if layout := node.Layout; !slices.Equal(request.Shape, []int64{layout.Matrices, layout.Rows, layout.Cols}) {
		return encodePatch(blocks), nil
	}
	masked, err := m.countMasked(ctx, node, lattices...)
	return appendCounts(encodePatch(blocks), masked), err
}

func latticesOf(node *model.Node, request api.LatticeRequest) ([]index.Lattice, error) {
	if !isShapeOf(request.Shape, node.Tensor.Shape().Count()) {
		return nil, fault.New(node.Path, "the shape %v cannot be seen as %v", node.Tensor.Shape(), request.Shape).
			WithCure("give 1 to %d axes that hold as many values", api.MostLatticeAxes)
	}
	lattices := make([]index.Lattice, len(request.Lattices))
	var blocks int64
	for i, spans := range request.Lattices {
		if len(spans) != len(request.Shape) {
			return nil, outside(node)
		}
		for axis, span := range spans {
			if span.Start < 0 || span.Length < 1 || span.Step < 1 || span.Length > request.Shape[axis]-span.Start {
				return nil, outside(node)
			}
			lattices[i] = append(lattices[i], index.Span(span))
		}
		if lattices[i].Count() > api.MostLatticeBlocks-blocks {
			return nil, fault.New(node.Path, "the request has more than %d blocks", api.MostLatticeBlocks).
				WithCure("ask for longer steps")
		}
		blocks += lattices[i].Count()
	}
	return lattices, nil
}

// isShapeOf divides, since a product of the lengths could overflow.
func isShapeOf(shape []int64, count int64) bool {
	for _, length := range shape {
		if length < 1 || count%length != 0 {
			return false
		}
		count /= length
	}
	return count == 1 && len(shape) > 0 && len(shape) <= api.MostLatticeAxes
}
