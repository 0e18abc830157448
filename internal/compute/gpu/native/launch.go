//go:build !nogpu

package native

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"unsafe"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/device"
	"tensormorph/internal/compute/gpu"
)

// arguments are those of every entry, as kernels/entry.cuh declares them.
type arguments struct {
	params  [device.ParamWords]uint32
	buffers [device.MostBuffers]device.Buffer
}

func (d *driver) Launch(launch device.Launch) error {
	buffers := slices.Concat(launch.Inputs, launch.Outputs)
	if len(buffers) > device.MostBuffers || launch.Groups < 0 || launch.Groups > d.api.MostGroups {
		return fmt.Errorf("%s in %d groups on %d buffers: %w", launch.Kernel, launch.Groups, len(buffers), accelerator.ErrNoKernel)
	}
	for _, buffer := range buffers {
		if err := d.holds(buffer, 0, 0); err != nil {
			return err
		}
	}
	if launch.Groups == 0 {
		return nil
	}
	values := &arguments{params: launch.Params}
	copy(values.buffers[:], buffers)
	// The library follows the addresses, and has copied the values when it returns.
	var pinner runtime.Pinner
	pinner.Pin(values)
	defer pinner.Unpin()
	addresses := []unsafe.Pointer{unsafe.Pointer(&values.params)}
	for i := range values.buffers {
		addresses = append(addresses, unsafe.Pointer(&values.buffers[i]))
	}
	return d.onDevice(func() error {
		function, err := d.function(launch.Kernel, gpu.Entry(launch.Kernel, launch.Types))
		if err != nil {
			return err
		}
		status := d.api.Launch(function, uint32(launch.Groups), 1, 1, device.Threads, 1, 1, 0, d.stream, &addresses[0], nil)
		return d.api.Check("launching "+launch.Kernel, status)
	})
}

// function finds an entry, and loads its kernel on first use.
func (d *driver) function(kernel, entry string) (Handle, error) {
	function, found := d.functions[entry]
	if found {
		return function, nil
	}
	if _, loaded := d.modules[kernel]; !loaded {
		module, err := d.api.LoadModule(kernel)
		if errors.Is(err, fs.ErrNotExist) {
			return 0, fmt.Errorf("%s: %w", kernel, accelerator.ErrNoKernel)
		}
		if err != nil {
			return 0, err
		}
		d.modules[kernel] = module
	}
	status := d.api.FindFunction(&function, d.modules[kernel], entry)
	if status == notFound {
		return 0, fmt.Errorf("%s: %w", entry, accelerator.ErrNoKernel)
	}
	if status == Success {
		d.functions[entry] = function
	}
	return function, d.api.Check("finding "+entry, status)
}
