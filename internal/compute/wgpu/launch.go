//go:build !nogpu && (linux || darwin || windows) && (amd64 || arm64)

package wgpu

import (
	"fmt"
	"runtime"
	"slices"

	"tensormorph/internal/compute/device"
)

const (
	paramBytes = device.ParamWords * wordBytes
	// dispatchBinding is where the prelude finds its struct Dispatch.
	dispatchBinding = device.MostBuffers + 1
)

func (d *driver) Launch(launch device.Launch) error {
	if err := d.launch(launch); err != nil {
		return fmt.Errorf("kernel %s: %w", launch.Kernel, err)
	}
	return nil
}

func (d *driver) launch(launch device.Launch) error {
	if err := d.check(); err != nil {
		return err
	}
	if buffers := len(launch.Inputs) + len(launch.Outputs); buffers > device.MostBuffers || launch.Groups < 0 {
		return fmt.Errorf("cannot run %d groups on %d buffers", launch.Groups, buffers)
	}
	var entries []bindGroupEntry
	for i, id := range slices.Concat(launch.Inputs, launch.Outputs) {
		held, err := d.span(id, 0, 0)
		if err != nil {
			return err
		}
		entries = append(entries, bindGroupEntry{binding: uint32(1 + i), buffer: held.handle, size: uint64(held.bytes)})
	}
	compiled, err := d.pipelineFor(launch)
	if err != nil {
		return err
	}
	// Dispatches in a row, unlike a grid of two dimensions, have no spare groups for a kernel to turn away.
	for first := 0; first < launch.Groups; first += d.mostGroups {
		place := slot{params: launch.Params, firstGroup: uint32(first)}
		if err := d.dispatch(compiled, entries, place, min(launch.Groups-first, d.mostGroups)); err != nil {
			return err
		}
	}
	return nil
}

func (d *driver) dispatch(compiled pipeline, buffers []bindGroupEntry, place slot, groups int) error {
	offset := uint64(len(d.batch.slots) * slotBytes)
	d.batch.slots = append(d.batch.slots, place)
	entries := append([]bindGroupEntry{
		{binding: 0, buffer: d.batch.uniforms, offset: offset, size: paramBytes},
		{binding: dispatchBinding, buffer: d.batch.uniforms, offset: offset, size: slotBytes},
	}, buffers...)

	var pins runtime.Pinner
	defer pins.Unpin()
	descriptor := bindGroupDescriptor{layout: compiled.bindings, count: uintptr(len(entries)), entries: pin(&pins, &entries[0])}
	bound := d.lib.DeviceCreateBindGroup.call(d.device, pin(&pins, &descriptor))
	defer d.lib.BindGroupRelease.call(bound)

	pass := d.lib.CommandEncoderBeginComputePass.call(d.encoder(), 0)
	d.lib.ComputePassEncoderSetPipeline.call(pass, compiled.handle)
	d.lib.ComputePassEncoderSetBindGroup.call(pass, 0, bound, 0, 0)
	d.lib.ComputePassEncoderDispatchWorkgroups.call(pass, uintptr(groups), 1, 1)
	d.lib.ComputePassEncoderEnd.call(pass)
	d.lib.ComputePassEncoderRelease.call(pass)

	if len(d.batch.slots) == batchSlots {
		return d.submit()
	}
	return d.check()
}
