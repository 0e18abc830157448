package tensor

import (
	"strconv"
	"strings"
)

// Shape lists a tensor's dimensions, outermost first. An empty Shape is one value.
type Shape []int64

const (
	largestRank = 64
	// LargestCount keeps sums over a whole model inside int64. It is some 280 trillion values in one tensor.
	LargestCount = 1 << 48
	// ShapeLimits words both for a message.
	ShapeLimits = "the limits are 64 axes and 2^48 values"
)

// Countable reports whether a shape from a file is safe to compute with. It bounds the other axes of an empty
// tensor too, since its layout multiplies them.
func (s Shape) Countable() bool {
	count := int64(1)
	for _, size := range s {
		if size < 0 || size > LargestCount/count {
			return false
		}
		count *= max(size, 1)
	}
	return len(s) <= largestRank
}

// Count is the number of values.
func (s Shape) Count() int64 {
	count := int64(1)
	for _, size := range s {
		count *= size
	}
	return count
}

// LastAxis is the length of the last axis, and 1 for a scalar.
func (s Shape) LastAxis() int64 {
	if len(s) == 0 {
		return 1
	}
	return s[len(s)-1]
}

// String writes the shape as "768 × 2304", or "scalar".
func (s Shape) String() string {
	if len(s) == 0 {
		return "scalar"
	}
	sizes := make([]string, len(s))
	for axis, size := range s {
		sizes[axis] = strconv.FormatInt(size, 10)
	}
	return strings.Join(sizes, " × ")
}

// Coordinates returns the index, as NumPy would write it, of a row-major position.
func (s Shape) Coordinates(position int64) []int64 {
	index := make([]int64, len(s))
	for axis := len(s) - 1; axis >= 0; axis-- {
		index[axis] = position % s[axis]
		position /= s[axis]
	}
	return index
}

// Position is the inverse of Coordinates. It reports false for an index outside the shape.
// A negative coordinate counts from the end.
func (s Shape) Position(index []int64) (int64, bool) {
	if len(index) != len(s) {
		return 0, false
	}
	var position int64
	for axis, coordinate := range index {
		if coordinate < 0 {
			coordinate += s[axis]
		}
		if coordinate < 0 || coordinate >= s[axis] {
			return 0, false
		}
		position = position*s[axis] + coordinate
	}
	return position, true
}

// Subscript writes coordinates as they follow a name: [3, 7].
func Subscript(index []int64) string {
	coordinates := make([]string, len(index))
	for axis, coordinate := range index {
		coordinates[axis] = strconv.FormatInt(coordinate, 10)
	}
	return "[" + strings.Join(coordinates, ", ") + "]"
}
