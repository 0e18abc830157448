package ndarray

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
	"tensormorph/internal/tensor"
)

// mostRepeated bounds an array that shows its buffer's values many times, since a few bytes could else take days to read.
const mostRepeated = 1 << 32

// Array is a way to see a buffer: the element at an index is number Offset + Σ index[k]·Strides[k].
type Array struct {
	Element
	Shape   tensor.Shape
	Offset  int64
	Strides []int64
}

// Dense returns an array without gaps, in row-major order or else in Fortran's.
func Dense(element Element, shape tensor.Shape, fortran bool) Array {
	strides, stride := make([]int64, len(shape)), int64(1)
	for i := range shape {
		axis := len(shape) - 1 - i
		if fortran {
			axis = i
		}
		strides[axis], stride = stride, stride*max(shape[axis], 1)
	}
	return Array{Element: element, Shape: shape, Strides: strides}
}

// Contiguous reports whether the elements follow each other in row-major order.
func (a Array) Contiguous() bool {
	stride := int64(1)
	for axis, size := range slices.Backward(a.Shape) {
		if size > 1 && a.Strides[axis] != stride {
			return a.Shape.Count() == 0
		}
		stride *= size
	}
	return true
}

// Unreadable lists the array without its values.
func (a Array) Unreadable(bytes int64, why error) tensor.Tensor {
	if !a.Shape.Countable() {
		return tensor.NewUnreadable(a.DType, tensor.Shape{0}, 0, why)
	}
	return tensor.NewUnreadable(a.DType, a.Shape, bytes, why)
}

// Refused lists an array whose element has a Refusal.
func (a Array) Refused(name string, bytes int64) tensor.Tensor {
	return a.Unreadable(bytes, fault.New(name, "the tensor %s", a.Refusal).
		WithCure("convert it to a plain tensor of numbers with the library that wrote it"))
}

// Over returns the array's values in a buffer. The element must have no Refusal. An error completes the sentence
// "the tensor…".
func (a Array) Over(buffer Buffer) (tensor.Tensor, error) {
	if err := a.check(buffer.Span.Length / a.Size); err != nil {
		return nil, err
	}
	dtype, shape, lanes := a.DType, a.Shape, int64(1)
	if a.Half != "" {
		dtype, shape, lanes = a.Half, a.halvedShape(), 2
	}
	var values tensor.Tensor
	switch {
	case shape.Count() == 0:
		values = buffer.stored(0, dtype, shape)
	case a.Contiguous():
		values = buffer.stored(a.Offset*a.Size, dtype, shape)
	default:
		whole := buffer.stored(0, dtype, tensor.Shape{buffer.Span.Length / a.Size * lanes})
		offset, steps := a.Offset*lanes, a.steps(lanes)
		view, err := tensor.NewView(whole, shape, offset, steps...)
		if err != nil {
			return nil, fmt.Errorf("cannot be viewed: %w", err)
		}
		values = inBestOrder(view, offset, steps)
	}
	if dtype != a.DType {
		return magnitudes(a.DType, a.Shape, values), nil
	}
	return values, nil
}

// halvedShape counts halves. 4-bit floats lengthen the last axis, as in safetensors, and complex parts get their own.
func (a Array) halvedShape() tensor.Shape {
	shape := slices.Clone(a.Shape)
	if a.Half != a.DType || len(shape) == 0 {
		return append(shape, 2)
	}
	shape[len(shape)-1] *= 2
	return shape
}

func (a Array) steps(lanes int64) []tensor.Step {
	var steps []tensor.Step
	for axis, size := range a.Shape {
		if size > 1 {
			steps = append(steps, tensor.Step{Count: size, Stride: a.Strides[axis] * lanes})
		}
	}
	if lanes > 1 {
		steps = append(steps, tensor.Step{Count: lanes, Stride: 1})
	}
	return steps
}

// check divides where the formula multiplies, so that nothing overflows.
func (a Array) check(elements int64) error {
	isNegative := func(number int64) bool { return number < 0 }
	if !a.Shape.Countable() || len(a.Strides) != len(a.Shape) {
		return errors.New("has an impossible shape")
	}
	if a.Offset < 0 || slices.ContainsFunc(a.Strides, isNegative) {
		return errors.New("has a negative offset or stride")
	}
	if a.Shape.Count() == 0 {
		return nil
	}
	room := elements - 1 - a.Offset
	for axis, size := range a.Shape {
		if size > 1 && a.Strides[axis] > room/(size-1) {
			room = -1
			break
		}
		room -= (size - 1) * a.Strides[axis]
	}
	if room < 0 {
		return fmt.Errorf("reaches beyond the %s values that are stored for it", humanize.Comma(elements))
	}
	if a.Shape.Count() > max(elements, mostRepeated) {
		return fmt.Errorf("repeats its values beyond the limit of %s", humanize.Comma(mostRepeated))
	}
	return nil
}
