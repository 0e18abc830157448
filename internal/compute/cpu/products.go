//go:build (amd64 || arm64) && !purego

package cpu

import "tensormorph/internal/compute"

// products are the matrix products of one instruction set.
type products struct {
	narrow tileKernel[float32]
	wide   tileKernel[float64]
}

func (p products) MultiplyAdd32(sum, left, right compute.Matrix[float32]) {
	p.narrow.multiplyAdd(sum, left, right)
}

func (p products) MultiplyAdd64(sum, left, right compute.Matrix[float64]) {
	p.wide.multiplyAdd(sum, left, right)
}
