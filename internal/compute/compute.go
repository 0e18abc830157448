// Package compute defines the work that kernels do, and the backends that hold them.
package compute

import (
	"unsafe"

	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Block is a matrix of raw values: little-endian, read-only, at any alignment.
type Block struct {
	DType      tensor.DType // BF16, F16, F32 or F64
	Data       []byte       // ends with the last value; nothing past it may be touched
	Rows, Cols int
	Pitch      int // bytes from one row to the next
}

// Cut is the rows × cols values from (row, col), or as many of them as there are. There must be one.
func (b Block) Cut(row, col, rows, cols int) Block {
	size := b.DType.Bits() / 8
	b.Rows, b.Cols = min(rows, b.Rows-row), min(cols, b.Cols-col)
	b.Data = b.Data[row*b.Pitch+col*size : (row+b.Rows-1)*b.Pitch+(col+b.Cols)*size : len(b.Data)]
	return b
}

// BlockStats is what one pass over a Block yields. The caller sizes the slices and the kernel overwrites them.
type BlockStats struct {
	Tiles      []stats.Summary // row-major, ⌈Rows/128⌉ × ⌈Cols/128⌉, from the block's first value
	RowSquares []float64       // per row, the sum of the squares of its finite values
	ColSquares []float64       // the same per column
}

// Backend is a set of kernels. Its methods may be called from many goroutines.
type Backend interface {
	// Name is what users see, such as "cpu (AVX2)".
	Name() string
	// Summarise fills out. Counts, extremes and octaves equal those of stats.Summary.Add, sums agree with it to
	// 1e-5 (Sum relative to SumAbs), and the same block always gives the same bits.
	Summarise(block Block, out BlockStats)
	// Compare overwrites tiles, which lie as those of BlockStats do, from two blocks of one size and any types. Counts
	// and MaxAbsD equal those of stats.Pair.Add, sums agree with it to 1e-5 (signed ones relative to their terms'
	// magnitudes), and the same blocks always give the same bits.
	Compare(a, b Block, tiles []stats.Pair)
	// Coarsen overwrites out, from a block of BF16, F16 or F32, with the figures of its rectangles of 2^rowLevel ×
	// 2^colLevel values. They are counted from its first value and cut short by its edges, and no level exceeds
	// CoarsestLevel. Counts and extremes are exact. At any scale the rest agree with float64 to 1e-5 (Mean relative to
	// the mean magnitude) before they are rounded to float32, and the same block always gives the same bits.
	Coarsen(block Block, rowLevel, colLevel int, out Level)
	// MultiplyAdd32 adds left × right to sum, which overlaps neither. A cell's bits depend only on its former value,
	// its row of left and its column of right, so a product may be cut into tiles in any way.
	MultiplyAdd32(sum, left, right Matrix[float32])
	// MultiplyAdd64 is MultiplyAdd32 in float64.
	MultiplyAdd64(sum, left, right Matrix[float64])
}

// BytesOf sees records as the bytes that a kernel or another process writes. They must have no padding. Every platform
// that tmorph builds for is little-endian.
func BytesOf[T any](records []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(records))), len(records)*int(unsafe.Sizeof(one)))
}
