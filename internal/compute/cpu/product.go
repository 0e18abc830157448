package cpu

import (
	"unsafe"

	"tensormorph/internal/compute"
	"tensormorph/internal/tensor"
)

const (
	// depthBytes is how much of a row of the left operand is summed in registers before it is added to memory. It
	// is the same for all kernels, since it decides the rounding.
	depthBytes = 1024
	// leftPitchBytes is no power of two, so that packed rows do not evict each other. The assembly knows it too.
	leftPitchBytes = depthBytes + 64
	// packedCols columns of the right operand stay in the second-level cache while the left one passes, packedRows
	// at a time. Both are multiples of every kernel's tile.
	packedRows, packedCols = 48, 256
	largestTile            = 12 * 32
)

// tileKernel adds to rows × cols sums, whose rows are pitch values apart, the product of packed operands: left's rows
// are leftPitchBytes apart, and right's depth rows follow each other.
type tileKernel[T tensor.Float] struct {
	rows, cols int
	multiply   func(sum *T, pitch int, left, right *T, depth int)
}

func sizeOf[T tensor.Float]() int { return int(unsafe.Sizeof(T(0))) }

func (k tileKernel[T]) multiplyAdd(sum, left, right compute.Matrix[T]) {
	if sum.ColStride != 1 {
		sum, left, right = sum.T(), right.T(), left.T()
	}
	depth, leftPitch := depthBytes/sizeOf[T](), leftPitchBytes/sizeOf[T]()
	room, release := tensor.Scratch[T](int64(depth*packedCols + packedRows*leftPitch + largestTile))
	defer release()
	panels, room := room[:depth*packedCols], room[depth*packedCols:]
	rows, edge := compute.MatrixOf(room, packedRows, leftPitch), room[packedRows*leftPitch:]

	for col := 0; col < sum.Cols; col += packedCols {
		for start := 0; start < left.Cols; start += depth {
			block := right.Cut(start, col, depth, packedCols)
			k.packPanels(panels, block)
			for row := 0; row < sum.Rows; row += packedRows {
				band := left.Cut(row, start, packedRows, depth)
				pack(rows.Cut(0, 0, roundUp(band.Rows, k.rows), band.Cols), band)
				k.multiplyPacked(sum.Cut(row, col, packedRows, packedCols), rows, panels, block.Rows, edge)
			}
		}
	}
}

// packPanels copies a block of the right operand as panels of one tile's width. Where its rows are contiguous it goes
// along them, a few at a time, since memory delivers runs much sooner than strides.
func (k tileKernel[T]) packPanels(panels []T, block compute.Matrix[T]) {
	rowsAtOnce := block.Rows
	if block.ColStride == 1 {
		rowsAtOnce = 16
	}
	for row := 0; row < block.Rows; row += rowsAtOnce {
		for col := 0; col < block.Cols; col += k.cols {
			panel := compute.MatrixOf(panels[col*block.Rows:], block.Rows, k.cols)
			pack(panel.Band(row, rowsAtOnce), block.Cut(row, col, rowsAtOnce, k.cols))
		}
	}
}

func (k tileKernel[T]) multiplyPacked(sum, left compute.Matrix[T], panels []T, depth int, edge []T) {
	for row := 0; row < sum.Rows; row += k.rows {
		weights := &left.Row(row)[0]
		for col := 0; col < sum.Cols; col += k.cols {
			if row+k.rows <= sum.Rows && col+k.cols <= sum.Cols {
				k.multiply(&sum.Row(row)[col], sum.RowStride, weights, &panels[col*depth], depth)
				continue
			}
			ragged, whole := sum.Cut(row, col, k.rows, k.cols), compute.MatrixOf(edge, k.rows, k.cols)
			pack(whole, ragged)
			k.multiply(&edge[0], k.cols, weights, &panels[col*depth], depth)
			for i := range ragged.Rows {
				copy(ragged.Row(i), whole.Row(i))
			}
		}
	}
}

// pack copies src to the top left of dst, whose rows are contiguous, and fills the rest with zeros.
func pack[T tensor.Float](dst, src compute.Matrix[T]) {
	if dst.Rows > src.Rows || dst.Cols > src.Cols {
		for row := range dst.Rows {
			clear(dst.Row(row))
		}
	}
	if src.ColStride == 1 {
		for row := range src.Rows {
			copy(dst.Data[row*dst.RowStride:], src.Data[row*src.RowStride:][:src.Cols])
		}
		return
	}
	stored, col := src.T(), 0
	for ; col+4 <= src.Cols; col += 4 {
		interleave(dst.Data[col:], dst.RowStride, stored.Row(col), stored.Row(col+1), stored.Row(col+2), stored.Row(col+3))
	}
	for ; col < src.Cols; col++ {
		for row, value := range stored.Row(col) {
			dst.Data[row*dst.RowStride+col] = value
		}
	}
}

// interleave writes four runs as neighbouring columns.
func interleave[T tensor.Float](dst []T, pitch int, a, b, c, d []T) {
	b, c, d = b[:len(a)], c[:len(a)], d[:len(a)]
	for row := range a {
		out := (*[4]T)(dst[row*pitch : row*pitch+4])
		out[0], out[1], out[2], out[3] = a[row], b[row], c[row], d[row]
	}
}

func roundUp(count, step int) int { return (count + step - 1) / step * step }

func (portable) MultiplyAdd32(sum, left, right compute.Matrix[float32]) {
	tileKernel[float32]{rows: 2, cols: 4, multiply: multiplyTile[float32]}.multiplyAdd(sum, left, right)
}

func (portable) MultiplyAdd64(sum, left, right compute.Matrix[float64]) {
	tileKernel[float64]{rows: 2, cols: 4, multiply: multiplyTile[float64]}.multiplyAdd(sum, left, right)
}

// multiplyTile is the tileKernel in plain Go. Its sums have names of their own, since Go keeps no array in registers.
func multiplyTile[T tensor.Float](sum *T, pitch int, left, right *T, depth int) {
	leftPitch := leftPitchBytes / sizeOf[T]()
	weights, panel := unsafe.Slice(left, leftPitch+depth), unsafe.Slice(right, 4*depth)
	upper, lower := weights[:depth], weights[leftPitch:][:depth]
	var upper0, upper1, upper2, upper3, lower0, lower1, lower2, lower3 T
	for step := range upper {
		across := (*[4]T)(panel[4*step : 4*step+4])
		upper0 += upper[step] * across[0]
		upper1 += upper[step] * across[1]
		upper2 += upper[step] * across[2]
		upper3 += upper[step] * across[3]
		lower0 += lower[step] * across[0]
		lower1 += lower[step] * across[1]
		lower2 += lower[step] * across[2]
		lower3 += lower[step] * across[3]
	}
	out := unsafe.Slice(sum, pitch+4)
	for col, value := range [4]T{upper0, upper1, upper2, upper3} {
		out[col] += value
	}
	for col, value := range [4]T{lower0, lower1, lower2, lower3} {
		out[pitch+col] += value
	}
}
