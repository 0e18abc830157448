//go:build !purego

package cpu

var (
	productsAVX2 = products{
		narrow: tileKernel[float32]{rows: 6, cols: 16, multiply: multiplyTile32AVX2},
		wide:   tileKernel[float64]{rows: 6, cols: 8, multiply: multiplyTile64AVX2},
	}
	productsAVX512 = products{
		narrow: tileKernel[float32]{rows: 12, cols: 32, multiply: multiplyTile32AVX512},
		wide:   tileKernel[float64]{rows: 12, cols: 16, multiply: multiplyTile64AVX512},
	}
)

//go:noescape
func multiplyTile32AVX2(sum *float32, pitch int, left, right *float32, depth int)

//go:noescape
func multiplyTile64AVX2(sum *float64, pitch int, left, right *float64, depth int)

//go:noescape
func multiplyTile32AVX512(sum *float32, pitch int, left, right *float32, depth int)

//go:noescape
func multiplyTile64AVX512(sum *float64, pitch int, left, right *float64, depth int)
