//go:build !purego

package cpu

var canReflect = hasAVX2

func reflectRow(row, v, w, next, product *float64, count int, weights *[3]float64, dots *[8]float64) {
	reflectRowAVX2(row, v, w, next, product, count, weights, dots)
}

//go:noescape
func reflectRowAVX2(row, v, w, next, product *float64, count int, weights *[3]float64, dots *[8]float64)
