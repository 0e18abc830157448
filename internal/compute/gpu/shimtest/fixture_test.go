//go:build !nogpu

package shimtest

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"tensormorph/internal/compute/device"
	"tensormorph/internal/compute/gpu"
	"tensormorph/internal/compute/gpu/toolchain"
	"tensormorph/internal/testkit"
)

// vendor is a driver, with the names that its library gives to errors.
type vendor struct {
	openLibrary                           func(path string, kernels gpu.Kernels) (device.Driver, error)
	illegalAddress, outOfMemory, noDevice string
}

func onBoth(t *testing.T, test func(t *testing.T, v vendor)) {
	t.Run("cuda", func(t *testing.T) {
		test(t, vendor{openCUDA, "CUDA_ERROR_ILLEGAL_ADDRESS", "CUDA_ERROR_OUT_OF_MEMORY", "CUDA_ERROR_NO_DEVICE"})
	})
	t.Run("hip", func(t *testing.T) {
		test(t, vendor{openHIP, "hipErrorIllegalAddress", "hipErrorOutOfMemory", "hipErrorNoDevice"})
	})
}

// testKernels are those of testdata, with the real prelude.
func testKernels(t *testing.T) fstest.MapFS {
	files := fstest.MapFS{}
	for pattern, folder := range map[string]fs.FS{"*.cuh": gpu.Embedded(), "*.cu": os.DirFS("testdata")} {
		names, err := fs.Glob(folder, pattern)
		testkit.Check(t, err)
		for _, name := range names {
			content, err := fs.ReadFile(folder, name)
			testkit.Check(t, err)
			files[name] = &fstest.MapFile{Data: content}
		}
	}
	kernels := gpu.Kernels{FS: files}
	Library(t, kernels) // It skips where there is no compiler.
	for _, name := range kernels.Names() {
		source, err := kernels.Source(name)
		testkit.Check(t, err)
		ptx, err := toolchain.PTX(source)
		testkit.Check(t, err)
		files[gpu.PTXPath(name)] = &fstest.MapFile{Data: ptx}
	}
	return files
}

func edit(files fstest.MapFS, name, old, with string) {
	files[name].Data = []byte(strings.ReplaceAll(string(files[name].Data), old, with))
}

func (v vendor) open(t *testing.T, files fstest.MapFS) device.Driver {
	kernels := gpu.Kernels{FS: files}
	driver, err := v.openLibrary(Library(t, kernels), kernels)
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, driver.Close()) })
	return driver
}

func alloc(t *testing.T, driver device.Driver, bytes int) device.Buffer {
	buffer, err := driver.Alloc(int64(bytes))
	testkit.Check(t, err)
	return buffer
}

// wantFailure checks an error of a driver that has opened. It offers no cure, since the work goes on without the driver.
func wantFailure(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one line with %q", err, phrase)
		}
	}
}
