// Package shimtest gives tests the real CUDA and HIP drivers over a library that stands in for the vendors'. It runs the
// kernels' real source on the CPU, with real barriers and shuffles, in waves of 32 for CUDA and 64 for HIP. Memory starts
// as poison. A stray access, an index out of bounds, or a barrier that only some threads reach fails the launch, and
// standard error says where. It cannot show races between atomics, or speed.
package shimtest

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"

	"tensormorph/internal/compute/device"
	"tensormorph/internal/compute/gpu"
	"tensormorph/internal/compute/gpu/toolchain"
)

// FaultVariable makes the shim misbehave. It is read when a driver is opened, and counts from 1:
//
//	absent    there is no device
//	old       the CUDA device is too old
//	full@N    the Nth allocation on the device, and each later one, finds no room
//	fail@N    the Nth launch meets an illegal address
//	crash@N   the Nth launch kills the process
//	hang@N    the Nth launch never ends
const FaultVariable = "TMORPH_SHIM_FAULT"

//go:embed shim
var shim embed.FS

// OpenCUDA returns the CUDA driver with the program's kernels, and closes it when the test ends.
func OpenCUDA(t testing.TB) device.Driver {
	t.Helper()
	return open(t, openCUDA)
}

// OpenHIP is OpenCUDA for HIP.
func OpenHIP(t testing.TB) device.Driver {
	t.Helper()
	return open(t, openHIP)
}

func open(t testing.TB, openLibrary func(path string, kernels gpu.Kernels) (device.Driver, error)) device.Driver {
	t.Helper()
	driver, err := openLibrary(Library(t, gpu.Embedded()), gpu.Embedded())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := driver.Close(); err != nil {
			t.Error(err)
		}
	})
	return driver
}

// Environment returns the variables, as NAME=VALUE, under which cuda.Open and hip.Open find the shim in a new process.
func Environment(t testing.TB) []string {
	t.Helper()
	folder := filepath.Dir(Library(t, gpu.Embedded()))
	libraries := strings.TrimSuffix(filepath.Join(folder, "lib")+":"+os.Getenv("LD_LIBRARY_PATH"), ":")
	return []string{"LD_LIBRARY_PATH=" + libraries, "ROCM_PATH=" + folder}
}

// Library returns the path of the shim, ready to run the kernels. Each is compiled when it is first launched.
func Library(t testing.TB, kernels gpu.Kernels) string {
	t.Helper()
	if !supported || runtime.GOOS != "linux" || (runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64") {
		t.Skip("the shim for CUDA and HIP needs Linux on amd64 or arm64, and a build without the nogpu tag")
	}
	compiler, err := toolchain.Identify(toolchain.Clang)
	if err != nil {
		if os.Getenv("TMORPH_TEST_BACKENDS") == "1" {
			t.Fatal(err)
		}
		t.Skipf("the shim for CUDA and HIP needs %s, which scripts/setup installs", toolchain.Clang)
	}
	folder, err := build(compiler)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range kernels.Names() {
		if err := deposit(folder, kernels, name); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(folder, "shim.so")
}

func build(compiler string) (string, error) {
	common := []string{toolchain.Clang, "-O2", "-shared", "-fPIC", "-fvisibility=hidden", "-fno-exceptions"}
	forKernels := slices.Concat(common, gpu.Flags, []string{
		"-DSHIM", "-Wno-pass-failed", "-fsanitize=array-bounds,shift-exponent,integer-divide-by-zero",
		"-fno-sanitize-recover=all", "-fno-sanitize-link-runtime",
	})
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		forKernels = append(forKernels, "-mavx2", "-mfma", "-mf16c")
	}
	compile := strings.Join(forKernels, " ")
	sources := map[string][]byte{}
	paths, _ := fs.Glob(shim, "shim/*") // Neither this nor reading can fail for embedded files.
	for _, path := range paths {
		sources[filepath.Base(path)], _ = shim.ReadFile(path)
	}
	return toolchain.Cached(fmt.Sprintf("%s %s %s", compiler, compile, sources), func(folder string) error {
		for name, source := range sources {
			if err := os.WriteFile(filepath.Join(folder, name), source, 0o600); err != nil {
				return err
			}
		}
		if _, err := toolchain.Run(folder, append(common, "-std=c++17", "-Wall", "-Werror", "-Wno-missing-braces",
			fmt.Sprintf("-DFOLDER=%q", folder), fmt.Sprintf("-DCOMPILE=%q", compile), "api.cpp", "fibres.cpp", "-o", "shim.so")...); err != nil {
			return err
		}
		return install(filepath.Join(folder, "lib"))
	})
}

// install gives the shim the names of the vendors' libraries.
func install(folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	for _, name := range []string{"libcuda.so.1", "libamdhip64.so.6", "libhiprtc.so.6"} {
		if err := os.Symlink("../shim.so", filepath.Join(folder, name)); err != nil && !os.IsExist(err) {
			return err
		}
	}
	return nil
}

// deposit leaves a kernel's source where the shim looks for the one that a PTX names.
func deposit(folder string, kernels gpu.Kernels, name string) error {
	source, err := kernels.Source(name)
	if err != nil {
		return err
	}
	path := filepath.Join(folder, gpu.Digest(source)+".cu")
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	// Another process must not see half of it.
	draft, err := os.CreateTemp(folder, "draft")
	if err != nil {
		return err
	}
	defer draft.Close()
	if _, err := draft.WriteString(source); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
