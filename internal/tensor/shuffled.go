package tensor

import "context"

// shufflesRows reports whether the view is all the rows of its base, in another order.
func (v *View) shufflesRows() bool {
	inner := v.steps[len(v.steps)-1]
	if len(v.steps) < 3 || inner.Stride != 1 || v.offset != 0 || v.shape.Count() != v.base.Shape().Count() {
		return false
	}
	for _, step := range v.steps[:len(v.steps)-1] {
		if inner.Count == 0 || step.Stride%inner.Count != 0 {
			return false
		}
	}
	return true
}

// readShuffled reads neighbouring rows of the base in one call and sorts them, since a call for each would take
// longer than decoding it.
func readShuffled[T Float](ctx context.Context, v *View, region Region, dst []T, read Reader[T]) error {
	width := v.steps[len(v.steps)-1].Count
	for box := range region.boxes(width) {
		if err := readShuffledBox(ctx, v, box, width, dst[:box.Count()], read); err != nil {
			return err
		}
		dst = dst[box.Count():]
	}
	return nil
}

func readShuffledBox[T Float](ctx context.Context, v *View, box Box, width int64, dst []T, read Reader[T]) error {
	baseRow := func(row int64) int64 { return v.BasePosition((box.Row+row)*width) / width }
	first, last := baseRow(0), baseRow(0)
	for row := range box.Rows {
		from := baseRow(row)
		first, last = min(first, from), max(last, from)
	}
	hull := Box{Row: first, Col: box.Col, Rows: last - first + 1, Cols: box.Cols}
	if hull.Rows > 2*box.Rows {
		return readRuns(ctx, v, box.Within(width), dst, read)
	}
	values, release := Scratch[T](hull.Count())
	defer release()
	if err := read(ctx, hull.Within(width), values); err != nil {
		return err
	}
	for row := range box.Rows {
		copy(dst[row*box.Cols:][:box.Cols], values[(baseRow(row)-first)*box.Cols:])
	}
	return nil
}
