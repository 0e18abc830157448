package tensor

// Strides gives, for each axis, the distance in the base from one coordinate to the next, and where the view begins.
// There are none if an axis does not advance evenly, as the rows of a part that is fused head by head do not.
func (v *View) Strides() (strides []int64, offset int64) {
	strides = make([]int64, len(v.shape))
	number := len(v.steps) - 1
	left := v.steps[number]
	for axis := len(v.shape) - 1; axis >= 0; axis-- {
		length := max(v.shape[axis], 1)
		if left.Count == 1 && length > 1 && number > 0 {
			number--
			left = v.steps[number]
		}
		if left.Count%length != 0 {
			return nil, v.offset
		}
		strides[axis] = left.Stride
		left = Step{Count: left.Count / length, Stride: left.Stride * length}
	}
	return strides, v.offset
}

// Contiguous reports whether the view's values follow each other in its base, in order and with no gaps.
func (v *View) Contiguous() bool { return len(v.steps) == 1 && v.steps[0].Stride == 1 }

// Steps gives the view's walk through its base, as NewView takes it. The caller must not change them.
func (v *View) Steps() (offset int64, steps []Step) { return v.offset, v.steps }
