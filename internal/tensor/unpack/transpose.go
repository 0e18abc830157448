package unpack

import "unsafe"

const (
	// band is the rows that stay in the cache while their columns are walked. They fill a line of it in the result.
	band = 16
	// tileCols is the columns of a band that a kernel turns at a time.
	tileCols  = 4
	wordBytes = 4
)

// Transpose writes the rows × cols values of src as cols × rows.
func Transpose[T ~float32 | ~float64 | ~uint32](dst, src []T, rows, cols int) {
	dst, src = dst[:rows*cols], src[:rows*cols]
	for first := 0; first < rows; first += band {
		last, done := min(first+band, rows), 0
		if tuned && unsafe.Sizeof(T(0)) == wordBytes && last-first == band && cols >= tileCols {
			done = cols &^ (tileCols - 1)
			transposeBand(unsafe.Pointer(&dst[first]), unsafe.Pointer(&src[first*cols]), done, rows*wordBytes, cols*wordBytes)
		}
		for col := done; col < cols; col++ {
			out := dst[col*rows:]
			for row := first; row < last; row++ {
				out[row] = src[row*cols+col]
			}
		}
	}
}
