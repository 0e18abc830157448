package cpu

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/compute"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// fenced is a matrix amid a border of other values, stored by rows or by columns.
func fenced[T tensor.Float](rows, cols int, transposed bool, value func() T) (inner, whole compute.Matrix[T]) {
	if whole = compute.NewMatrix[T](rows+2, cols+3); transposed {
		whole = compute.NewMatrix[T](cols+3, rows+2).T()
	}
	for i := range whole.Data {
		whole.Data[i] = value()
	}
	return whole.Cut(1, 1, rows, cols), whole
}

// Small integers multiply and add without rounding, so every kernel must give the very same sums.
func checkProduct[T tensor.Float](t *rapid.T) {
	size := rapid.OneOf(rapid.IntRange(0, 40), rapid.SampledFrom([]int{48, 49, 129, 256, 257}))
	rows, cols, depth := size.Draw(t, "rows"), size.Draw(t, "cols"), size.Draw(t, "depth")
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	value := func() T { return T(random.IntN(17) - 8) }
	left, _ := fenced(rows, depth, rapid.Bool().Draw(t, "left transposed"), value)
	right, _ := fenced(depth, cols, rapid.Bool().Draw(t, "right transposed"), value)
	sum, whole := fenced(rows, cols, rapid.Bool().Draw(t, "sum transposed"), value)
	before, want := slices.Clone(whole.Data), slices.Clone(whole.Data)
	for row := range rows {
		for col := range cols {
			for k := range depth {
				want[(row+1)*whole.RowStride+(col+1)*whole.ColStride] += left.At(row, k) * right.At(k, col)
			}
		}
	}
	for _, backend := range backends() {
		copy(whole.Data, before)
		if compute.MultiplyAdd(backend, sum, left, right); !slices.Equal(whole.Data, want) {
			t.Fatalf("%s differs from the plain loop", backend.Name())
		}
	}
}

func TestProductsEqualThePlainLoop(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	t.Run("float32", rapid.MakeCheck(checkProduct[float32]))
	t.Run("float64", rapid.MakeCheck(checkProduct[float64]))
}

func TestACellDependsOnlyOnItsRowAndColumn(t *testing.T) {
	const rows, cols, depth = 50, 37, 700
	random := rand.New(rand.NewPCG(1, 2))
	value := func() float32 { return float32(random.NormFloat64()) }
	left, _ := fenced(rows, depth, false, value)
	right, _ := fenced(depth, cols, true, value)
	left.Row(7)[3] = float32(math.Inf(1))
	for _, backend := range backends() {
		whole := compute.NewMatrix[float32](rows, cols)
		backend.MultiplyAdd32(whole, left, right)
		for cell := 0; cell < len(whole.Data); cell += stride(11) {
			want, alone := whole.Data[cell], compute.NewMatrix[float32](1, 1)
			backend.MultiplyAdd32(alone, left.Band(cell/cols, 1), right.Cut(0, cell%cols, depth, 1))
			if alone.Data[0] != want || math.IsInf(float64(want), 0) != (cell/cols == 7) {
				t.Fatalf("%s: cell %d is %v alone, and %v among the others", backend.Name(), cell, alone.Data[0], want)
			}
		}
	}
}

func TestAReflectionUpdatesAndThenMultiplies(t *testing.T) {
	const size = 37
	random := rand.New(rand.NewPCG(1, 2))
	integers := func() []float64 {
		_, row := fenced(0, size, false, func() float64 { return float64(random.IntN(17) - 8) })
		return row.Data[:size]
	}
	r := Reflection{V: integers(), W: integers(), Next: integers(), Product: make([]float64, size)}
	product := make([]float64, size)
	for i := range size {
		row := integers()
		want := slices.Clone(row)
		for j := range i + 1 {
			want[j] -= r.V[i]*r.W[j] + r.W[i]*r.V[j]
			if product[i] += want[j] * r.Next[j]; j < i {
				product[j] += want[j] * r.Next[i]
			}
		}
		if r.ReflectRow(row[:i+1]); !slices.Equal(row, want) {
			t.Fatalf("row %d is %v, want %v", i, row, want)
		}
	}
	if !slices.Equal(r.Product, product) {
		t.Errorf("the product is %v, want %v", r.Product, product)
	}
}

func benchmarkProduct[T tensor.Float](b *testing.B, backend compute.Backend) {
	const side = 768
	b.Run(fmt.Sprintf("%s/%T", backend.Name(), T(0)), func(b *testing.B) {
		operand, _ := fenced(side, side, false, func() T { return T(rand.NormFloat64()) })
		sum := compute.NewMatrix[T](side, side)
		for b.Loop() {
			compute.MultiplyAdd(backend, sum, operand, operand.T())
		}
		b.ReportMetric(2*side*side*side*float64(b.N)/b.Elapsed().Seconds()/1e9, "GFLOP/s")
	})
}

func BenchmarkProduct(b *testing.B) {
	for _, backend := range backends() {
		benchmarkProduct[float32](b, backend)
		benchmarkProduct[float64](b, backend)
	}
}
