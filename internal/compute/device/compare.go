package device

import (
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/stats"
)

// Compare has no kernel yet.
func (b *Backend) Compare(_, _ accelerator.View, _ []stats.Pair) error {
	return accelerator.ErrNoKernel
}
