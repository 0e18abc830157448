//go:build !nogpu

package native

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

	"tensormorph/internal/compute/device"
)

// driver puts all its work on one stream, which keeps it in order.
type driver struct {
	api       *API
	info      device.Info
	stream    Handle
	stages    [2]stage
	turn      int // the stage to use next
	sizes     map[device.Buffer]int64
	modules   map[string]Handle
	functions map[string]Handle
	closed    bool
}

// Open takes over an initialised API. The name and the version are those of device.Info.
func Open(api *API, ordinal int32, name, version string) (device.Driver, error) {
	d := &driver{
		api: api, info: device.Info{Name: name, Driver: version},
		sizes: map[device.Buffer]int64{}, modules: map[string]Handle{}, functions: map[string]Handle{},
	}
	if err := d.onDevice(func() error { return d.start(ordinal) }); err != nil {
		_ = d.Close() // The first error says more.
		return nil, err
	}
	return d, nil
}

func (d *driver) start(ordinal int32) error {
	if err := d.api.Check("creating a stream", d.api.CreateStream(&d.stream, streamNonBlocking)); err != nil {
		return err
	}
	if err := d.createStages(); err != nil {
		return err
	}
	var free, total uint64
	name := make([]byte, 256)
	status := cmp.Or(d.api.DeviceName(&name[0], int32(len(name)), ordinal), d.api.MemoryInfo(&free, &total))
	d.info.Device, d.info.Memory, d.info.LargestBuffer = Text(name), int64(free), int64(total)
	return d.api.Check("describing the device", status)
}

// onDevice runs work on a thread whose current device is ours. Borrowing the caller's thread costs less than waking
// one of our own for every call.
func (d *driver) onDevice(work func() error) error {
	if d.closed {
		return errors.New("the device has been closed")
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := d.api.Check("selecting the device", d.api.MakeCurrent()); err != nil {
		return err
	}
	return work()
}

// holds checks a range, since the libraries may let one run on into a neighbouring buffer.
func (d *driver) holds(buffer device.Buffer, offset, bytes int64) error {
	if size, found := d.sizes[buffer]; !found || offset < 0 || bytes < 0 || bytes > size-offset {
		return fmt.Errorf("buffer %#x does not hold %d bytes at %d", buffer, bytes, offset)
	}
	return nil
}

func (d *driver) Info() device.Info { return d.info }

func (d *driver) Alloc(bytes int64) (buffer device.Buffer, err error) {
	err = d.onDevice(func() error {
		return d.api.Check(fmt.Sprintf("allocating %d bytes", bytes), d.api.Alloc(&buffer, uint64(bytes)))
	})
	if err == nil {
		d.sizes[buffer] = bytes
	}
	return buffer, err
}

func (d *driver) Free(buffer device.Buffer) error {
	if err := d.holds(buffer, 0, 0); err != nil {
		return err
	}
	return d.onDevice(func() error {
		delete(d.sizes, buffer)
		// Earlier work may still be using it.
		return d.api.Check("freeing memory", cmp.Or(d.api.AwaitStream(d.stream), d.api.Free(buffer)))
	})
}

func (d *driver) Copy(to, from device.Buffer, bytes int64) error {
	if err := cmp.Or(d.holds(to, 0, bytes), d.holds(from, 0, bytes)); err != nil {
		return err
	}
	return d.onDevice(func() error {
		return d.api.Check("copying on the device", d.api.CopyOnDevice(to, from, uint64(bytes), d.stream))
	})
}

func (d *driver) Close() error {
	if d.closed {
		return nil
	}
	err := d.onDevice(func() error { return d.api.Check("closing the device", d.destroy()) })
	d.closed = true
	if d.api.Release != nil {
		err = cmp.Or(err, d.api.Check("releasing the device", d.api.Release()))
	}
	return err
}

// destroy releases whatever has been made, and returns the first failure.
func (d *driver) destroy() (status Status) {
	if d.stream == 0 {
		return Success
	}
	// The failure of earlier work is no failure to close.
	d.api.AwaitStream(d.stream)
	for buffer := range d.sizes {
		status = cmp.Or(status, d.api.Free(buffer))
	}
	for _, module := range d.modules {
		status = cmp.Or(status, d.api.UnloadModule(module))
	}
	return cmp.Or(status, d.destroyStages(), d.api.DestroyStream(d.stream))
}
