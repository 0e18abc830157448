//go:build !purego

package cpu

import (
	"os"
	"testing"
)

// The other tests pass over kernels that the processor cannot run, which would make a run in the emulator prove nothing.
func TestAVX512IsChosenWhereItIsPromised(t *testing.T) {
	if os.Getenv("TMORPH_TEST_AVX512") == "" {
		t.Skip("scripts/emulate-avx512 sets TMORPH_TEST_AVX512")
	}
	if name := New().Name(); name != avx512.name {
		t.Errorf("the backend is %s", name)
	}
}
