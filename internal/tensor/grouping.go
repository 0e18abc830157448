package tensor

// Grouping says which values of a quantised tensor share a scale.
type Grouping struct {
	// Rows and Cols are the sides of a group, in the tensor seen as rows of its last axis. Groups that are lower than
	// a matrix of the last two axes begin again with each. Both are 1 if the groups are no rectangles.
	Rows, Cols int64
	// Scales has the tensor's shape, and holds for each value the step between its group's codes. It may be nil.
	Scales Tensor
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
	if whole.Scales != nil {
		part.Scales = &View{base: whole.Scales, shape: v.shape, offset: v.offset, steps: v.steps}
	}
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
