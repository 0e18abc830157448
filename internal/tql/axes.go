package tql

import (
	"slices"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// This file says what the axes of a slice or a transpose mean.

// numberedMeanings are those of axes whose positions name something, which a slice that renumbers them would misname.
var numberedMeanings = []string{"vocabulary", "expert", "head", "position"}

// describeTranspose gives a transpose the axes and the layout of its base.
func describeTranspose(view, base *model.Values) {
	view.Axes = swapLastTwo(base.Axes)
	view.Layout = base.Layout.Reshaped(view.Tensor.Shape())
}

// describeSlice gives a slice those axes of its base that it keeps, and groups them as the base does.
func describeSlice(view, base *model.Values, subscripts []subscript) {
	shape := view.Tensor.Shape()
	var kept int
	var layout tensor.Layout
	for axis, length := range base.Tensor.Shape() {
		var one subscript
		if axis < len(subscripts) {
			one = subscripts[axis]
		}
		if one.position != nil {
			continue
		}
		if axis < len(base.Axes) {
			first, step := one.walk(length)
			view.Axes = append(view.Axes, sliceAxis(base.Axes[axis], length, first, step, shape[kept]))
		}
		kept++
		if axis < base.Layout.RowAxis {
			layout.RowAxis = kept
		}
		if axis < base.Layout.ColAxis {
			layout.ColAxis = kept
		}
	}
	if layout.RowAxis < layout.ColAxis && layout.ColAxis < len(shape) {
		view.Layout = layout.Reshaped(shape)
	}
}

// sliceAxis is what is left of an axis in count of its positions.
func sliceAxis(whole model.Axis, length, first, step, count int64) model.Axis {
	if step == 1 && count == length {
		return whole
	}
	part := model.Axis{Meaning: whole.Meaning}
	if (first > 0 || step != 1) && slices.Contains(numberedMeanings, whole.Meaning) {
		part.Meaning = ""
	}
	if step != 1 {
		return part
	}
	for _, band := range whole.Bands {
		start, end := max(band.Start, first), min(band.Start+band.Length, first+count)
		// Units are counted from a band's start, so they hold only if that is kept, and none is cut.
		if start > band.Start || (band.UnitLength > 0 && (end-start)%band.UnitLength != 0) {
			band.Unit, band.UnitLength = "", 0
		}
		if start < end && (band.Label != "" || band.UnitLength > 0) {
			band.Start, band.Length = start-first, end-start
			part.Bands = append(part.Bands, band)
		}
	}
	return part
}
