package compute

import "tensormorph/internal/tensor"

// Matrix is a view of values in memory. Views share their values, so cutting and transposing copy nothing.
type Matrix[T tensor.Float] struct {
	Data                 []T
	Rows, Cols           int
	RowStride, ColStride int // in values; one of them is 1
}

// NewMatrix returns a row-major matrix of zeros.
func NewMatrix[T tensor.Float](rows, cols int) Matrix[T] {
	return MatrixOf(make([]T, rows*cols), rows, cols)
}

// MatrixOf sees the first rows × cols values of data as a row-major matrix.
func MatrixOf[T tensor.Float](data []T, rows, cols int) Matrix[T] {
	return Matrix[T]{Data: data[:rows*cols], Rows: rows, Cols: cols, RowStride: cols, ColStride: 1}
}

// At is the value of one cell.
func (m Matrix[T]) At(row, col int) T { return m.Data[row*m.RowStride+col*m.ColStride] }

// Row is one row of a matrix whose ColStride is 1.
func (m Matrix[T]) Row(row int) []T { return m.Data[row*m.RowStride:][:m.Cols] }

// T is the transpose.
func (m Matrix[T]) T() Matrix[T] {
	return Matrix[T]{Data: m.Data, Rows: m.Cols, Cols: m.Rows, RowStride: m.ColStride, ColStride: m.RowStride}
}

// Cut is the rows × cols cells from (row, col), or as many of them as there are.
func (m Matrix[T]) Cut(row, col, rows, cols int) Matrix[T] {
	m.Data = m.Data[min(row*m.RowStride+col*m.ColStride, len(m.Data)):]
	m.Rows, m.Cols = min(rows, m.Rows-row), min(cols, m.Cols-col)
	return m
}

// Band is count whole rows from first, or as many of them as there are.
func (m Matrix[T]) Band(first, count int) Matrix[T] { return m.Cut(first, 0, count, m.Cols) }

// MultiplyAdd calls the backend's product for the matrices' type.
func MultiplyAdd[T tensor.Float](backend Backend, sum, left, right Matrix[T]) {
	switch sum := any(sum).(type) {
	case Matrix[float32]:
		backend.MultiplyAdd32(sum, any(left).(Matrix[float32]), any(right).(Matrix[float32]))
	case Matrix[float64]:
		backend.MultiplyAdd64(sum, any(left).(Matrix[float64]), any(right).(Matrix[float64]))
	}
}
