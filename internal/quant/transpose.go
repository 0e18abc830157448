package quant

import (
	"context"
	"iter"
	"slices"

	"tensormorph/internal/tensor"
)

// Transpose exchanges the last two axes of a tensor that has at least two.
func Transpose(t tensor.Tensor) tensor.Tensor {
	_, width := rowsAndWidth(t.Shape())
	return tensor.NewComputed(transposed(tensor.Recipe{
		Shape: t.Shape(), DType: t.DType(), Inputs: []tensor.Plane{{Role: "packed", Tensor: t}},
		Fill: func(ctx context.Context, box tensor.Box, dst []float32) error {
			return t.Read32(ctx, box.Within(width), dst)
		},
		Explain: t.Scalar,
	}))
}

func transposedShape(shape tensor.Shape) tensor.Shape {
	turned := slices.Clone(shape)
	slices.Reverse(turned[len(turned)-2:])
	return turned
}

// transposed turns each matrix of a recipe's stack.
func transposed(stored tensor.Recipe) tensor.Recipe {
	rank := len(stored.Shape)
	height, width := stored.Shape[rank-2], stored.Shape[rank-1]
	turned := stored
	turned.Shape, turned.Key = transposedShape(stored.Shape), stored.Key+" transposed"
	turned.Fill = func(ctx context.Context, box tensor.Box, dst []float32) error {
		for part := range storedBoxes(box, height, width) {
			values, release := tensor.Scratch[float32](part.Count())
			err := stored.Fill(ctx, part, values)
			tensor.Transpose(dst, values, part.Rows, part.Cols)
			if release(); err != nil {
				return err
			}
			dst = dst[part.Count():]
		}
		return nil
	}
	turned.Explain = func(ctx context.Context, position int64) (tensor.Scalar, error) {
		return stored.Explain(ctx, storedPosition(position/height, position%height, height, width))
	}
	return turned
}

// storedBoxes finds a box of a transposed stack in the stored matrices of height × width, one matrix at a time.
func storedBoxes(box tensor.Box, height, width int64) iter.Seq[tensor.Box] {
	return func(yield func(tensor.Box) bool) {
		for row, end := box.Row, box.Row+box.Rows; row < end; {
			part := tensor.Box{Row: row/width*height + box.Col, Col: row % width, Rows: box.Cols}
			part.Cols = min(end-row, width-part.Col)
			if !yield(part) {
				return
			}
			row += part.Cols
		}
	}
}

// storedPosition is storedBoxes for one cell.
func storedPosition(row, col, height, width int64) int64 {
	return (row/width*height+col)*width + row%width
}
