package whatif

import (
	"context"
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"testing"

	"tensormorph/internal/analysis"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// inMemory is a tensor of given values that counts how many are read.
type inMemory struct {
	tensor.Tensor
	shape  tensor.Shape
	values []float32
	read   atomic.Int64
	number int64
}

var tensorsMade atomic.Int64

func (m *inMemory) Shape() tensor.Shape { return m.shape }

func (m *inMemory) DType() tensor.DType { return tensor.F32 }

func (m *inMemory) Identity() tensor.Identity {
	return tensor.Identity{Source: "memory", Key: fmt.Sprint(m.number)}
}

func (m *inMemory) Read32(_ context.Context, region tensor.Region, dst []float32) error {
	for row := range region.Rows {
		copy(dst[row*region.Cols:][:region.Cols], m.values[region.Start+row*region.Stride:])
	}
	m.read.Add(region.Count())
	return nil
}

func weightsOf(values []float32, shape ...int64) Weights {
	layout := tensor.LayoutOf(shape)
	if len(shape) == 3 {
		layout = tensor.StackLayout(shape)
	}
	return Weights{Tensor: &inMemory{shape: shape, values: values, number: tensorsMade.Add(1)}, Layout: layout}
}

// storedInOut is the same matrices, stored as GPT-2 stores them.
func storedInOut(values []float32, matrices, outputs, inputs int64) Weights {
	w := weightsOf(turned(values, outputs, inputs), matrices, inputs, outputs)
	w.InOut = true
	return w
}

func turned(values []float32, rows, cols int64) []float32 {
	result := make([]float32, len(values))
	for start := int64(0); start < int64(len(values)); start += rows * cols {
		tensor.Transpose(result[start:], values[start:], rows, cols)
	}
	return result
}

func newEnv(workers int) *analysis.Env {
	return &analysis.Env{Scheduler: schedule.New(workers, 64<<20)}
}

func named(t testing.TB, names string) (schemes []Scheme) {
	t.Helper()
	for name := range strings.FieldsSeq(names) {
		scheme, err := Parse(name)
		testkit.Check(t, err)
		schemes = append(schemes, scheme)
	}
	return schemes
}

func measured(t testing.TB, w Weights, schemes ...Scheme) []Tally {
	t.Helper()
	tallies, err := Measure(t.Context(), newEnv(2), w, schemes, nil)
	testkit.Check(t, err)
	return tallies
}

func quantised(t testing.TB, w Weights, scheme Scheme) tensor.Tensor {
	t.Helper()
	result, err := RoundTrip(newEnv(2), w, scheme)
	testkit.Check(t, err)
	testkit.Check(t, tensor.Prepare(t.Context(), result))
	return result
}

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance*math.Abs(want) }

func abs(value float32) float32 { return max(value, -value) }

// residue is what a round trip did to some weights.
type residue struct {
	squares float64
	largest float32
	zeros   int64
}

func residueOf(rounded, original []float32) (r residue) {
	for i, value := range rounded {
		change := abs(value - original[i])
		r.squares += float64(change) * float64(change)
		r.largest = max(r.largest, change)
		if value == 0 {
			r.zeros++
		}
	}
	return r
}
