package tensor

import (
	"math"
	"slices"
)

// Grouping says which values of a quantised tensor share a scale.
type Grouping struct {
	// Rows and Cols are the sides of a group, in the tensor seen as rows of its last axis. Groups that are lower than
	// a matrix of the last two axes begin again with each. Both are 1 if the groups are no rectangles.
	Rows, Cols int64
	// Scales has the tensor's shape, and holds for each value the step between its group's codes. It may be nil.
	Scales Tensor
	// Limits gives two tensors of that shape, in either order. A value outside them is clipped: it lies more than half
	// a step beyond its group's outermost level. It is nil where the levels are not known.
	Limits func() [2]Tensor
}

// LimitsThrough is Limits for a tensor that is derived from the quantised one.
func (g *Grouping) LimitsThrough(derive func(Tensor) Tensor) func() [2]Tensor {
	own := g.Limits
	if own == nil {
		return nil
	}
	return func() [2]Tensor {
		limits := own()
		return [2]Tensor{derive(limits[0]), derive(limits[1])}
	}
}

// LimitsOfLevels is the points half a step beyond the lowest and the highest finite level.
func LimitsOfLevels(levels []float32) [2]float32 {
	sorted := slices.DeleteFunc(slices.Clone(levels), func(level float32) bool { return !(math.Abs(float64(level)) <= math.MaxFloat32) })
	slices.Sort(sorted)
	if sorted = slices.Compact(sorted); len(sorted) < 2 {
		return [2]float32{-math.MaxFloat32, math.MaxFloat32}
	}
	last := len(sorted) - 1
	return [2]float32{sorted[0] - (sorted[1]-sorted[0])/2, sorted[last] + (sorted[last]-sorted[last-1])/2}
}

// GroupSides is the size of a tensor's groups in cells of a layout. It is false where they are no rectangles there.
func GroupSides(t Tensor, layout Layout) (rows, cols int64, found bool) {
	groups, shape := GroupingOf(t), t.Shape()
	if groups == nil || len(shape) == 0 || shape.Count() == 0 {
		return 0, 0, false
	}
	rows, cols = groups.Rows, groups.Cols
	// A row of a convolution's layout holds many runs of the last axis.
	if width := shape[len(shape)-1]; width < layout.Cols {
		switch run := rows * width; {
		case rows == 1 && width%cols == 0:
		case cols == width && layout.Cols%run == 0:
			rows, cols = 1, run
		case cols == width && run%layout.Cols == 0:
			rows, cols = run/layout.Cols, layout.Cols
		default:
			return 0, 0, false
		}
	}
	return min(rows, layout.Rows), min(cols, layout.Cols), true
}

// GroupingOf is nil for a tensor that is not quantised, and for a view that cuts across the groups.
func GroupingOf(t Tensor) *Grouping {
	if computed := computedIn(t); computed != nil {
		return computed.recipe.Grouping
	}
	if view, isView := t.(*View); isView {
		return view.grouping()
	}
	return nil
}

// grouping is the base's, if the view is rows of the base, or a box of it turned, that begin where groups do.
func (v *View) grouping() *Grouping {
	whole, baseShape := GroupingOf(v.base), v.base.Shape()
	if whole == nil || len(v.shape) == 0 || len(baseShape) == 0 || v.shape.Count() == 0 {
		return nil
	}
	width, cols := baseShape[len(baseShape)-1], v.shape[len(v.shape)-1]
	box := Box{Row: v.offset / width, Col: v.offset % width, Rows: v.shape.Count() / cols, Cols: cols}
	turned := len(v.steps) == 2 && v.steps[0].Stride == 1 && v.steps[1] == Step{Count: cols, Stride: width}
	if turned {
		box.Rows, box.Cols = box.Cols, box.Rows
	}
	takesRows, inOrder := v.takesRows(width)
	if !turned && !takesRows || box.Col+box.Cols > width || !beginsGroup(box.Col, box.Cols, whole.Cols) {
		return nil
	}
	if whole.Rows > 1 {
		height := baseShape[len(baseShape)-2]
		first := box.Row % height
		fits := first+box.Rows <= height || !turned && first == 0 && v.shape[len(v.shape)-2] == height
		if !turned && !inOrder || !fits || !beginsGroup(first, box.Rows, whole.Rows) {
			return nil
		}
	}
	part := &Grouping{Rows: min(whole.Rows, box.Rows), Cols: min(whole.Cols, box.Cols)}
	if turned {
		part.Rows, part.Cols = part.Cols, part.Rows
	}
	over := func(base Tensor) Tensor { return &View{base: base, shape: v.shape, offset: v.offset, steps: v.steps} }
	if whole.Scales != nil {
		part.Scales = over(whole.Scales)
	}
	part.Limits = whole.LimitsThrough(over)
	return part
}

// beginsGroup reports whether a run of lines begins where a group does, or lies within one.
func beginsGroup(first, count, side int64) bool {
	return first%side == 0 || first/side == (first+count-1)/side
}

// takesRows reports whether each row of the view is the same stretch of a row of the base, and whether those rows
// are neighbours.
func (v *View) takesRows(width int64) (rows, inOrder bool) {
	cols := v.shape[len(v.shape)-1]
	outer, inner := v.steps[:len(v.steps)-1], v.steps[len(v.steps)-1]
	if inner.Stride != 1 || inner.Count != cols && (cols != width || inner.Count%cols != 0) {
		return false, false
	}
	for _, step := range outer {
		if step.Stride%width != 0 {
			return false, false
		}
	}
	return true, len(outer) == 0 || len(outer) == 1 && outer[0].Stride == width
}
