//go:build !nogpu && (linux || darwin || windows) && (amd64 || arm64)

package wgpu

import (
	"runtime"
	"unsafe"

	"tensormorph/internal/compute/device"
)

const (
	// slotBytes is the widest alignment that a device may ask of a uniform binding.
	slotBytes  = 256
	batchSlots = 64
	// mostStaged bounds the copies that wgpu keeps of written data until the device has taken it.
	mostStaged = 32 << 20
	// leastStaged is counted for a write however small, so that the number of copies is bounded too.
	leastStaged = 64 << 10
)

// batch gathers commands, so that an operation's launches and the copy of its results cost one submission.
type batch struct {
	encoder  uintptr // 0 while there are no commands
	slots    []slot  // one for each dispatch
	uniforms uintptr // where the slots go
	staged   int     // bytes written since the device was last idle
}

// slot is the prelude's struct Dispatch.
type slot struct {
	params     [device.ParamWords]uint32
	firstGroup uint32
	_          [slotBytes - paramBytes - wordBytes]byte
}

func (d *driver) encoder() uintptr {
	if d.batch.encoder == 0 {
		d.batch.encoder = d.lib.DeviceCreateCommandEncoder.call(d.device, 0)
	}
	return d.batch.encoder
}

// stage writes to a buffer ahead of the commands of the next submission.
func (d *driver) stage(buffer uintptr, offset int64, data []byte) {
	var pins runtime.Pinner
	defer pins.Unpin()
	d.lib.QueueWriteBuffer.call(d.queue, buffer, uintptr(offset), pin(&pins, &data[0]), uintptr(len(data)))
	d.batch.staged += max(len(data), leastStaged)
}

// flush submits the gathered commands, if there are any.
func (d *driver) flush() error {
	if d.batch.encoder == 0 {
		return d.check()
	}
	return d.submit()
}

// submit starts the staged writes and then the gathered commands.
func (d *driver) submit() error {
	if slots := d.batch.slots; len(slots) > 0 {
		d.stage(d.batch.uniforms, 0, unsafe.Slice((*byte)(unsafe.Pointer(&slots[0])), len(slots)*slotBytes))
	}
	commands := d.lib.CommandEncoderFinish.call(d.encoder(), 0)
	defer d.lib.CommandBufferRelease.call(commands)
	d.lib.CommandEncoderRelease.call(d.batch.encoder)
	d.batch.encoder, d.batch.slots = 0, d.batch.slots[:0]
	// Finishing validates the commands and finds a lost device. Submitting would abort on either.
	if err := d.check(); err != nil {
		return err
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	d.lib.QueueSubmit.call(d.queue, 1, pin(&pins, &commands))
	if d.batch.staged >= mostStaged {
		return d.wait()
	}
	return d.check()
}

// wait returns when all that was submitted is done, and its callbacks have run.
func (d *driver) wait() error {
	if err := d.check(); err != nil {
		return err
	}
	d.lib.DevicePoll.call(d.device, 1, 0)
	d.batch.staged = 0
	return d.check()
}

// finish returns when all earlier work is done.
func (d *driver) finish() error {
	if err := d.submit(); err != nil {
		return err
	}
	return d.wait()
}
