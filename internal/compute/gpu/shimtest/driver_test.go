//go:build !nogpu

package shimtest

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/cuda"
	"tensormorph/internal/compute/device"
	"tensormorph/internal/compute/gpu"
	"tensormorph/internal/compute/gpu/native"
	"tensormorph/internal/compute/hip"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func TestTransfersOutlastTheirStages(t *testing.T) {
	data := make([]byte, 2*native.StageBytes+1004)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	onBoth(t, func(t *testing.T, v vendor) {
		driver := v.open(t, nil)
		first, second := alloc(t, driver, len(data)+8), alloc(t, driver, len(data)+8)
		lent := bytes.Clone(data)
		testkit.Check(t, driver.Write(first, 8, lent))
		clear(lent)
		testkit.Check(t, driver.Copy(second, first, int64(len(data)+8)))
		testkit.Check(t, driver.Free(first))
		testkit.Check(t, driver.Read(second, 12, lent[4:]))
		if !bytes.Equal(lent[4:], data[4:]) {
			t.Error("the data came back changed")
		}
		wantFailure(t, driver.Write(second, 12, data), "does not hold")
		wantFailure(t, driver.Read(first, 0, lent[:4]), "does not hold")
	})
}

func TestCallsMayComeFromAnyThread(t *testing.T) {
	onBoth(t, func(t *testing.T, v vendor) {
		driver, results := v.open(t, nil), make(chan error)
		for range 16 {
			go func() {
				runtime.LockOSThread() // The thread ends with the goroutine, so the next gets another.
				_, err := driver.Alloc(16)
				results <- err
			}()
			testkit.Check(t, <-results)
		}
	})
}

func TestCloseReleasesEverything(t *testing.T) {
	onBoth(t, func(t *testing.T, v vendor) {
		driver := v.open(t, nil)
		alloc(t, driver, 1<<10)
		testkit.Check(t, driver.Close())
		if before, after := driver.Info().Memory, v.open(t, nil).Info().Memory; before != after {
			t.Errorf("%d bytes were free, and now %d are", before, after)
		}
		_, err := driver.Alloc(16)
		wantFailure(t, err, "closed")
	})
}

func TestFullDeviceAndMissingKernelLeaveItUsable(t *testing.T) {
	t.Setenv(FaultVariable, "full@2")
	onBoth(t, func(t *testing.T, v vendor) {
		driver := v.open(t, testKernels(t))
		buffer := alloc(t, driver, 16)
		_, err := driver.Alloc(16)
		wantFailure(t, err, v.outOfMemory)
		if !errors.Is(err, accelerator.ErrFull) {
			t.Errorf("%v is not ErrFull", err)
		}
		for _, launch := range []device.Launch{
			{Kernel: "absent", Groups: 1},
			{Kernel: "mistakes", Groups: 1, Types: []tensor.DType{tensor.F16}},
			{Kernel: "mistakes", Groups: 1 << 31},
		} {
			if err := driver.Launch(launch); !errors.Is(err, accelerator.ErrNoKernel) {
				t.Errorf("%v is not ErrNoKernel", err)
			}
		}
		testkit.Check(t, driver.Read(buffer, 0, make([]byte, 16)))
	})
}

func TestFailedLaunchReachesRead(t *testing.T) {
	t.Setenv(FaultVariable, "fail@2")
	onBoth(t, func(t *testing.T, v vendor) {
		driver := v.open(t, testKernels(t))
		_, err := reverses(t, driver, noMistake, 1)
		testkit.Check(t, err)
		_, err = reverses(t, driver, noMistake, 1)
		wantFailure(t, err, v.illegalAddress)
	})
}

func TestErrorsQuoteTheCompiler(t *testing.T) {
	kernels := testKernels(t)
	edit(kernels, "mistakes.cu", "u32 thread =", "misspelt thread =")
	_, err := reverses(t, vendor{openLibrary: openHIP}.open(t, kernels), noMistake, 1)
	wantFailure(t, err, "HIPRTC_ERROR_COMPILATION", "mistakes.cu:12", "misspelt")

	edit(kernels, gpu.PTXPath("mistakes"), "Source ", "Source 0")
	_, err = reverses(t, vendor{openLibrary: openCUDA}.open(t, kernels), noMistake, 1)
	wantFailure(t, err, "CUDA_ERROR_INVALID_PTX", "stale")
}

func TestEntryMustBeInThePTX(t *testing.T) {
	kernels := testKernels(t)
	edit(kernels, gpu.PTXPath("mistakes"), ".entry mistakes", ".entry other")
	if _, err := reverses(t, vendor{openLibrary: openCUDA}.open(t, kernels), noMistake, 1); !errors.Is(err, accelerator.ErrNoKernel) {
		t.Errorf("%v is not ErrNoKernel", err)
	}
}

func TestUnavailableSaysWhyAndWhatToDo(t *testing.T) {
	library := Library(t, gpu.Embedded())
	t.Setenv(FaultVariable, "absent")
	onBoth(t, func(t *testing.T, v vendor) {
		_, err := v.openLibrary(library, gpu.Embedded())
		testkit.WantError(t, err, "finds no GPU", v.noDevice, "VISIBLE_DEVICES")
		_, err = v.openLibrary(library+".absent", gpu.Embedded())
		testkit.WantError(t, err, "cannot be loaded", "; install")
		_, err = v.openLibrary("libm.so.6", gpu.Embedded())
		testkit.WantError(t, err, "libm.so.6 lacks", "; install")
	})
	t.Setenv(FaultVariable, "old")
	_, err := openCUDA(library, gpu.Embedded())
	testkit.WantError(t, err, "compute capability 6.0", "wgpu")
}

func TestOpenFindsTheLibrariesByName(t *testing.T) {
	const inChild = "TMORPH_TEST_SHIM_CHILD"
	if os.Getenv(inChild) != "" {
		for _, open := range []func() (device.Driver, error){cuda.Open, hip.Open} {
			driver, err := open()
			testkit.Check(t, err)
			info := driver.Info()
			fmt.Printf("%s: %s (%s)\n", info.Name, info.Device, info.Driver)
		}
		return
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(append(os.Environ(), inChild+"=1"), Environment(t)...)
	printed, err := child.CombinedOutput()
	want := "cuda: CPU shim for CUDA (CUDA 12.4, sm_70)\nrocm: CPU shim for HIP (HIP 6.3, gfx90a:sramecc+:xnack-)\n"
	if err != nil || !bytes.HasPrefix(printed, []byte(want)) {
		t.Errorf("%v: %s", err, printed)
	}
}
