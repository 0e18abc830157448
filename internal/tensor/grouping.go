package tensor

// Grouping says which values of a quantised tensor share a scale.
type Grouping struct {
	// Rows and Cols are the sides of a group, in the tensor seen as rows of its last axis.
	Rows, Cols int64
	// Scales has the tensor's shape, and holds for each value the step between its group's codes. It may be nil.
	Scales Tensor
}

// GroupingOf is nil for a tensor that is not quantised, or whose groups are no rectangles.
func GroupingOf(t Tensor) *Grouping {
	if computed := computedIn(t); computed != nil {
		return computed.recipe.Grouping
	}
	return nil
}
