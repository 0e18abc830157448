//go:build nogpu || !(linux || darwin || windows) || !(amd64 || arm64)

package wgpu

import (
	"tensormorph/internal/compute/device"
	"tensormorph/internal/fault"
)

// OpenWith fails, since this build cannot load a library.
func OpenWith(Options) (device.Driver, error) {
	return nil, fault.New(name, "this build of tmorph has no GPU support").
		WithCure("use one built without the nogpu tag, for Linux, macOS or Windows on amd64 or arm64")
}
