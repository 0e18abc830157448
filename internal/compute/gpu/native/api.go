//go:build !nogpu

package native

import (
	"fmt"
	"unsafe"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/device"
)

// Status is a CUresult or a hipError_t.
type Status int32

// These have the same numbers in both APIs.
const (
	Success     Status = 0
	OutOfMemory Status = 2
	NoDevice    Status = 100
	notFound    Status = 500

	streamNonBlocking  = 1
	eventWithoutTiming = 2
)

// Handle is a context, a stream, an event, a module or a function.
type Handle uintptr

// API is a vendor's library. It is for 64-bit systems, where a size_t and an address on the device are 64 bits wide.
type API struct {
	// These are the library's own functions.
	DeviceName    func(name *byte, size, device int32) Status
	MemoryInfo    func(free, total *uint64) Status
	Alloc         func(buffer *device.Buffer, bytes uint64) Status
	Free          func(buffer device.Buffer) Status
	AllocPinned   func(memory **byte, bytes uint64, flags uint32) Status
	FreePinned    func(memory *byte) Status
	CopyToDevice  func(to device.Buffer, from *byte, bytes uint64, stream Handle) Status
	CopyToHost    func(to *byte, from device.Buffer, bytes uint64, stream Handle) Status
	CopyOnDevice  func(to, from device.Buffer, bytes uint64, stream Handle) Status
	CreateStream  func(stream *Handle, flags uint32) Status
	AwaitStream   func(stream Handle) Status
	DestroyStream func(stream Handle) Status
	CreateEvent   func(event *Handle, flags uint32) Status
	RecordEvent   func(event, stream Handle) Status
	AwaitEvent    func(event Handle) Status
	DestroyEvent  func(event Handle) Status
	FindFunction  func(function *Handle, module Handle, name string) Status
	UnloadModule  func(module Handle) Status
	Launch        func(function Handle, groupsX, groupsY, groupsZ, threadsX, threadsY, threadsZ, sharedBytes uint32,
		stream Handle, arguments, extra *unsafe.Pointer) Status

	// The rest is where the vendors differ.
	ErrorName func(status Status) string
	// MakeCurrent ties the device to the calling thread.
	MakeCurrent func() Status
	// LoadModule compiles a kernel. Its error wraps fs.ErrNotExist if there is none of that name.
	LoadModule func(kernel string) (Handle, error)
	// Release, if there is one, is the last call.
	Release func() Status
	// MostGroups is the largest launch.
	MostGroups int
}

// Check turns a status into an error with the library's own name for it.
func (a *API) Check(doing string, status Status) error {
	switch status {
	case Success:
		return nil
	case OutOfMemory:
		return fmt.Errorf("%s: %s: %w", doing, a.ErrorName(status), accelerator.ErrFull)
	default:
		return fmt.Errorf("%s: %s", doing, a.ErrorName(status))
	}
}
