//go:build !nogpu && (linux || darwin || windows) && (amd64 || arm64)

package wgpu

import "structs"

// These are the constants and layouts of webgpu.h and wgpu.h, as far as the driver uses them. They change with
// wgpu-native's major version. A pointer is a uintptr, to memory that is pinned or belongs to the library.
const (
	majorVersion  = 27
	testedRelease = "27.0.4.0"
)

const (
	success = 1 // of every kind of status

	chainedWGSL           = 0x00000002
	chainedInstanceExtras = 0x00030006

	instanceVulkan, instanceMetal, instanceDirect3D12 = 1 << 0, 1 << 2, 1 << 3
	instanceDiscardLabels                             = 1 << 2

	backendDirect3D12, backendMetal, backendVulkan                      = 4, 5, 6
	adapterDiscrete, adapterIntegrated, adapterSoftware, adapterUnknown = 1, 2, 3, 4

	callbackSpontaneous = 3
	errorOutOfMemory    = 3

	usageMapRead, usageCopyFrom, usageCopyTo, usageUniform, usageStorage = 0x01, 0x04, 0x08, 0x40, 0x80

	mapRead      = 1
	stageCompute = 4

	bindingUniform, bindingStorage, bindingReadOnly = 2, 3, 4
)

type stringView struct {
	_            structs.HostLayout
	data, length uintptr
}

type chain struct {
	_    structs.HostLayout
	next uintptr
	kind uint32
}

type callbackInfo struct {
	_                  structs.HostLayout
	next               uintptr
	mode               uint32
	callback, userdata uintptr
	_                  uintptr // a second userdata
}

type instanceDescriptor struct {
	_    structs.HostLayout
	next uintptr
	_    [3]uint64 // capabilities
}

type instanceExtras struct {
	_               structs.HostLayout
	chain           chain
	backends, flags uint64
	_               [7]uint64 // choices for Direct3D and OpenGL, and memory budgets
}

type adapterInfo struct {
	_                    structs.HostLayout
	_                    uintptr       // next
	_                    [2]stringView // vendor and architecture
	device               stringView
	_                    stringView // description
	backend, adapterType uint32
	vendorID, deviceID   uint32
}

type limits struct {
	_                     structs.HostLayout
	_                     uintptr    // next
	_                     [11]uint32 // textures, bind groups and samplers
	storageBuffers        uint32
	_                     [2]uint32 // storage textures and uniform buffers
	_                     uint64    // the size of a uniform binding
	storageBindingSize    uint64
	_                     [3]uint32 // alignments and vertex buffers
	bufferSize            uint64
	_                     [5]uint32 // rendering
	groupMemory, threads  uint32
	threadsAlongX         uint32
	_                     [2]uint32 // threads along y and z
	groupsAlongADimension uint32
}

type deviceDescriptor struct {
	_              structs.HostLayout
	_              uintptr    // next
	_              stringView // label
	_              [2]uintptr // features
	requiredLimits uintptr
	_              [3]uintptr // the queue's descriptor
	lost           callbackInfo
	_              uintptr // next, of the error callback
	onError        uintptr
	errorUserdata  uintptr
	_              uintptr // its second userdata
}

// head starts most descriptors.
type head struct {
	_     structs.HostLayout
	next  uintptr
	label stringView
}

type bufferDescriptor struct {
	_           structs.HostLayout
	_           head
	usage, size uint64
	_           uint32 // mapped at creation
}

type shaderSource struct {
	_     structs.HostLayout
	chain chain
	code  stringView
}

// listDescriptor describes a bind group's layout by its entries, or a pipeline's by its bind groups' layouts.
type listDescriptor struct {
	_            structs.HostLayout
	_            head
	count, items uintptr
}

type layoutEntry struct {
	_          structs.HostLayout
	_          uintptr // next
	binding    uint32
	visibility uint64
	_          uintptr // next, of the buffer's layout
	bufferType uint32
	_          uint32    // has a dynamic offset
	_          uint64    // least size
	_          [8]uint64 // the layouts of a sampler, a texture and a storage texture
}

type pipelineDescriptor struct {
	_          structs.HostLayout
	_          head
	layout     uintptr
	_          uintptr // next, of the stage
	module     uintptr
	entryPoint stringView
	_          [2]uintptr // constants
}

type bindGroupDescriptor struct {
	_                      structs.HostLayout
	_                      head
	layout, count, entries uintptr
}

type bindGroupEntry struct {
	_            structs.HostLayout
	_            uintptr // next
	binding      uint32
	buffer       uintptr
	offset, size uint64
	_            [2]uintptr // a sampler and a texture
}
