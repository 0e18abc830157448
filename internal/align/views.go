package align

import (
	"slices"

	"tensormorph/internal/tensor"
)

// mostTurnedMatrices bounds a stack that is turned matrix by matrix, which reads faster and costs a view for each.
const mostTurnedMatrices = 4096

func squeezed(shape tensor.Shape) tensor.Shape {
	return slices.DeleteFunc(slices.Clone(shape), func(size int64) bool { return size == 1 })
}

// swapped exchanges the last two axes, if there are two.
func swapped(shape tensor.Shape) tensor.Shape {
	shape = slices.Clone(shape)
	if len(shape) >= 2 {
		slices.Reverse(shape[len(shape)-2:])
	}
	return shape
}

func reshaped(t tensor.Tensor, shape tensor.Shape) tensor.Tensor {
	return tensor.ViewOrUnreadable(t, shape, 0, tensor.Step{Count: shape.Count(), Stride: 1})
}

// corner is the values whose coordinates lie within a smaller shape.
func corner(t tensor.Tensor, shape tensor.Shape) tensor.Tensor {
	whole := t.Shape()
	if slices.Equal(whole, shape) {
		return t
	}
	steps := make([]tensor.Step, len(shape))
	for axis, length := range shape {
		steps[axis] = tensor.Step{Count: length, Stride: whole[axis+1:].Count()}
	}
	return tensor.ViewOrUnreadable(t, shape, 0, steps...)
}

// transposed turns a matrix, or each of a stack.
func transposed(t tensor.Tensor) tensor.Tensor {
	stack, shape := tensor.StackLayout(t.Shape()), swapped(t.Shape())
	size := stack.Rows * stack.Cols
	down, across := tensor.Step{Count: stack.Cols, Stride: 1}, tensor.Step{Count: stack.Rows, Stride: stack.Cols}
	if stack.Matrices <= 1 || stack.Matrices > mostTurnedMatrices || size == 0 {
		return tensor.ViewOrUnreadable(t, shape, 0, tensor.Step{Count: stack.Matrices, Stride: size}, down, across)
	}
	matrices := make([][]piece, stack.Matrices)
	for i := range matrices {
		turned := tensor.ViewOrUnreadable(t, tensor.Shape{stack.Cols, stack.Rows}, int64(i)*size, down, across)
		matrices[i] = []piece{{values: turned, rows: all(stack.Cols), cols: all(stack.Rows)}}
	}
	return join(shape, matrices)
}

// transposedInHeads sees the rows of each head as a table of height × width rows, and takes them column by column.
func transposedInHeads(t tensor.Tensor, height, width int64) tensor.Tensor {
	shape := t.Shape()
	row, head := shape[1:].Count(), height*width
	return tensor.ViewOrUnreadable(t, shape, 0,
		tensor.Step{Count: shape[0] / head, Stride: head * row},
		tensor.Step{Count: width, Stride: row},
		tensor.Step{Count: height, Stride: width * row},
		tensor.Step{Count: row, Stride: 1})
}
