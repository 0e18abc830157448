package conformance

import (
	"testing"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/device"
	"tensormorph/internal/compute/gpu/shimtest"
	"tensormorph/internal/compute/wgpu/wgputest"
)

// onEveryDriver runs a test on lavapipe, or on a GPU if there is one, and on the shim as CUDA and as HIP.
func onEveryDriver(t *testing.T, test func(t *testing.T, driver device.Driver)) {
	t.Run("wgpu", func(t *testing.T) { test(t, wgputest.Open(t)) })
	t.Run("cuda", func(t *testing.T) { test(t, shimtest.OpenCUDA(t)) })
	t.Run("hip", func(t *testing.T) { test(t, shimtest.OpenHIP(t)) })
}

func TestBackendsConform(t *testing.T) {
	onEveryDriver(t, func(t *testing.T, driver device.Driver) {
		backend := device.New(driver)
		for _, operation := range accelerator.Operations {
			t.Run(string(operation), func(t *testing.T) {
				fetched := backend.Fetched()
				result := CheckOperation(t.Context(), backend, operation)
				if result.Passed == 0 || result.Passed != result.Cases {
					t.Errorf("%d of %d cases passed\n%v", result.Passed, result.Cases, result.Err())
				}
				summarises := operation == accelerator.Statistics || operation == accelerator.Pyramid
				if redone := backend.Fetched() - fetched; summarises && redone > 0 {
					t.Errorf("the CPU redid %d tiles", redone)
				}
			})
		}
	})
}
