package device

import (
	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
)

// Summarise has no kernel yet.
func (b *Backend) Summarise(accelerator.View, int, compute.BlockStats) error {
	return accelerator.ErrNoKernel
}
