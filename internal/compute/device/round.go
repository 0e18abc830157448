package device

import (
	"tensormorph/internal/compute/accelerator"
)

// Round has no kernel yet.
func (b *Backend) Round(accelerator.View, accelerator.Rounding) (accelerator.Loss, error) {
	return accelerator.Loss{}, accelerator.ErrNoKernel
}
