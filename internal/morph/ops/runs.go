package ops

import (
	"context"

	"tensormorph/internal/tensor"
)

const (
	// runValues is the most that a kernel sees at once, so that what it works on stays in the first cache.
	runValues = 2 << 10
	// A read of stored values stays in the second cache. Others are read in larger pieces, because a transposed or
	// packed tensor costs much for each read. Each node of a chain holds one such read.
	storedReadValues = 96 << 10
	lazyReadValues   = 384 << 10
)

// run is consecutive values of a call's tensors. All its slices have one length, and may be overwritten.
type run struct {
	// start is the row-major position of the first value.
	start int64
	// base is nil if the call has none.
	base     []float32
	operands [][]float32
	// spare has arbitrary content.
	spare [4][]float32
}

// readValues is how many values of each tensor are read at once. It is a multiple of runValues.
func (c Call) readValues() int64 {
	tensors := c.Tensors()
	total := int64(storedReadValues)
	for _, t := range tensors {
		if _, isStored := t.(tensor.RawLender); !isStored {
			total = lazyReadValues
		}
	}
	return max(1, total/int64(len(tensors))/runValues) * runValues
}

// eachRun reads a region of all the call's tensors, and visits it in order, in runs of at most longest values.
// offset counts the region's values before the run.
func (c Call) eachRun(ctx context.Context, region tensor.Region, longest int64, visit func(offset int64, in *run)) error {
	if region.Stride == region.Cols {
		region = tensor.Run(region.Start, region.Count())
	}
	tensors := c.Tensors()
	room := min(region.Count(), max(1, c.readValues()/longest)*longest)
	longest = min(longest, region.Cols)
	in := run{operands: make([][]float32, len(c.Operands))}
	scratch, release := tensor.Scratch[float32](int64(len(tensors))*room + int64(len(in.spare))*longest)
	defer release()
	spares := scratch[int64(len(tensors))*room:]

	pieces := tensor.Box{Rows: region.Rows, Cols: region.Cols}.CutInto(room, 1)
	for i := range pieces.Len() {
		piece := pieces.Piece(i)
		part := piece.Within(region.Stride)
		part.Start += region.Start
		if err := ctx.Err(); err != nil {
			return err
		}
		for k, t := range tensors {
			if err := t.Read32(ctx, part, scratch[int64(k)*room:][:part.Count()]); err != nil {
				return err
			}
		}
		for row := range part.Rows {
			for col := int64(0); col < part.Cols; col += longest {
				in.start = part.Start + row*part.Stride + col
				in.point(scratch[row*part.Cols+col:], room, spares, min(longest, part.Cols-col), c.Base != nil)
				visit((piece.Row+row)*region.Cols+piece.Col+col, &in)
			}
		}
	}
	return nil
}

// point makes the run the first count values of tensors that lie stride apart in values.
func (r *run) point(values []float32, stride int64, spares []float32, count int64, hasBase bool) {
	if hasBase {
		r.base, values = values[:count], values[stride:]
	}
	for i := range r.operands {
		r.operands[i] = values[int64(i)*stride:][:count]
	}
	for i := range r.spare {
		r.spare[i] = spares[int64(i)*count:][:count]
	}
}
