package ndarray

import (
	"cmp"
	"context"
	"slices"

	"tensormorph/internal/tensor"
)

// permuted is a view whose axes lie in another order than its base's: a channels-last kernel, a Fortran array. Walking
// it in its own order would cost a read for every few values, so it reads blocks in the base's order and turns them.
type permuted struct {
	*tensor.View
	offset int64
	steps  []tensor.Step
}

// inBestOrder leaves a transposed matrix to the View, which has a faster way of its own.
func inBestOrder(view *tensor.View, offset int64, steps []tensor.Step) tensor.Tensor {
	descending := func(a, b tensor.Step) int { return cmp.Compare(b.Stride, a.Stride) }
	if len(steps) <= 2 || slices.IsSortedFunc(steps, descending) {
		return view
	}
	return permuted{View: view, offset: offset, steps: steps}
}

func (p permuted) Read32(ctx context.Context, region tensor.Region, dst []float32) error {
	return readPermuted(ctx, p, region, dst, (*tensor.View).Read32)
}

func (p permuted) Read64(ctx context.Context, region tensor.Region, dst []float64) error {
	return readPermuted(ctx, p, region, dst, (*tensor.View).Read64)
}

// axis is one side of a block, with its strides in the base and in the destination.
type axis struct {
	count, from, to int64
}

// block is a box of any rank, with its offsets in the base and in the destination.
type block struct {
	from, to int64
	axes     []axis
}

type viewReader[T tensor.Float] func(*tensor.View, context.Context, tensor.Region, []T) error

func readPermuted[T tensor.Float](ctx context.Context, p permuted, region tensor.Region, dst []T, read viewReader[T]) error {
	if min(region.Start, region.Stride) < 0 || min(region.Rows, region.Cols) <= 0 ||
		max(region.Rows, region.Cols, region.Stride, region.Start+region.Extent()) > p.Shape().Count() {
		return read(p.View, ctx, region, dst) // it is empty, or the View says what is wrong with it
	}
	for _, one := range p.blocksOf(region) {
		slices.SortStableFunc(one.axes, func(a, b axis) int { return cmp.Compare(b.from, a.from) })
		steps, count := make([]tensor.Step, len(one.axes)), int64(1)
		for i, side := range one.axes {
			steps[i], count = tensor.Step{Count: side.count, Stride: side.from}, count*side.count
		}
		inOrder, err := tensor.NewView(p.Base(), tensor.Shape{count}, p.offset+one.from, steps...)
		if err != nil {
			return err
		}
		values, release := tensor.Scratch[T](count)
		err = read(inOrder, ctx, tensor.Run(0, count), values)
		scatter(dst[one.to:], values, one.axes)
		if release(); err != nil {
			return err
		}
	}
	return nil
}

func (p permuted) blocksOf(region tensor.Region) (blocks []block) {
	if region.Stride == region.Cols {
		return cutRun(p.steps, region.Start, region.Count(), 1)
	}
	split, width := len(p.steps), int64(1)
	for ; split > 0 && width < region.Stride; split-- {
		width *= p.steps[split-1].Count
	}
	// A box of a matrix is a run of the leading axes times a run of the others.
	if split > 0 && width == region.Stride && region.Start%width+region.Cols <= width {
		for _, rows := range cutRun(p.steps[:split], region.Start/width, region.Rows, region.Cols) {
			for _, cols := range cutRun(p.steps[split:], region.Start%width, region.Cols, 1) {
				blocks = append(blocks, block{rows.from + cols.from, rows.to + cols.to, slices.Concat(rows.axes, cols.axes)})
			}
		}
		return blocks
	}
	for row := range region.Rows {
		for _, one := range cutRun(p.steps, region.Start+row*region.Stride, region.Cols, 1) {
			one.to += row * region.Cols
			blocks = append(blocks, one)
		}
	}
	return blocks
}

// cutRun cuts consecutive positions into at most two blocks for each axis. They land spacing apart in the destination.
func cutRun(steps []tensor.Step, start, count, spacing int64) (blocks []block) {
	for done := int64(0); done < count; {
		one := block{to: done * spacing}
		position, size, growing := start+done, int64(1), true
		for _, step := range slices.Backward(steps) {
			index := position % step.Count
			one.from, position = one.from+index*step.Stride, position/step.Count
			if taken := min(step.Count-index, (count-done)/size); growing {
				one.axes = append(one.axes, axis{count: taken, from: step.Stride, to: size * spacing})
				size, growing = size*taken, taken == step.Count
			}
		}
		blocks, done = append(blocks, one), done+size
	}
	return blocks
}

// scatter spreads values, which are row-major over the axes, to their places.
func scatter[T tensor.Float](dst, values []T, axes []axis) {
	outer := axes[0]
	if len(axes) == 1 {
		for i, value := range values {
			dst[int64(i)*outer.to] = value
		}
		return
	}
	each := int64(len(values)) / outer.count
	for i := range outer.count {
		scatter(dst[i*outer.to:], values[i*each:][:each], axes[1:])
	}
}
