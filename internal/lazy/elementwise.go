package lazy

import (
	"context"
	"math"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/tensor"
)

// Add is left + right. Like the other three operators it broadcasts, and takes a Number on either side.
func Add(left, right tensor.Tensor) (tensor.Tensor, error) {
	return elementwise("left + right", []tensor.Tensor{left, right}, func(values, others []float64) {
		for i := range values {
			values[i] += others[i]
		}
	})
}

// Subtract is left − right.
func Subtract(left, right tensor.Tensor) (tensor.Tensor, error) {
	return elementwise("left − right", []tensor.Tensor{left, right}, func(values, others []float64) {
		for i := range values {
			values[i] -= others[i]
		}
	})
}

// Multiply is left × right, value by value.
func Multiply(left, right tensor.Tensor) (tensor.Tensor, error) {
	return elementwise("left × right", []tensor.Tensor{left, right}, func(values, others []float64) {
		for i := range values {
			values[i] *= others[i]
		}
	})
}

// Divide is left ÷ right. Division by zero gives ±Inf or NaN.
func Divide(left, right tensor.Tensor) (tensor.Tensor, error) {
	return elementwise("left ÷ right", []tensor.Tensor{left, right}, func(values, others []float64) {
		for i := range values {
			values[i] /= others[i]
		}
	})
}

// Negate is −t.
func Negate(t tensor.Tensor) (tensor.Tensor, error) {
	return elementwise("−value", []tensor.Tensor{t}, func(values, _ []float64) {
		for i, value := range values {
			values[i] = -value
		}
	})
}

// Abs is the magnitude of each value.
func Abs(t tensor.Tensor) (tensor.Tensor, error) {
	return elementwise("|value|", []tensor.Tensor{t}, func(values, _ []float64) {
		for i, value := range values {
			values[i] = math.Abs(value)
		}
	})
}

// elementwise has apply turn the first operand's values into the result's, given those of the second if there is one.
func elementwise(formula string, operands []tensor.Tensor, apply func(values, others []float64)) (tensor.Tensor, error) {
	if err := checkArithmetic(operands...); err != nil {
		return nil, err
	}
	shape, err := broadcastShape(operands[0].Shape(), operands[len(operands)-1].Shape())
	if err != nil {
		return nil, err
	}
	sides := make(broadcast, len(operands))
	for i, operand := range operands {
		sides[i] = stretch(operand, shape)
	}
	return newResult(operation{
		name: formula, operands: operands, shape: shape, dtype: tensor.F32, width: shape.LastAxis(), work: sides.work,
		grouping: sharedGrouping(operands, shape),
		fill: func(ctx context.Context, box tensor.Box, dst []float64) error {
			if err := sides[0].fill(ctx, box, dst); err != nil {
				return err
			}
			if len(sides) == 1 {
				apply(dst, nil)
				return nil
			}
			others, release := tensor.Scratch[float64](box.Count())
			defer release()
			err := sides[1].fill(ctx, box, others)
			apply(dst, others)
			return err
		},
		explain: func(ctx context.Context, position int64) (tensor.Scalar, error) {
			terms, err := sides.terms(ctx, position)
			return tensor.Scalar{Formula: formula, Terms: terms}, err
		},
	}), nil
}

// sharedGrouping lets a quantiser's groups be seen in its error. It is that of the first operand that has any.
func sharedGrouping(operands []tensor.Tensor, shape tensor.Shape) *tensor.Grouping {
	for _, operand := range operands {
		if grouping := tensor.GroupingOf(operand); grouping != nil && slices.Equal(operand.Shape(), shape) {
			return grouping
		}
	}
	return nil
}

// broadcast is the operands of an elementwise operation, stretched to its shape.
type broadcast []gather

func (b broadcast) work(rows, cols int64) float64 {
	total := float64(rows * cols)
	for _, side := range b {
		total += side.work(rows, cols)
	}
	return total
}

func (b broadcast) terms(ctx context.Context, position int64) ([]tensor.Term, error) {
	terms := make([]tensor.Term, len(b))
	for i, side := range b {
		row, col := side.source(position)
		value, err := side.from.at(ctx, row, col)
		if err != nil {
			return nil, err
		}
		terms[i] = tensor.Term{Label: operandLabels[i], Value: value}
	}
	if len(b) == 1 {
		terms[0].Label = "value"
	}
	return terms, nil
}

func broadcastShape(left, right tensor.Shape) (tensor.Shape, error) {
	rank := max(len(left), len(right))
	shape := padded(left, rank)
	for axis, size := range padded(right, rank) {
		switch {
		case shape[axis] == 1:
			shape[axis] = size
		case size != 1 && size != shape[axis]:
			return nil, mismatch(left, right, shape[axis], size)
		}
	}
	return shape, checkCountable(shape)
}

func mismatch(left, right tensor.Shape, leftSize, rightSize int64) error {
	problem := fault.New("", "the shapes %v and %v do not broadcast, since %d meets %d", left, right, leftSize, rightSize)
	if len(left) == 2 && slices.Equal(right, tensor.Shape{left[1], left[0]}) {
		return problem.WithCure("transpose one of them with .T")
	}
	return problem.WithCure("slice them so that, from the last axis back, the sizes are equal or one is 1")
}

// padded is a copy of the shape with leading axes of size 1.
func padded(shape tensor.Shape, rank int) tensor.Shape {
	return append(slices.Repeat(tensor.Shape{1}, rank-len(shape)), shape...)
}

func stretch(t tensor.Tensor, shape tensor.Shape) gather {
	own := padded(t.Shape(), len(shape))
	walks := make([]walk, len(shape))
	for axis, size := range shape {
		walks[axis].count = size
		if own[axis] == size {
			walks[axis].step = 1
		}
	}
	return newGather(t, own, walks)
}
