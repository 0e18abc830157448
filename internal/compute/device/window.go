package device

import (
	"fmt"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/tensor"
)

const (
	wordBytes = 4
	// loadBytes is what a thread loads at a time.
	loadBytes = 16
)

// window is a view as kernels see it. What follows a row's last column is padding, or other values of the block.
type window struct {
	buffer       Buffer
	dtype        tensor.DType
	start, pitch int // in bytes, multiples of loadBytes
	rows, cols   int
}

// windowOf checks a view, since kernels check nothing.
func (b *Backend) windowOf(view accelerator.View) (window, error) {
	held := b.blocks[view.Block]
	inside := view.Row >= 0 && view.Col >= 0 && view.Rows > 0 && view.Cols > 0 &&
		view.Rows <= held.rows-view.Row && view.Cols <= held.cols-view.Col
	if !inside || view.Col%accelerator.ColumnAlignment != 0 {
		return window{}, fmt.Errorf("%+v is no aligned part of a resident block", view)
	}
	start := view.Row*held.pitch + view.Col*held.dtype.Bits()/8
	return window{held.buffer, held.dtype, start, held.pitch, view.Rows, view.Cols}, nil
}

// params is the kernels' struct Window: start and pitch in loads, then rows and columns.
func (w window) params() []uint32 {
	return []uint32{uint32(w.start / loadBytes), uint32(w.pitch / loadBytes), uint32(w.rows), uint32(w.cols)}
}

// fetch reads a box of a window back, for the CPU to redo what a kernel says that float32 could not do exactly.
func (b *Backend) fetch(w window, row, col, rows, cols int) (compute.Block, error) {
	b.fetched++
	rows, cols = min(rows, w.rows-row), min(cols, w.cols-col)
	size := w.dtype.Bits() / 8
	first := w.start + row*w.pitch + col*size
	skipped, length := first%wordBytes, (rows-1)*w.pitch+cols*size
	data := make([]byte, (skipped+length+wordBytes-1)/wordBytes*wordBytes)
	err := b.driver.Read(w.buffer, int64(first-skipped), data)
	return compute.Block{DType: w.dtype, Data: data[skipped:][:length], Rows: rows, Cols: cols, Pitch: w.pitch}, err
}
