package tensor

import (
	"iter"

	"tensormorph/internal/tensor/unpack"
)

// Box is a rectangle of cells in a matrix.
type Box struct {
	Row, Col, Rows, Cols int64
}

// Count is the number of cells.
func (b Box) Count() int64 { return b.Rows * b.Cols }

// Cut divides a box into pieces, in row-major order.
type Cut struct {
	whole      Box
	rows, cols int64 // of a piece that no edge shortens
}

// CutInto divides the box into pieces of about count cells that are as wide as they can be. Sides are
// multiples of grain, except at the far edges.
func (b Box) CutInto(count, grain int64) Cut {
	tallest := max(1, min(b.Rows, grain))
	cols := max(1, min(b.Cols, max(grain, count/tallest/grain*grain)))
	return Cut{whole: b, rows: max(grain, count/cols/grain*grain), cols: cols}
}

// Len is the number of pieces.
func (c Cut) Len() int {
	return int(CeilDiv(c.whole.Rows, c.rows) * CeilDiv(c.whole.Cols, c.cols))
}

// Piece returns piece number i. None is larger than the first.
func (c Cut) Piece(i int) Box {
	across := max(1, CeilDiv(c.whole.Cols, c.cols))
	row, col := int64(i)/across*c.rows, int64(i)%across*c.cols
	return Box{
		Row:  c.whole.Row + row,
		Col:  c.whole.Col + col,
		Rows: min(c.rows, c.whole.Rows-row),
		Cols: min(c.cols, c.whole.Cols-col),
	}
}

// CeilDiv is the number of runs of size that cover length.
func CeilDiv(length, size int64) int64 { return (length + size - 1) / size }

// Matrix is one matrix of a tensor's layout.
type Matrix struct {
	Tensor Tensor
	Layout Layout
	Number int64
}

// Whole is the box of all the matrix's cells.
func (m Matrix) Whole() Box { return Box{Rows: m.Layout.Rows, Cols: m.Layout.Cols} }

// Region is where a box of the matrix lies in the tensor.
func (m Matrix) Region(box Box) Region {
	return m.Layout.Box(m.Number, box.Row, box.Col, box.Rows, box.Cols)
}

// boxes cuts a region into as few boxes as it can, of the tensor seen as rows of width. They come in the region's order.
func (r Region) boxes(width int64) iter.Seq[Box] {
	return func(yield func(Box) bool) {
		if r.Count() == 0 {
			return
		}
		if r.Stride == width && r.Start%width+r.Cols <= width {
			yield(Box{Row: r.Start / width, Col: r.Start % width, Rows: r.Rows, Cols: r.Cols})
			return
		}
		if r.Stride == r.Cols {
			r = Run(r.Start, r.Count())
		}
		for run := range r.Rows {
			position := r.Start + run*r.Stride
			for end := position + r.Cols; position < end; {
				box := Box{Row: position / width, Col: position % width, Rows: 1}
				if box.Cols = min(end-position, width-box.Col); box.Cols == width {
					box.Rows = (end - position) / width
				}
				if !yield(box) {
					return
				}
				position += box.Count()
			}
		}
	}
}

// Within is where the box lies in a tensor seen as rows of width.
func (b Box) Within(width int64) Region {
	return Region{Start: b.Row*width + b.Col, Rows: b.Rows, Cols: b.Cols, Stride: width}
}

// Transposed is the same cells of the transposed matrix.
func (b Box) Transposed() Box { return Box{Row: b.Col, Col: b.Row, Rows: b.Cols, Cols: b.Rows} }

// Transpose writes the rows × cols values of src to dst as cols × rows.
func Transpose[T Float](dst, src []T, rows, cols int64) {
	unpack.Transpose(dst, src, int(rows), int(cols))
}
