package tensor

import (
	"context"
	"fmt"
)

// Step is one axis of a view's walk through its base: Count positions, Stride apart.
type Step struct {
	Count, Stride int64
}

// View is a lazy selection of another tensor's values, such as the q of a fused qkv or one expert of a stack.
type View struct {
	base   Tensor
	shape  Shape
	offset int64
	steps  []Step
}

// NewView returns the values of base at offset + Σ iₖ·steps[k].Stride, with the last step varying fastest, in
// the given shape. The steps may be more than the shape's axes: the q rows of a projection that is fused head
// by head are (heads, rows of a head, columns), shaped as one matrix.
func NewView(base Tensor, shape Shape, offset int64, steps ...Step) (*View, error) {
	count, last := int64(1), offset
	for _, step := range steps {
		if step.Count < 0 || step.Stride < 0 {
			return nil, fmt.Errorf("a view cannot take the negative step %v", step)
		}
		count *= step.Count
		last += (step.Count - 1) * step.Stride
	}
	if count != shape.Count() || offset < 0 || (count > 0 && last >= base.Shape().Count()) {
		return nil, fmt.Errorf("a view of shape %v does not fit a tensor of shape %v", shape, base.Shape())
	}
	return &View{base: base, shape: shape, offset: offset, steps: joinSteps(steps)}, nil
}

// ViewOrUnreadable is NewView for shapes that come from a file. A view that does not fit says so when it is read.
func ViewOrUnreadable(base Tensor, shape Shape, offset int64, steps ...Step) Tensor {
	view, err := NewView(base, shape, offset, steps...)
	if err != nil {
		return NewUnreadable(base.DType(), shape, 0, err)
	}
	return view
}

// joinSteps merges steps that continue each other, so that reads are as long as they can be.
func joinSteps(steps []Step) []Step {
	var joined []Step
	for _, step := range steps {
		last := len(joined) - 1
		switch {
		case step.Count == 1:
		case last >= 0 && joined[last].Stride == step.Count*step.Stride:
			joined[last] = Step{Count: joined[last].Count * step.Count, Stride: step.Stride}
		default:
			joined = append(joined, step)
		}
	}
	if len(joined) == 0 {
		return []Step{{Count: 1, Stride: 1}}
	}
	return joined
}

// Base is the tensor that the view selects from.
func (v *View) Base() Tensor { return v.base }

// Over takes the same positions of another tensor, which has the shape of the base.
func (v *View) Over(base Tensor) *View {
	return &View{base: base, shape: v.shape, offset: v.offset, steps: v.steps}
}

// BasePosition is where the view's value at position lies in its base.
func (v *View) BasePosition(position int64) int64 {
	inBase := v.offset
	for axis := len(v.steps) - 1; axis >= 0; axis-- {
		inBase += position % v.steps[axis].Count * v.steps[axis].Stride
		position /= v.steps[axis].Count
	}
	return inBase
}

func (v *View) Shape() Shape { return v.shape }

func (v *View) DType() DType { return v.base.DType() }

func (v *View) Identity() Identity {
	identity := v.base.Identity()
	identity.Key += fmt.Sprintf("|view %d %v", v.offset, v.steps)
	return identity
}

// Cost counts the view's share of the stored bytes, and all that Fetch would bring.
func (v *View) Cost() Cost {
	count := v.shape.Count()
	if count == 0 {
		return Cost{}
	}
	cost := v.base.Cost()
	cost.Bytes = int64(float64(cost.Bytes) / float64(v.base.Shape().Count()) * float64(count))
	if stored, ok := v.base.(*Stored); ok {
		cost.Remote = stored.file.Missing(stored.spanOf(v.hull()))
	}
	return cost
}

// Fetch brings no more of a stored base than the view spans: one expert, not its stack.
func (v *View) Fetch(ctx context.Context) error {
	if v.shape.Count() == 0 {
		return nil
	}
	if stored, ok := v.base.(*Stored); ok {
		return stored.file.Fetch(ctx, stored.spanOf(v.hull()))
	}
	return v.base.Fetch(ctx)
}

// hull is the shortest run of the base that holds the whole view.
func (v *View) hull() Region {
	return Run(v.offset, v.BasePosition(v.shape.Count()-1)-v.offset+1)
}

func (v *View) Read32(ctx context.Context, region Region, dst []float32) error {
	return readView(ctx, v, region, dst, v.base.Read32)
}

func (v *View) Read64(ctx context.Context, region Region, dst []float64) error {
	return readView(ctx, v, region, dst, v.base.Read64)
}

func (v *View) Scalar(ctx context.Context, position int64) (Scalar, error) {
	if err := checkRegion(v.shape, Run(position, 1)); err != nil {
		return Scalar{}, err
	}
	return v.base.Scalar(ctx, v.BasePosition(position))
}

func readView[T Float](ctx context.Context, v *View, region Region, dst []T, read Reader[T]) error {
	if err := checkRegion(v.shape, region); err != nil {
		return err
	}
	if len(v.steps) == 2 && v.steps[0].Stride == 1 {
		return readTransposed(ctx, v, region, dst, read)
	}
	if v.shufflesRows() {
		return readShuffled(ctx, v, region, dst, read)
	}
	return readRuns(ctx, v, region, dst, read)
}

// readRuns cuts the region into runs of the base, and reads evenly spaced ones in one call.
func readRuns[T Float](ctx context.Context, v *View, region Region, dst []T, read Reader[T]) error {
	var pending Region
	flush := func() error {
		values := dst[:pending.Count()]
		dst = dst[pending.Count():]
		return read(ctx, pending, values)
	}
	inner := v.steps[len(v.steps)-1]
	for row := range region.Rows {
		position := region.Start + row*region.Stride
		for end := position + region.Cols; position < end; {
			length := min(end-position, inner.Count-position%inner.Count)
			next := Run(v.BasePosition(position), length)
			if inner.Stride != 1 {
				next = Region{Start: next.Start, Rows: length, Cols: 1, Stride: inner.Stride}
			}
			position += length
			if extend(&pending, next) {
				continue
			}
			if err := flush(); err != nil {
				return err
			}
			pending = next
		}
	}
	return flush()
}

// readTransposed reads boxes of the base and turns them, since each row of the view is spread over all of the base.
func readTransposed[T Float](ctx context.Context, v *View, region Region, dst []T, read Reader[T]) error {
	across := v.steps[1]
	for box := range region.boxes(across.Count) {
		stored := box.Transposed().Within(across.Stride)
		stored.Start += v.offset
		values, release := Scratch[T](box.Count())
		err := read(ctx, stored, values)
		Transpose(dst, values, box.Cols, box.Rows)
		if release(); err != nil {
			return err
		}
		dst = dst[box.Count():]
	}
	return nil
}

// extend adds next to region if it carries on at the same spacing.
func extend(region *Region, next Region) bool {
	if region.Rows == 0 {
		*region = next
		return true
	}
	stride := region.Stride
	if region.Rows == 1 {
		stride = next.Start - region.Start
	}
	continues := next.Cols == region.Cols && stride >= region.Cols && next.Start == region.Start+region.Rows*stride
	if !continues || (next.Rows > 1 && next.Stride != stride) {
		return false
	}
	region.Rows += next.Rows
	region.Stride = stride
	return true
}
