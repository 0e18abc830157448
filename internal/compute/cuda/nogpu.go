//go:build nogpu

package cuda

import (
	"tensormorph/internal/compute/device"
	"tensormorph/internal/fault"
)

// Open fails, since a static program cannot load a driver.
func Open() (device.Driver, error) {
	return nil, fault.New(Name, "this program was built with the nogpu tag").WithCure("use a build without it")
}
