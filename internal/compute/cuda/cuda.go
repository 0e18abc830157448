//go:build !nogpu

package cuda

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"unsafe"

	"tensormorph/internal/compute/device"
	"tensormorph/internal/compute/gpu"
	"tensormorph/internal/compute/gpu/native"
	"tensormorph/internal/fault"
)

const (
	// The embedded PTX is of version 7.0, which came with CUDA 11, and for compute capability 7.0.
	oldestVersion    = 11000
	oldestCapability = 7

	attributeCapabilityMajor = 75
	attributeCapabilityMinor = 76
	optionErrorLog           = 5
	optionErrorLogBytes      = 6

	stubLibrary    native.Status = 34
	driverMismatch native.Status = 803

	installDriver = "install NVIDIA's driver, version 450 or later; the CUDA toolkit is not needed"
)

// library is the driver API.
type library struct {
	native.API
	errorName      func(status native.Status, name **byte) native.Status
	initialise     func(flags uint32) native.Status
	version        func(version *int32) native.Status
	getDevice      func(device *int32, ordinal int32) native.Status
	attribute      func(value *int32, attribute, device int32) native.Status
	retainContext  func(context *native.Handle, device int32) native.Status
	releaseContext func(device int32) native.Status
	setContext     func(context native.Handle) native.Status
	loadModule     func(module *native.Handle, image *byte, count uint32, options *int32, values *uintptr) native.Status
}

// Open starts the first GPU of those that CUDA_VISIBLE_DEVICES leaves. Its error is a fault that says what to install.
func Open() (device.Driver, error) {
	switch runtime.GOOS {
	case "darwin":
		return nil, fault.New(Name, "NVIDIA has no driver for macOS").WithCure("use the wgpu backend, which runs on Metal")
	case "windows":
		return OpenLibrary("nvcuda.dll", gpu.Embedded())
	default:
		return OpenLibrary("libcuda.so.1", gpu.Embedded())
	}
}

// OpenLibrary is Open with a given driver and kernels.
func OpenLibrary(path string, kernels gpu.Kernels) (device.Driver, error) {
	loaded, err := native.Load(path)
	if err != nil {
		return nil, fault.New(Name, "NVIDIA's driver cannot be loaded (%v)", err).WithCure(installDriver)
	}
	l := &library{}
	if err := loaded.Bind(l.symbols()); err != nil {
		return nil, fault.New(Name, "%v", err).WithCure(installDriver)
	}
	l.ErrorName = l.nameOf
	gpuNumber, version, err := l.findDevice()
	if err != nil {
		return nil, err
	}
	var context native.Handle
	if status := l.retainContext(&context, gpuNumber); status != native.Success {
		return nil, unusable(l.Check("creating a context", status))
	}
	l.MakeCurrent = func() native.Status { return l.setContext(context) }
	l.Release = func() native.Status { return l.releaseContext(gpuNumber) }
	l.LoadModule = func(kernel string) (native.Handle, error) { return l.compile(kernels, kernel) }
	l.MostGroups = math.MaxInt32
	driver, err := native.Open(&l.API, gpuNumber, Name, version)
	if err != nil {
		return nil, unusable(err)
	}
	return driver, nil
}

func unusable(err error) error {
	return fault.New(Name, "%v", err).WithCure("see whether nvidia-smi shows the GPU as full or in exclusive use").Wrapping(err)
}

// symbols are named as cuda.h's macros name them. The same names without _v2 take 32-bit sizes or are otherwise obsolete.
func (l *library) symbols() map[string]any {
	return map[string]any{
		"cuGetErrorName":               &l.errorName,
		"cuInit":                       &l.initialise,
		"cuDriverGetVersion":           &l.version,
		"cuDeviceGet":                  &l.getDevice,
		"cuDeviceGetAttribute":         &l.attribute,
		"cuDeviceGetName":              &l.DeviceName,
		"cuDevicePrimaryCtxRetain":     &l.retainContext,
		"cuDevicePrimaryCtxRelease_v2": &l.releaseContext,
		"cuCtxSetCurrent":              &l.setContext,
		"cuMemGetInfo_v2":              &l.MemoryInfo,
		"cuMemAlloc_v2":                &l.Alloc,
		"cuMemFree_v2":                 &l.Free,
		"cuMemHostAlloc":               &l.AllocPinned,
		"cuMemFreeHost":                &l.FreePinned,
		"cuMemcpyHtoDAsync_v2":         &l.CopyToDevice,
		"cuMemcpyDtoHAsync_v2":         &l.CopyToHost,
		"cuMemcpyDtoDAsync_v2":         &l.CopyOnDevice,
		"cuStreamCreate":               &l.CreateStream,
		"cuStreamSynchronize":          &l.AwaitStream,
		"cuStreamDestroy_v2":           &l.DestroyStream,
		"cuEventCreate":                &l.CreateEvent,
		"cuEventRecord":                &l.RecordEvent,
		"cuEventSynchronize":           &l.AwaitEvent,
		"cuEventDestroy_v2":            &l.DestroyEvent,
		"cuModuleLoadDataEx":           &l.loadModule,
		"cuModuleGetFunction":          &l.FindFunction,
		"cuModuleUnload":               &l.UnloadModule,
		"cuLaunchKernel":               &l.Launch,
	}
}

// findDevice returns a GPU that can run the kernels, and the versions of it and its driver in words.
func (l *library) findDevice() (gpuNumber int32, versions string, err error) {
	if status := l.initialise(0); status != native.Success {
		return 0, "", l.explain(status)
	}
	var version, major, minor int32
	status := cmp.Or(l.version(&version), l.getDevice(&gpuNumber, 0),
		l.attribute(&major, attributeCapabilityMajor, gpuNumber), l.attribute(&minor, attributeCapabilityMinor, gpuNumber))
	release := fmt.Sprintf("CUDA %d.%d", version/1000, version%1000/10)
	switch {
	case status != native.Success:
		return 0, "", l.explain(status)
	case version < oldestVersion:
		return 0, "", fault.New(Name, "the driver is for %s, and the kernels need 11.0", release).WithCure(installDriver)
	case major < oldestCapability:
		return 0, "", fault.New(Name, "the GPU has compute capability %d.%d, and the kernels need 7.0", major, minor).
			WithCure("use the wgpu backend, or choose another GPU with CUDA_VISIBLE_DEVICES")
	}
	return gpuNumber, fmt.Sprintf("%s, sm_%d%d", release, major, minor), nil
}

func (l *library) explain(status native.Status) error {
	name := l.nameOf(status)
	switch status {
	case native.NoDevice:
		return fault.New(Name, "the driver finds no GPU (%s)", name).
			WithCure("check nvidia-smi and CUDA_VISIBLE_DEVICES, and start a container with --gpus all")
	case stubLibrary:
		return fault.New(Name, "the library is the toolkit's stub (%s)", name).WithCure("take its stubs folder off LD_LIBRARY_PATH")
	case driverMismatch:
		return fault.New(Name, "the library and the kernel's module differ in version (%s)", name).
			WithCure("restart the machine if the driver has been updated")
	default:
		return fault.New(Name, "the driver does not start (%s)", name).WithCure("check that nvidia-smi works")
	}
}

func (l *library) nameOf(status native.Status) string {
	var name *byte
	if l.errorName(status, &name) != native.Success || name == nil {
		return fmt.Sprintf("CUDA error %d", status)
	}
	length := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(name), length)) != 0 {
		length++
	}
	return string(unsafe.Slice(name, length))
}

// compile has the driver compile a kernel's PTX, which it remembers on disk between runs.
func (l *library) compile(kernels gpu.Kernels, kernel string) (module native.Handle, err error) {
	ptx, err := kernels.PTX(kernel)
	if err != nil {
		return 0, err
	}
	ptx = append(ptx, 0)
	log := make([]byte, 8<<10)
	var pinner runtime.Pinner
	pinner.Pin(&log[0])
	defer pinner.Unpin()
	options := []int32{optionErrorLog, optionErrorLogBytes}
	values := []uintptr{uintptr(unsafe.Pointer(&log[0])), uintptr(len(log))}
	err = l.Check("compiling "+kernel, l.loadModule(&module, &ptx[0], uint32(len(options)), &options[0], &values[0]))
	if reason := native.Text(log); err != nil && reason != "" {
		return 0, fmt.Errorf("%w: %s", err, reason)
	}
	return module, err
}
