//go:build !nogpu

package hip

import (
	"cmp"
	"fmt"
	"math"
	"runtime"

	"tensormorph/internal/compute/device"
	"tensormorph/internal/compute/gpu"
	"tensormorph/internal/compute/gpu/native"
	"tensormorph/internal/fault"
)

const installROCm = "install the HIP runtime of ROCm 6 or 7, and set ROCM_PATH (HIP_PATH on Windows) if it is not in its usual place"

// properties is hipDeviceProp_tR0600, a layout that ROCm 6 and 7 share.
type properties struct {
	_            [1160 / 8]uint64
	architecture [256]byte // gcnArchName
	_            [56]byte
}

// library is the HIP runtime.
type library struct {
	native.API
	initialise   func(flags uint32) native.Status
	version      func(version *int32) native.Status
	countDevices func(count *int32) native.Status
	setDevice    func(ordinal int32) native.Status
	properties   func(properties *properties, ordinal int32) native.Status
	loadModule   func(module *native.Handle, image *byte) native.Status
	// images are kept, since the runtime may read one after it has been loaded.
	images [][]byte
}

// Open starts the first GPU of those that HIP_VISIBLE_DEVICES leaves. Its error is a fault that says what to install.
func Open() (device.Driver, error) {
	if runtime.GOOS == "darwin" {
		return nil, fault.New(Name, "there is no ROCm for macOS").WithCure("use the wgpu backend, which runs on Metal")
	}
	return OpenLibrary(runtimePaths(), gpu.Embedded())
}

// OpenLibrary is Open with given places for the runtime, and given kernels.
func OpenLibrary(paths []string, kernels gpu.Kernels) (device.Driver, error) {
	loaded, err := native.Load(paths...)
	if err != nil {
		return nil, fault.New(Name, "the HIP runtime cannot be loaded (%v)", err).WithCure(installROCm)
	}
	l := &library{}
	if err := loaded.Bind(l.symbols()); err != nil {
		return nil, fault.New(Name, "%v", err).WithCure(installROCm)
	}
	architecture, version, err := l.findDevice()
	if err != nil {
		return nil, err
	}
	compiler, err := loadCompiler(compilerPaths(loaded.Path))
	if err != nil {
		return nil, fault.New(Name, "HIP's compiler, hiprtc, cannot be loaded (%v)", err).WithCure(installROCm)
	}
	l.MakeCurrent = func() native.Status { return l.setDevice(0) }
	l.LoadModule = func(kernel string) (module native.Handle, err error) {
		image, err := compiler.compile(kernels, kernel, architecture)
		if err != nil {
			return 0, err
		}
		l.images = append(l.images, image)
		err = l.Check("loading "+kernel, l.loadModule(&module, &image[0]))
		return module, err
	}
	l.MostGroups = math.MaxUint32 / device.Threads // HIP counts a launch's threads in 32 bits.
	driver, err := native.Open(&l.API, 0, Name, fmt.Sprintf("HIP %d.%d, %s", version/10_000_000, version/100_000%100, architecture))
	if err != nil {
		return nil, fault.New(Name, "%v", err).WithCure("see whether amd-smi shows the GPU as full").Wrapping(err)
	}
	return driver, nil
}

func (l *library) symbols() map[string]any {
	return map[string]any{
		"hipGetErrorName":             &l.ErrorName,
		"hipInit":                     &l.initialise,
		"hipRuntimeGetVersion":        &l.version,
		"hipGetDeviceCount":           &l.countDevices,
		"hipGetDevicePropertiesR0600": &l.properties,
		"hipDeviceGetName":            &l.DeviceName,
		"hipSetDevice":                &l.setDevice,
		"hipMemGetInfo":               &l.MemoryInfo,
		"hipMalloc":                   &l.Alloc,
		"hipFree":                     &l.Free,
		"hipHostMalloc":               &l.AllocPinned,
		"hipHostFree":                 &l.FreePinned,
		"hipMemcpyHtoDAsync":          &l.CopyToDevice,
		"hipMemcpyDtoHAsync":          &l.CopyToHost,
		"hipMemcpyDtoDAsync":          &l.CopyOnDevice,
		"hipStreamCreateWithFlags":    &l.CreateStream,
		"hipStreamSynchronize":        &l.AwaitStream,
		"hipStreamDestroy":            &l.DestroyStream,
		"hipEventCreateWithFlags":     &l.CreateEvent,
		"hipEventRecord":              &l.RecordEvent,
		"hipEventSynchronize":         &l.AwaitEvent,
		"hipEventDestroy":             &l.DestroyEvent,
		"hipModuleLoadData":           &l.loadModule,
		"hipModuleGetFunction":        &l.FindFunction,
		"hipModuleUnload":             &l.UnloadModule,
		"hipModuleLaunchKernel":       &l.Launch,
	}
}

// findDevice returns the first GPU's architecture, such as gfx90a:sramecc+:xnack-, and the runtime's version.
func (l *library) findDevice() (architecture string, version int32, err error) {
	const checkAccess = "check that rocminfo lists the GPU, that you may open /dev/kfd (the render group), and HIP_VISIBLE_DEVICES"
	var count int32
	started, counted := l.initialise(0), l.countDevices(&count)
	if count == 0 {
		return "", 0, fault.New(Name, "the HIP runtime finds no GPU (%s)", l.ErrorName(cmp.Or(counted, started, native.NoDevice))).
			WithCure(checkAccess)
	}
	var first properties
	if status := cmp.Or(started, l.version(&version), l.properties(&first, 0)); status != native.Success {
		return "", 0, fault.New(Name, "the HIP runtime does not start (%s)", l.ErrorName(status)).WithCure(checkAccess)
	}
	return native.Text(first.architecture[:]), version, nil
}
