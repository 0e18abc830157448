//go:build !nogpu && (linux || darwin || windows) && (amd64 || arm64)

package wgpu

import (
	"fmt"
	"reflect"

	"tensormorph/internal/fault"
)

// library is a loaded wgpu-native. It is never unloaded, since graphics drivers leave threads behind.
type library struct {
	functions
	handle  uintptr
	version string
}

// functions are named as in webgpu.h, less the prefix.
type functions struct {
	CreateInstance, InstanceEnumerateAdapters, InstanceRelease                                     function
	AdapterGetInfo, AdapterInfoFreeMembers, AdapterGetLimits, AdapterRequestDevice, AdapterRelease function
	DeviceGetQueue, DevicePoll, DeviceRelease                                                      function
	QueueWriteBuffer, QueueSubmit, QueueRelease                                                    function
	DeviceCreateBuffer, BufferDestroy, BufferRelease                                               function
	BufferMapAsync, BufferGetConstMappedRange, BufferUnmap                                         function
	DeviceCreateShaderModule, ShaderModuleRelease                                                  function
	DeviceCreateBindGroupLayout, BindGroupLayoutRelease                                            function
	DeviceCreatePipelineLayout, PipelineLayoutRelease                                              function
	DeviceCreateComputePipeline, ComputePipelineRelease                                            function
	DeviceCreateBindGroup, BindGroupRelease                                                        function
	DeviceCreateCommandEncoder, CommandEncoderCopyBufferToBuffer, CommandEncoderBeginComputePass   function
	CommandEncoderFinish, CommandEncoderRelease, CommandBufferRelease                              function
	ComputePassEncoderSetPipeline, ComputePassEncoderSetBindGroup                                  function
	ComputePassEncoderDispatchWorkgroups, ComputePassEncoderEnd, ComputePassEncoderRelease         function
}

func loadLibrary(path string) (*library, error) {
	handle, err := openLibrary(path)
	if err != nil {
		return nil, unusable(path, "cannot be loaded (%v)", err)
	}
	getVersion, err := findSymbol(handle, "wgpuGetVersion")
	if err != nil {
		return nil, unusable(path, "is not wgpu-native")
	}
	version, err := checkVersion(path, uint32(function(getVersion).call()))
	if err != nil {
		return nil, err
	}
	loaded := &library{handle: handle, version: version}
	for field, value := range reflect.ValueOf(&loaded.functions).Elem().Fields() {
		address, err := findSymbol(loaded.handle, "wgpu"+field.Name)
		if err != nil {
			return nil, unusable(path, "lacks the function wgpu%s", field.Name)
		}
		value.SetUint(uint64(address))
	}
	return loaded, nil
}

// checkVersion refuses a library whose structs may be laid out otherwise than in header.go.
func checkVersion(path string, packed uint32) (string, error) {
	version := fmt.Sprintf("%d.%d.%d", packed>>24, byte(packed>>16), byte(packed>>8))
	switch {
	case packed == 0:
		return "", unusable(path, "was built without its version number, and only wgpu-native %d will do", majorVersion)
	case packed>>24 != majorVersion:
		return "", unusable(path, "is wgpu-native %s, and only version %d will do", version, majorVersion)
	}
	return version, nil
}

func unusable(path, format string, args ...any) error {
	return fault.New(name, "%s %s", path, fmt.Sprintf(format, args...)).WithCure("%s", installLibrary())
}
