//go:build !nogpu && (linux || darwin || windows) && (amd64 || arm64)

package wgpu

import "tensormorph/internal/compute/device"

const PieceBytes = pieceBytes

// Lose destroys the device behind the driver's back.
func Lose(opened device.Driver) error {
	d := opened.(*driver)
	destroy, err := findSymbol(d.lib.handle, "wgpuDeviceDestroy")
	if err == nil {
		function(destroy).call(d.device)
	}
	return err
}
