package morph

import (
	"context"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// This file works on the block that tensors of different shapes share, from index 0 of each axis.

// corners cuts what each source has for a tensor down to that block.
func (l *lineup) corners(node *model.Node) ([]tensor.Tensor, error) {
	shared := slices.Clone(node.Tensor.Shape())
	values := make([]tensor.Tensor, len(l.sources))
	for i, s := range l.sources {
		if values[i] = s.valuesOf(node); values[i] != nil {
			continue
		}
		other := s.matches[node.Name].B
		values[i] = other[0].Tensor
		if len(other) > 1 || len(values[i].Shape()) != len(shared) || other[0].StoredInOut() != node.StoredInOut() {
			return nil, fault.New("", "%q stores it in another way, so the two have no block in common", s.name).
				WithCure(`set the policy "shapes": "keep"`)
		}
		for axis, length := range values[i].Shape() {
			shared[axis] = min(shared[axis], length)
		}
	}
	for i, whole := range values {
		steps := make([]tensor.Step, len(shared))
		for axis := range steps {
			steps[axis] = tensor.Step{Count: shared[axis], Stride: whole.Shape()[axis+1:].Count()}
		}
		var err error
		if values[i], err = tensor.NewView(whole, shared, 0, steps...); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// withCorner is a tensor with other values in its first block.
func withCorner(whole, corner tensor.Tensor) tensor.Tensor {
	shape, inner := whole.Shape(), corner.Shape()
	last := len(shape) - 1
	// rowWithin is a row's number in the corner, if it lies there.
	rowWithin := func(row int64) (int64, bool) { return inner[:last].Position(shape[:last].Coordinates(row)) }
	return tensor.NewComputed(tensor.Recipe{
		Shape: shape, DType: tensor.F32, Key: "corner",
		Inputs: []tensor.Plane{{Role: "whole", Tensor: whole}, {Role: "corner", Tensor: corner}},
		Fill: func(ctx context.Context, box tensor.Box, dst []float32) error {
			err := whole.Read32(ctx, box.Within(shape[last]), dst)
			cols := min(box.Cols, inner[last]-box.Col)
			for row := int64(0); row < box.Rows && cols > 0 && err == nil; row++ {
				if own, inside := rowWithin(box.Row + row); inside {
					err = corner.Read32(ctx, tensor.Run(own*inner[last]+box.Col, cols), dst[row*box.Cols:][:cols])
				}
			}
			return err
		},
	})
}
