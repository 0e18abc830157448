package lazy

import (
	"context"
	"fmt"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/tensor"
)

// Index is what stands between two commas of NumPy's brackets. The zero Index is ":", the whole axis.
type Index struct {
	// Start, Stop and Step are those of start:stop:step, and nil where they are left out.
	Start, Stop, Step *int64

	single bool
}

// At is the Index that takes one position and drops the axis. A negative one counts from the end.
func At(position int64) Index { return Index{Start: &position, single: true} }

// Slice is t[indices]. Axes without an index are taken whole.
func Slice(t tensor.Tensor, indices ...Index) (tensor.Tensor, error) {
	if err := tensor.WhyUnreadable(t); err != nil {
		return nil, err
	}
	from := t.Shape()
	if len(indices) > len(from) {
		return nil, fault.New("", "a tensor of shape %v takes at most %d indices, not %d", from, len(from), len(indices)).
			WithCure("give one index for each axis, or fewer")
	}
	indices = slices.Concat(indices, make([]Index, len(from)-len(indices)))
	shape, walks := tensor.Shape{}, make([]walk, len(from))
	for axis, index := range indices {
		var err error
		if walks[axis], err = index.walk(axis, from[axis]); err != nil {
			return nil, err
		}
		if !index.single {
			shape = append(shape, walks[axis].count)
		}
	}
	view, err := forwardView(t, shape, walks)
	if err != nil {
		return nil, err
	}
	picked := newGather(t, from, walks)
	reverses := slices.ContainsFunc(walks, func(w walk) bool { return w.step < 0 })
	if !reverses && picked.cols.isRun() && operationOf(t) == nil {
		return view, nil
	}
	op := operation{name: fmt.Sprint("slice", walks), width: picked.cols.count, fill: picked.fill, work: picked.work}
	return rearrange(t, view, op, func(position int64) int64 {
		row, col := picked.source(position)
		return row*picked.from.width + col
	}), nil
}

func (i Index) walk(axis int, size int64) (walk, error) {
	if i.single {
		position, ok := tensor.Shape{size}.Position([]int64{*i.Start})
		if !ok {
			return walk{}, fault.New("", "index %d lies outside axis %d, of size %d", *i.Start, axis, size).
				WithCure("count from 0, or back from -1")
		}
		return walk{start: position, step: 1, count: 1}, nil
	}
	step := int64(1)
	if i.Step != nil {
		step = min(max(*i.Step, -size-1), size+1)
	}
	if step == 0 {
		return walk{}, fault.New("", "the step on axis %d is 0", axis).WithCure("leave it out, or give another")
	}
	// Going backwards, a range runs from the last index to just before the first.
	first, end := int64(0), size
	if step < 0 {
		first, end = size-1, -1
	}
	bound := func(given *int64, otherwise int64) int64 {
		switch {
		case given == nil:
			return otherwise
		case *given < 0:
			return max(*given+size, min(first, end))
		}
		return min(*given, max(first, end))
	}
	start, stop := bound(i.Start, first), bound(i.Stop, end)
	if start == stop || (start < stop) != (step > 0) {
		return walk{step: 1}, nil
	}
	return walk{start: start, step: step, count: tensor.CeilDiv(abs(stop-start), abs(step))}, nil
}

// forwardView holds the values that the walks visit, in the operand's order.
func forwardView(t tensor.Tensor, shape tensor.Shape, walks []walk) (*tensor.View, error) {
	steps := make([]tensor.Step, len(walks))
	offset, stride := int64(0), int64(1)
	for axis, w := range slices.Backward(walks) {
		steps[axis] = tensor.Step{Count: w.count, Stride: abs(w.step) * stride}
		offset += max(w.lowest(), 0) * stride
		stride *= t.Shape()[axis]
	}
	return tensor.NewView(t, shape, offset, steps...)
}

// Transpose swaps the last two axes, as NumPy's mT does. A vector or a scalar stays as it is.
func Transpose(t tensor.Tensor) (tensor.Tensor, error) {
	rank := len(t.Shape())
	if err := tensor.WhyUnreadable(t); err != nil || rank < 2 {
		return t, err
	}
	from := tensor.StackLayout(t.Shape())
	shape := slices.Concat(t.Shape()[:rank-2], tensor.Shape{from.Cols, from.Rows})
	view, err := tensor.NewView(t, shape, 0,
		tensor.Step{Count: from.Matrices, Stride: from.Rows * from.Cols},
		tensor.Step{Count: from.Cols, Stride: 1},
		tensor.Step{Count: from.Rows, Stride: from.Cols})
	if err != nil {
		return nil, err
	}
	if from.Matrices == 1 && operationOf(t) == nil {
		return view, nil
	}
	source := gridOf(t)
	op := operation{
		name: "transpose", width: from.Rows,
		fill: func(ctx context.Context, box tensor.Box, dst []float64) error {
			return fillTransposed(ctx, source, from.Rows, box, dst)
		},
		work: func(rows, cols int64) float64 {
			inOneMatrix := min(rows, from.Cols)
			return source.work(cols, inOneMatrix) * float64(rows) / float64(inOneMatrix)
		},
	}
	return rearrange(t, view, op, view.BasePosition), nil
}

// fillTransposed turns the box's part of each matrix of a stack, which are height rows high before.
func fillTransposed(ctx context.Context, source grid, height int64, box tensor.Box, dst []float64) error {
	values, release := tensor.Scratch[float64](box.Count())
	defer release()
	for row, end := box.Row, box.Row+box.Rows; row < end; {
		stored := tensor.Box{Row: row/source.width*height + box.Col, Col: row % source.width, Rows: box.Cols}
		stored.Cols = min(end-row, source.width-stored.Col)
		if err := source.read(ctx, stored, values); err != nil {
			return err
		}
		tensor.Transpose(dst, values, stored.Rows, stored.Cols)
		row, dst = row+stored.Cols, dst[stored.Count():]
	}
	return nil
}

// rearranged is a slice or a transpose that a View would read value by value, or rounded, or cannot express.
type rearranged struct {
	*result
	base   tensor.Tensor
	source func(position int64) int64
}

// rearrange takes a view of the same values, which knows what they cost and how to fetch no others.
func rearrange(base tensor.Tensor, view *tensor.View, op operation, source func(int64) int64) tensor.Tensor {
	op.operands, op.shape, op.dtype = []tensor.Tensor{view}, view.Shape(), base.DType()
	op.grouping = tensor.GroupingOf(view)
	return &rearranged{result: newResult(op), base: base, source: source}
}

func (r *rearranged) Read64(ctx context.Context, region tensor.Region, dst []float64) error {
	// The rounded read also checks the region.
	if err := r.result.Read64(ctx, region, dst); err != nil || r.dtype.FitsFloat32() {
		return err
	}
	for run := range region.Rows {
		if err := r.fillRun(ctx, region.Start+run*region.Stride, dst[run*region.Cols:][:region.Cols]); err != nil {
			return err
		}
	}
	return nil
}

func (r *rearranged) Scalar(ctx context.Context, position int64) (tensor.Scalar, error) {
	if position < 0 || position >= r.shape.Count() {
		return tensor.Scalar{}, fmt.Errorf("position %d lies outside a tensor of shape %v", position, r.shape)
	}
	return r.base.Scalar(ctx, r.source(position))
}
