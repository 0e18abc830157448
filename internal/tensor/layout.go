package tensor

import "slices"

// Layout sees a tensor as a stack of equal matrices, for tiling and drawing. It moves no value: it only
// groups the axes into those that choose the matrix, those that choose the row, and the rest.
type Layout struct {
	Matrices, Rows, Cols int64
	// Axes before RowAxis choose the matrix, those from there to before ColAxis the row, the rest the column.
	RowAxis, ColAxis int
}

const (
	// Last axes of longSide or more always make a stack, and those under shortSide never do.
	shortSide, longSide = 8, 64
	// mostSmallMatrices bounds a stack of those in between, since each matrix has its own entry in the index.
	mostSmallMatrices = 4096
	// usualWindow is the longest side of most convolutions' windows.
	usualWindow = 16
)

// LayoutOf guesses a layout from the shape: a vector is one row, a matrix is as stored, a convolution kernel is
// [out, the rest], and any other tensor is a stack, unless its matrices would be tiny.
func LayoutOf(shape Shape) Layout {
	rank := len(shape)
	if rank < 2 {
		return groupAxes(shape, 0, 0)
	}
	stack := StackLayout(shape)
	side := min(stack.Rows, stack.Cols)
	if rank == 2 || side >= longSide || (side >= shortSide && stack.Matrices <= mostSmallMatrices && !endsInWindow(shape)) {
		return stack
	}
	return KernelLayout(shape)
}

// endsInWindow reports whether the axes after [out, in] could be a convolution's window. A long one is even-sided only
// where it cuts square patches, and has many outputs.
func endsInWindow(shape Shape) bool {
	window := shape[2:]
	longest := slices.Max(window)
	if longest <= usualWindow {
		return true
	}
	isSquare := len(window) > 1 && window[len(window)-2] == window[len(window)-1]
	return longest < longSide && shape[0] >= longest && (isSquare || longest%2 == 1)
}

// KernelLayout makes rows of the first axis that is longer than 1. The shape must have at least two.
func KernelLayout(shape Shape) Layout {
	first := 0
	for first < len(shape)-2 && shape[first] == 1 {
		first++
	}
	return groupAxes(shape, first, first+1)
}

// StackLayout makes the last two axes the matrix. The shape must have at least two.
func StackLayout(shape Shape) Layout {
	return groupAxes(shape, len(shape)-2, len(shape)-1)
}

func groupAxes(shape Shape, rowAxis, colAxis int) Layout {
	return Layout{
		Matrices: shape[:rowAxis].Count(),
		Rows:     shape[rowAxis:colAxis].Count(),
		Cols:     shape[colAxis:].Count(),
		RowAxis:  rowAxis,
		ColAxis:  colAxis,
	}
}

// Reshaped groups the axes of another shape of the same rank as this layout groups its own.
func (l Layout) Reshaped(shape Shape) Layout { return groupAxes(shape, l.RowAxis, l.ColAxis) }

// Position is the row-major position of a cell.
func (l Layout) Position(matrix, row, col int64) int64 {
	return (matrix*l.Rows+row)*l.Cols + col
}

// Cell is the inverse of Position.
func (l Layout) Cell(position int64) (matrix, row, col int64) {
	return position / l.Cols / l.Rows, position / l.Cols % l.Rows, position % l.Cols
}

// Box is the region of rows × cols cells of one matrix, from the cell (row, col).
func (l Layout) Box(matrix, row, col, rows, cols int64) Region {
	return Region{Start: l.Position(matrix, row, col), Rows: rows, Cols: cols, Stride: l.Cols}
}
