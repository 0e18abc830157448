package device

import (
	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
)

// MultiplyAdd has no kernel yet.
func (b *Backend) MultiplyAdd(_ compute.Matrix[float32], _, _ accelerator.Operand) error {
	return accelerator.ErrNoKernel
}
