package unpack_test

import (
	"testing"

	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/unpack"
)

// A kernel that differs from the table in one bit is passed over in silence, and only the speed would tell.
func TestTheCommonSmallFloatsHaveKernels(t *testing.T) {
	for _, dtype := range []tensor.DType{tensor.F8E4M3, tensor.F8E5M2, tensor.F4} {
		levels := make([]float32, 1<<dtype.Bits())
		for code := range levels {
			tensor.Decode(dtype, []byte{byte(code)}, levels[code:code+1])
		}
		if !unpack.NewLevels(levels).HasKernel() {
			t.Errorf("%s has no kernel", dtype)
		}
	}
}
