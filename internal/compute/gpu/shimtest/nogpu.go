//go:build nogpu

package shimtest

import (
	"tensormorph/internal/compute/device"
	"tensormorph/internal/compute/gpu"
)

const supported = false

var openCUDA, openHIP func(path string, kernels gpu.Kernels) (device.Driver, error)
