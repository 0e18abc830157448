package workspace

import (
	"cmp"
	"strconv"
	"strings"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// addCapture says what a capture is to its module.
func (f *facts) addCapture(capture *model.Capture, shape tensor.Shape) {
	f.add("Module", "%s", cmp.Or(capture.Module, "the root"))
	if capture.Class != "" {
		f.add("Class", "%s", capture.Class)
	}
	kind := capture.Kind
	if capture.Part != "" {
		kind += " (" + capture.Part + ")"
	}
	if capture.Call > 0 {
		kind += ", of call " + strconv.Itoa(capture.Call)
	}
	f.add("Kind", "%s", kind)
	f.add("Order", "%d in the step", capture.Order)
	f.add("Level", "%s", capture.Level)
	f.addPlacement(capture, shape)
}

// addPlacement says where a capture lay in the process that was traced.
func (f *facts) addPlacement(capture *model.Capture, shape tensor.Shape) {
	if capture.Device != "" {
		f.add("Device", "%s", capture.Device)
	}
	switch {
	case capture.View == nil:
	case *capture.View:
		f.add(viewLabel, "of a storage, from offset %d", capture.Offset)
	default:
		f.add(viewLabel, "no: it had a storage of its own")
	}
	if len(capture.Strides) != len(shape) || len(shape) == 0 {
		return
	}
	state := "contiguous"
	if !isContiguous(shape, capture.Strides) {
		state = "not contiguous"
	}
	f.add("Strides", "(%s), %s", strings.Trim(tensor.Subscript(capture.Strides), "[]"), state)
}

// isContiguous passes over axes of length 1, whose strides lead nowhere.
func isContiguous(shape tensor.Shape, strides []int64) bool {
	for axis, length := range shape {
		if length > 1 && strides[axis] != shape[axis+1:].Count() {
			return shape.Count() == 0
		}
	}
	return true
}
