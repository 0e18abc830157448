package device

import (
	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
)

// Coarsen has no kernel yet.
func (b *Backend) Coarsen(_ accelerator.View, _, _ int, _ compute.Level) error {
	return accelerator.ErrNoKernel
}
