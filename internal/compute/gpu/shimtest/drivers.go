//go:build !nogpu

package shimtest

import (
	"tensormorph/internal/compute/cuda"
	"tensormorph/internal/compute/device"
	"tensormorph/internal/compute/gpu"
	"tensormorph/internal/compute/hip"
)

const supported = true

var openCUDA = cuda.OpenLibrary

func openHIP(path string, kernels gpu.Kernels) (device.Driver, error) {
	return hip.OpenLibrary([]string{path}, kernels)
}
