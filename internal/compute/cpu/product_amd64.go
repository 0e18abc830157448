//go:build !purego

package cpu

import "tensormorph/internal/compute"

// products are the matrix products of one instruction set.
type products struct {
	narrow tileKernel[float32]
	wide   tileKernel[float64]
}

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

func (p products) MultiplyAdd32(sum, left, right compute.Matrix[float32]) {
	p.narrow.multiplyAdd(sum, left, right)
}

func (p products) MultiplyAdd64(sum, left, right compute.Matrix[float64]) {
	p.wide.multiplyAdd(sum, left, right)
}

//go:noescape
func multiplyTile32AVX2(sum *float32, pitch int, left, right *float32, depth int)

//go:noescape
func multiplyTile64AVX2(sum *float64, pitch int, left, right *float64, depth int)

//go:noescape
func multiplyTile32AVX512(sum *float32, pitch int, left, right *float32, depth int)

//go:noescape
func multiplyTile64AVX512(sum *float64, pitch int, left, right *float64, depth int)
