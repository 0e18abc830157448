//go:build !nogpu && (linux || darwin || windows) && (amd64 || arm64)

package wgpu

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/device"
)

const (
	wordBytes = 4
	// pieceBytes is the most that crosses to or from the device at a time.
	pieceBytes = 8 << 20
)

type buffer struct {
	handle uintptr
	bytes  int64
}

func (d *driver) Alloc(bytes int64) (device.Buffer, error) {
	if err := d.check(); err != nil {
		return 0, err
	}
	if bytes <= 0 || bytes%wordBytes != 0 {
		return 0, fmt.Errorf("a buffer of %d bytes is no whole number of words", bytes)
	}
	if bytes > d.info.LargestBuffer {
		return 0, fmt.Errorf("a buffer of %d bytes, where the most is %d: %w", bytes, d.info.LargestBuffer, accelerator.ErrFull)
	}
	const usage = usageStorage | usageCopyFrom | usageCopyTo
	handle, err := d.newBuffer(bytes, usage)
	if errors.Is(err, accelerator.ErrFull) {
		// Freed buffers keep their memory until the work that used them is done.
		if err = d.finish(); err == nil {
			handle, err = d.newBuffer(bytes, usage)
		}
	}
	if err != nil {
		return 0, err
	}
	d.lastBuffer++
	d.buffers[d.lastBuffer] = buffer{handle, bytes}
	return d.lastBuffer, nil
}

func (d *driver) newBuffer(bytes int64, usage uint64) (uintptr, error) {
	var pins runtime.Pinner
	defer pins.Unpin()
	handle := d.lib.DeviceCreateBuffer.call(d.device, pin(&pins, &bufferDescriptor{usage: usage, size: uint64(bytes)}))
	err := d.check()
	if err == nil {
		return handle, nil
	}
	release(d.lib.BufferRelease, handle)
	if errors.Is(err, errOutOfMemory) {
		d.broken = nil
		return 0, fmt.Errorf("a buffer of %d bytes: %w", bytes, accelerator.ErrFull)
	}
	return 0, err
}

func (d *driver) Free(freed device.Buffer) error {
	held, err := d.span(freed, 0, 0)
	if err != nil {
		return err
	}
	// A buffer may be destroyed while submitted commands use it, but not while gathered ones do.
	if err := d.flush(); err != nil {
		return err
	}
	delete(d.buffers, freed)
	d.lib.BufferDestroy.call(held.handle)
	d.lib.BufferRelease.call(held.handle)
	return d.check()
}

func (d *driver) Write(to device.Buffer, offset int64, data []byte) error {
	held, err := d.span(to, offset, int64(len(data)))
	if err != nil {
		return err
	}
	// A staged write would overtake the gathered commands.
	if err := d.flush(); err != nil {
		return err
	}
	for piece := range slices.Chunk(data, pieceBytes) {
		d.stage(held.handle, offset, piece)
		offset += int64(len(piece))
		// The device takes one piece while the next is staged.
		if d.batch.staged >= pieceBytes {
			if err := d.submit(); err != nil {
				return err
			}
		}
	}
	return d.check()
}

func (d *driver) Copy(to, from device.Buffer, bytes int64) error {
	target, err := d.span(to, 0, bytes)
	if err != nil {
		return err
	}
	source, err := d.span(from, 0, bytes)
	if err != nil || to == from {
		return err
	}
	d.lib.CommandEncoderCopyBufferToBuffer.call(d.encoder(), source.handle, 0, target.handle, 0, uintptr(bytes))
	return d.check()
}

func (d *driver) Read(from device.Buffer, offset int64, into []byte) error {
	held, err := d.span(from, offset, int64(len(into)))
	if err != nil {
		return err
	}
	if len(into) == 0 {
		return d.finish()
	}
	for piece := range slices.Chunk(into, pieceBytes) {
		if err := d.readPiece(held, offset, piece); err != nil {
			return err
		}
		offset += int64(len(piece))
	}
	return nil
}

func (d *driver) readPiece(from buffer, offset int64, into []byte) error {
	bytes := uintptr(len(into))
	d.lib.CommandEncoderCopyBufferToBuffer.call(d.encoder(), from.handle, uintptr(offset), d.readback, 0, bytes)
	if err := d.submit(); err != nil {
		return err
	}
	callWithStruct(d.lib.BufferMapAsync, d.events.callback(callbacks().onMapped), d.readback, mapRead, 0, bytes)
	for mapped := false; !mapped; _, mapped = take(d.events.mapped) {
		if err := d.wait(); err != nil {
			return err
		}
	}
	copy(into, foreignBytes(d.lib.BufferGetConstMappedRange.call(d.readback, 0, bytes), bytes))
	d.lib.BufferUnmap.call(d.readback)
	return d.check()
}

// span returns a buffer, if the driver still works and the bytes are whole words inside it.
func (d *driver) span(id device.Buffer, offset, bytes int64) (buffer, error) {
	if err := d.check(); err != nil {
		return buffer{}, err
	}
	held, found := d.buffers[id]
	if !found {
		return buffer{}, fmt.Errorf("buffer %d is not allocated", id)
	}
	if offset < 0 || bytes < 0 || bytes > held.bytes-offset || offset%wordBytes != 0 || bytes%wordBytes != 0 {
		return buffer{}, fmt.Errorf("%d bytes at %d are not whole words of a buffer of %d", bytes, offset, held.bytes)
	}
	return held, nil
}
