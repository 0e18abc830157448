package unpack

import "unsafe"

const (
	// A kernel turns a band of rows, which fills a cache line of the result, by steps of some columns.
	band, stepCols = 16, 4
	// A tile is a cache line wide. Rows whose length is a power of two compete for few sets of the cache, so a wider
	// one would lose the lines of the result before they are filled.
	tileRows, tileCols = 256, 16
	wordBytes          = 4
)

type value interface{ float32 | float64 | uint32 }

// Transpose writes the rows × cols values of src as cols × rows.
func Transpose[T value](dst, src []T, rows, cols int) {
	dst, src = dst[:rows*cols], src[:rows*cols]
	for top := 0; top < rows; top += tileRows {
		for col := 0; col < cols; col += tileCols {
			for row := top; row < min(top+tileRows, rows); row += band {
				turn(dst[col*rows+row:], src[row*cols+col:], min(band, rows-row), min(tileCols, cols-col), rows, cols)
			}
		}
	}
}

func turn[T value](dst, src []T, rows, cols, dstStride, srcStride int) {
	done := 0
	if tuned && unsafe.Sizeof(T(0)) == wordBytes && rows == band && cols >= stepCols {
		done = cols &^ (stepCols - 1)
		transposeBand(unsafe.Pointer(&dst[0]), unsafe.Pointer(&src[0]), done, dstStride*wordBytes, srcStride*wordBytes)
	}
	for col := done; col < cols; col++ {
		out := dst[col*dstStride:][:rows]
		for row := range out {
			out[row] = src[row*srcStride+col]
		}
	}
}
