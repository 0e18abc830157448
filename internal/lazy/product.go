package lazy

import (
	"context"
	"fmt"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/fault"
	"tensormorph/internal/tensor"
)

const (
	// A product holds blockDepth columns of blockRows rows of the left operand at a time, and as many rows of
	// blockCols columns of the right one.
	blockRows, blockCols, blockDepth = 512, 1024, 512
)

// MatMul is left @ right, for matrices and vectors. A vector is a row on the left and a column on the right.
func MatMul(left, right tensor.Tensor) (tensor.Tensor, error) {
	if err := checkArithmetic(left, right); err != nil {
		return nil, err
	}
	shape, err := productShape(left.Shape(), right.Shape())
	if err != nil {
		return nil, err
	}
	p := product{left: gridOf(left), right: grid{right, right.Shape()[1:].Count()}}
	return newResult(operation{
		name: "product", operands: []tensor.Tensor{left, right}, shape: shape, dtype: tensor.F32, width: p.right.width,
		fill: p.fill, work: p.work, explain: p.explain,
	}), nil
}

func productShape(left, right tensor.Shape) (tensor.Shape, error) {
	for _, shape := range []tensor.Shape{left, right} {
		if len(shape) == 0 {
			return nil, fault.New("", "@ multiplies matrices and vectors, and one side is a scalar").WithCure("use *")
		}
		if len(shape) > 2 {
			return nil, fault.New("", "@ multiplies matrices and vectors, and one side has the shape %v", shape).
				WithCure("take one matrix of it, as in [0]")
		}
	}
	if depth := left.LastAxis(); depth != right[0] {
		problem := fault.New("", "%v @ %v does not fit, since the inner sizes %d and %d differ", left, right, depth, right[0])
		switch {
		case depth == right.LastAxis():
			return nil, problem.WithCure("transpose the right side with .T")
		case left[0] == right[0]:
			return nil, problem.WithCure("transpose the left side with .T")
		}
		return nil, problem.WithCure("the last axis on the left must be as long as the first on the right")
	}
	shape := append(append(tensor.Shape{}, left[:len(left)-1]...), right[1:]...)
	return shape, checkCountable(shape)
}

type product struct {
	left, right grid
}

func (p product) fill(ctx context.Context, box tensor.Box, dst []float64) error {
	clear(dst)
	sums := compute.MatrixOf(dst, int(box.Rows), int(box.Cols))
	for row := int64(0); row < box.Rows; row += blockRows {
		for col := int64(0); col < box.Cols; col += blockCols {
			block := tensor.Box{
				Row: box.Row + row, Col: box.Col + col, Rows: min(blockRows, box.Rows-row), Cols: min(blockCols, box.Cols-col),
			}
			if err := p.addBlock(ctx, block, sums.Cut(int(row), int(col), blockRows, blockCols)); err != nil {
				return err
			}
		}
	}
	return nil
}

// addBlock adds a cell's terms in one order, so that its value does not depend on the block that it is read in.
func (p product) addBlock(ctx context.Context, block tensor.Box, sum compute.Matrix[float64]) error {
	left, releaseLeft := tensor.Scratch[float64](block.Rows * min(blockDepth, p.left.width))
	defer releaseLeft()
	right, releaseRight := tensor.Scratch[float64](block.Cols * min(blockDepth, p.left.width))
	defer releaseRight()
	for start := int64(0); start < p.left.width; start += blockDepth {
		depth := min(blockDepth, p.left.width-start)
		if err := p.left.read(ctx, tensor.Box{Row: block.Row, Col: start, Rows: block.Rows, Cols: depth}, left); err != nil {
			return err
		}
		if err := p.right.read(ctx, tensor.Box{Row: start, Col: block.Col, Rows: depth, Cols: block.Cols}, right); err != nil {
			return err
		}
		cpu.New().MultiplyAdd64(sum, compute.MatrixOf(left, sum.Rows, int(depth)), compute.MatrixOf(right, int(depth), sum.Cols))
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (p product) work(rows, cols int64) float64 {
	depth := p.left.width
	if depth == 0 {
		return 0
	}
	height, width, deep := min(rows, blockRows), min(cols, blockCols), min(depth, blockDepth)
	perBlock := p.left.work(height, deep) + p.right.work(deep, width)
	multiplyAdds := float64(rows*cols) * float64(depth)
	return multiplyAdds + perBlock*multiplyAdds/float64(height*width*deep)
}

// explain names the term of the sum that is largest in magnitude, since there are too many to list.
func (p product) explain(ctx context.Context, position int64) (tensor.Scalar, error) {
	row, col := position/p.right.width, position%p.right.width
	var left, right [blockDepth]float64
	var largest [2]float64
	var largestAt int64
	var rest float64
	for start := int64(0); start < p.left.width; start += blockDepth {
		depth := min(blockDepth, p.left.width-start)
		if err := p.left.read(ctx, tensor.Box{Row: row, Col: start, Rows: 1, Cols: depth}, left[:]); err != nil {
			return tensor.Scalar{}, err
		}
		if err := p.right.read(ctx, tensor.Box{Row: start, Col: col, Rows: depth, Cols: 1}, right[:]); err != nil {
			return tensor.Scalar{}, err
		}
		for k := range depth {
			term, held := left[k]*right[k], largest[0]*largest[1]
			if term*term > held*held || start+k == 0 {
				largest, largestAt, term = [2]float64{left[k], right[k]}, start+k, held
			}
			rest += term
		}
	}
	leftLabel, rightLabel := fmt.Sprintf("left[%d]", largestAt), fmt.Sprintf("right[%d]", largestAt)
	return tensor.Scalar{
		Formula: leftLabel + " × " + rightLabel + " + smaller products",
		Terms: []tensor.Term{
			{Label: leftLabel, Value: largest[0]}, {Label: rightLabel, Value: largest[1]},
			{Label: "smaller products", Value: rest},
		},
	}, nil
}
