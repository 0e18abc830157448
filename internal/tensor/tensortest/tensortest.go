// Package tensortest reads whole tensors for tests.
package tensortest

import (
	"testing"

	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// Float32s reads all of a tensor that needs no pass.
func Float32s(t testing.TB, of tensor.Tensor) []float32 {
	t.Helper()
	values := make([]float32, of.Shape().Count())
	testkit.Check(t, of.Read32(t.Context(), tensor.Run(0, int64(len(values))), values))
	return values
}

// Float64s is Float32s in full precision.
func Float64s(t testing.TB, of tensor.Tensor) []float64 {
	t.Helper()
	values := make([]float64, of.Shape().Count())
	testkit.Check(t, of.Read64(t.Context(), tensor.Run(0, int64(len(values))), values))
	return values
}
