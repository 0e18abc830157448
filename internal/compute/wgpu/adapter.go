//go:build !nogpu && (linux || darwin || windows) && (amd64 || arm64)

package wgpu

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"

	"tensormorph/internal/compute/device"
)

const groupMemoryBytes = 16 << 10

// adapter is a GPU as one API offers it.
type adapter struct {
	handle        uintptr
	name          string
	kind, backend uint32
	limits        limits
}

var apiNames = map[uint32]string{backendVulkan: "Vulkan", backendDirect3D12: "Direct3D 12", backendMetal: "Metal"}

// newInstance leaves out OpenGL, which is slow to start, and by naming a flag also the default ones, which compile
// shaders for indirect dispatches.
func (l *library) newInstance() uintptr {
	var pins runtime.Pinner
	defer pins.Unpin()
	extras := instanceExtras{
		chain:    chain{kind: chainedInstanceExtras},
		backends: instanceVulkan | instanceMetal | instanceDirect3D12,
		flags:    instanceDiscardLabels,
	}
	return l.CreateInstance.call(pin(&pins, &instanceDescriptor{next: pin(&pins, &extras)}))
}

// adapters lists the best first. The caller releases them.
func (l *library) adapters(instance uintptr) []adapter {
	var pins runtime.Pinner
	defer pins.Unpin()
	count := l.InstanceEnumerateAdapters.call(instance, 0, 0)
	// The second call is not told the list's length, so leave room for a GPU that is plugged in meanwhile.
	handles := make([]uintptr, count+16)
	count = l.InstanceEnumerateAdapters.call(instance, 0, pin(&pins, &handles[0]))
	var found []adapter
	for _, handle := range handles[:count] {
		var info adapterInfo
		var offered limits
		l.AdapterGetInfo.call(handle, pin(&pins, &info))
		l.AdapterGetLimits.call(handle, pin(&pins, &offered))
		found = append(found, adapter{handle, info.device.String(), info.adapterType, info.backend, offered})
		callWithStruct(l.AdapterInfoFreeMembers, info)
	}
	slices.SortStableFunc(found, betterFirst)
	return found
}

// betterFirst prefers Vulkan where Windows offers a GPU twice, since Direct3D's built-in shader compiler is slow.
func betterFirst(a, b adapter) int {
	kinds := []uint32{adapterSoftware, adapterUnknown, adapterIntegrated, adapterDiscrete}
	backends := []uint32{backendDirect3D12, backendVulkan, backendMetal}
	return cmp.Or(
		slices.Index(kinds, b.kind)-slices.Index(kinds, a.kind),
		slices.Index(backends, b.backend)-slices.Index(backends, a.backend),
	)
}

// checkLimits fails unless the adapter can run every kernel.
func (a adapter) checkLimits() error {
	switch threads := min(a.limits.threads, a.limits.threadsAlongX); {
	case threads < device.Threads:
		return fmt.Errorf("its groups have %d threads, and the kernels need %d", threads, device.Threads)
	case a.limits.groupMemory < groupMemoryBytes:
		return fmt.Errorf("its groups share %d bytes, and the kernels need %d", a.limits.groupMemory, groupMemoryBytes)
	case a.limits.storageBuffers < device.MostBuffers:
		return fmt.Errorf("it binds %d buffers, and the kernels need %d", a.limits.storageBuffers, device.MostBuffers)
	}
	return nil
}

func (a adapter) describe(version string) device.Info {
	memory := a.memory()
	return device.Info{
		Name: name, Device: a.name, Driver: apiNames[a.backend] + ", wgpu-native " + version,
		Software: a.kind == adapterSoftware, Memory: int64(memory),
		LargestBuffer: int64(min(a.limits.bufferSize, a.limits.storageBindingSize, memory) &^ 15),
	}
}

// memory is a low estimate, since WebGPU does not tell. An allocation that fails all the same reports ErrFull.
func (a adapter) memory() uint64 {
	switch {
	case a.backend == backendMetal:
		// Metal's largest buffer grows with the memory that the GPU may use.
		return a.limits.bufferSize / 2
	case a.kind == adapterDiscrete:
		return 2 << 30
	}
	return 1 << 30
}
