//go:build !nogpu && (linux || darwin || windows) && (amd64 || arm64)

package wgpu

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"

	"tensormorph/internal/compute/device"
	"tensormorph/internal/fault"
)

var errClosed = errors.New("the driver is closed")

type driver struct {
	lib           *library
	events        *events
	device, queue uintptr
	info          device.Info
	mostGroups    int // of one dispatch
	// broken is the first failure that the library reported. Nothing is submitted after it, as that would abort.
	broken error

	kernels   fs.FS
	pipelines map[variant]pipeline

	buffers    map[device.Buffer]buffer
	lastBuffer device.Buffer
	readback   uintptr

	batch batch
}

// OpenWith is Open with another library or other kernels.
func OpenWith(options Options) (device.Driver, error) {
	lib, err := findLibrary(cmp.Or(options.Library, os.Getenv(LibraryVariable)))
	if err != nil {
		return nil, err
	}
	instance := lib.newInstance()
	defer lib.InstanceRelease.call(instance)
	adapters := lib.adapters(instance)
	defer func() {
		for _, offered := range adapters {
			lib.AdapterRelease.call(offered.handle)
		}
	}()
	cause := "no GPU was found"
	for i, offered := range adapters {
		opened, err := openAdapter(lib, offered, options.Kernels)
		if err == nil {
			return opened, nil
		}
		if i == 0 {
			cause = fmt.Sprintf("%s cannot be used: %v", offered.name, err)
		}
	}
	return nil, fault.New(name, "%s", cause).WithCure("%s", installGraphicsDriver())
}

func openAdapter(lib *library, offered adapter, kernels fs.FS) (*driver, error) {
	if err := offered.checkLimits(); err != nil {
		return nil, err
	}
	d := &driver{
		lib: lib, events: listen(), info: offered.describe(lib.version), kernels: kernels,
		mostGroups: int(offered.limits.groupsAlongADimension),
		pipelines:  map[variant]pipeline{}, buffers: map[device.Buffer]buffer{},
	}
	err := d.requestDevice(offered)
	if err != nil {
		d.events.stop()
		return nil, err
	}
	d.queue = lib.DeviceGetQueue.call(d.device)
	if d.readback, err = d.newBuffer(pieceBytes, usageMapRead|usageCopyTo); err == nil {
		d.batch.uniforms, err = d.newBuffer(batchSlots*slotBytes, usageUniform|usageCopyTo)
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// requestDevice asks for all that the adapter has, since by default a binding stops at 128 MiB.
func (d *driver) requestDevice(offered adapter) error {
	var pins runtime.Pinner
	defer pins.Unpin()
	descriptor := deviceDescriptor{
		requiredLimits: pin(&pins, &offered.limits),
		lost:           d.events.callback(callbacks().onLost),
		onError:        callbacks().onError,
		errorUserdata:  d.events.id,
	}
	// wgpu-native answers before it returns.
	callWithStruct(d.lib.AdapterRequestDevice, d.events.callback(callbacks().onDevice), offered.handle, pin(&pins, &descriptor))
	if d.device, _ = take(d.events.devices); d.device == 0 {
		return cmp.Or(d.check(), errors.New("the request for a device had no answer"))
	}
	return nil
}

func (d *driver) Info() device.Info { return d.info }

// check returns the first failure since the driver was opened.
func (d *driver) check() error {
	if d.broken == nil {
		d.broken, _ = take(d.events.failures)
	}
	return d.broken
}

// Close drops what has not been submitted.
func (d *driver) Close() error {
	if d.device == 0 {
		return nil
	}
	d.events.stop()
	release(d.lib.CommandEncoderRelease, d.batch.encoder)
	for _, compiled := range d.pipelines {
		compiled.release(d.lib)
	}
	for _, held := range d.buffers {
		d.lib.BufferRelease.call(held.handle)
	}
	release(d.lib.BufferRelease, d.readback)
	release(d.lib.BufferRelease, d.batch.uniforms)
	d.lib.QueueRelease.call(d.queue)
	d.lib.DeviceRelease.call(d.device)
	*d = driver{info: d.info, broken: errClosed}
	return nil
}

func release(with function, handle uintptr) {
	if handle != 0 {
		with.call(handle)
	}
}
