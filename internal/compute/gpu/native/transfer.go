//go:build !nogpu

package native

import (
	"cmp"
	"slices"
	"unsafe"

	"tensormorph/internal/compute/device"
)

// StageBytes is the most that crosses the bus in one piece.
const StageBytes = 4 << 20

// stage is pinned memory, which the device reaches by itself. Two take turns, so that the CPU copies through one while
// the other is on the bus.
type stage struct {
	memory *byte
	// idle follows the stage's last transfer on the stream. An event that was never recorded has already happened.
	idle Handle
}

func (s stage) bytes() []byte { return unsafe.Slice(s.memory, StageBytes) }

func (d *driver) createStages() error {
	for i := range d.stages {
		s := &d.stages[i]
		status := cmp.Or(d.api.AllocPinned(&s.memory, StageBytes, 0), d.api.CreateEvent(&s.idle, eventWithoutTiming))
		if status != Success {
			return d.api.Check("pinning memory for transfers", status)
		}
	}
	return nil
}

func (d *driver) destroyStages() (status Status) {
	for _, s := range d.stages {
		if s.memory != nil {
			status = cmp.Or(status, d.api.FreePinned(s.memory))
		}
		if s.idle != 0 {
			status = cmp.Or(status, d.api.DestroyEvent(s.idle))
		}
	}
	return status
}

func (d *driver) nextStage() stage {
	d.turn = (d.turn + 1) % len(d.stages)
	return d.stages[d.turn]
}

func (d *driver) Write(buffer device.Buffer, offset int64, data []byte) error {
	if err := d.holds(buffer, offset, int64(len(data))); err != nil {
		return err
	}
	return d.onDevice(func() error { return d.api.Check("writing to the device", d.write(buffer+device.Buffer(offset), data)) })
}

func (d *driver) write(to device.Buffer, data []byte) Status {
	for piece := range slices.Chunk(data, StageBytes) {
		s := d.nextStage()
		if status := d.api.AwaitEvent(s.idle); status != Success {
			return status
		}
		copy(s.bytes(), piece)
		status := cmp.Or(d.api.CopyToDevice(to, s.memory, uint64(len(piece)), d.stream), d.api.RecordEvent(s.idle, d.stream))
		if status != Success {
			return status
		}
		to += StageBytes
	}
	return Success
}

func (d *driver) Read(buffer device.Buffer, offset int64, into []byte) error {
	if err := d.holds(buffer, offset, int64(len(into))); err != nil {
		return err
	}
	return d.onDevice(func() error { return d.api.Check("waiting for the device", d.read(buffer+device.Buffer(offset), into)) })
}

// read asks for each piece before it collects the one before. The stream keeps it behind a stage's earlier transfers.
func (d *driver) read(from device.Buffer, into []byte) Status {
	var earlier stage
	var awaited []byte
	for piece := range slices.Chunk(into, StageBytes) {
		s := d.nextStage()
		status := cmp.Or(d.api.CopyToHost(s.memory, from, uint64(len(piece)), d.stream), d.api.RecordEvent(s.idle, d.stream))
		if status == Success && awaited != nil {
			status = d.api.AwaitEvent(earlier.idle)
			copy(awaited, earlier.bytes())
		}
		if status != Success {
			return status
		}
		earlier, awaited = s, piece
		from += StageBytes
	}
	status := d.api.AwaitStream(d.stream)
	if awaited != nil {
		copy(awaited, earlier.bytes())
	}
	return status
}
