package lazy_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/lazy"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

// twin is a lazy tensor beside the definition of each of its values.
type twin struct {
	tensor.Tensor
	at func(index []int64) float64
}

func drawStored(t *testing.T, rt *rapid.T, shape tensor.Shape) twin {
	stored := normal(rapid.Uint64().Draw(rt, "seed"), shape...)
	values := tensortest.Float64s(t, stored)
	return twin{stored, func(index []int64) float64 {
		var position int64
		for axis, size := range shape {
			// An axis of size 1 broadcasts, as do the missing ones.
			position = position*size + index[len(index)-len(shape)+axis]%size
		}
		return values[position]
	}}
}

func drawSlice(rt *rapid.T, from twin) twin {
	shape := from.Shape()
	indices, starts, steps := make([]lazy.Index, len(shape)), make([]int64, len(shape)), make([]int64, len(shape))
	for axis, size := range shape {
		starts[axis] = rapid.Int64Range(0, size-1).Draw(rt, "start")
		steps[axis] = rapid.SampledFrom([]int64{1, 0, -1, 2, -3, 17}).Draw(rt, "step")
		if indices[axis] = lazy.At(starts[axis]); steps[axis] != 0 {
			indices[axis] = lazy.Index{Start: &starts[axis], Step: &steps[axis]}
		}
	}
	return twin{testkit.Must(lazy.Slice(from.Tensor, indices...)), func(index []int64) float64 {
		source := slices.Clone(starts)
		for axis, step := range steps {
			if step != 0 {
				source[axis], index = source[axis]+step*index[0], index[1:]
			}
		}
		return from.at(source)
	}}
}

func drawOperation(t *testing.T, rt *rapid.T, from twin) twin {
	shape, last := from.Shape(), len(from.Shape())-1
	switch choice := rapid.IntRange(0, 3).Draw(rt, "operation"); {
	case choice == 0:
		return drawSlice(rt, from)
	case choice == 1 && last > 0:
		return twin{testkit.Must(lazy.Transpose(from.Tensor)), func(index []int64) float64 {
			return from.at(slices.Concat(index[:last-1], []int64{index[last], index[last-1]}))
		}}
	case choice == 2 && (last == 0 || last == 1):
		right := drawStored(t, rt, tensor.Shape{shape[last], 3})
		return twin{testkit.Must(lazy.MatMul(from.Tensor, right.Tensor)), func(index []int64) (sum float64) {
			for k := range shape[last] {
				sum += from.at(append(slices.Clone(index[:last]), k)) * right.at([]int64{k, index[last]})
			}
			return sum
		}}
	}
	narrower := slices.Clone(shape[rapid.IntRange(0, len(shape)).Draw(rt, "dropped axes"):])
	for axis := range narrower {
		if rapid.Bool().Draw(rt, "broadcasts") {
			narrower[axis] = 1
		}
	}
	other := drawStored(t, rt, narrower)
	return twin{testkit.Must(lazy.Subtract(other.Tensor, from.Tensor)), func(index []int64) float64 {
		return other.at(index) - from.at(index)
	}}
}

func TestAnyRegionOfAnyExpressionFollowsTheDefinitions(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		value := drawStored(t, rt, rapid.SliceOfN(rapid.Int64Range(1, 20), 1, 3).Draw(rt, "shape"))
		for range rapid.IntRange(1, 5).Draw(rt, "operations") {
			value = drawOperation(t, rt, value)
		}
		whole := tensortest.Float64s(t, value)
		for position, got := range whole {
			want := value.at(value.Shape().Coordinates(int64(position)))
			if !isRounded(got, want) && math.Abs(got-want) > 1e-12 {
				rt.Fatalf("%v at %d, want %v", got, position, want)
			}
		}
		count := int64(len(whole))
		region := tensor.Region{Start: rapid.Int64Range(0, count-1).Draw(rt, "start")}
		region.Cols = rapid.Int64Range(1, count-region.Start).Draw(rt, "cols")
		region.Stride = rapid.Int64Range(region.Cols, count).Draw(rt, "stride")
		region.Rows = 1 + (count-region.Start-region.Cols)/region.Stride
		part := make([]float32, region.Count())
		testkit.Check(t, value.Read32(t.Context(), region, part))
		for i, got := range part {
			if want := whole[region.Start+int64(i)/region.Cols*region.Stride+int64(i)%region.Cols]; float64(got) != want {
				rt.Fatalf("value %d of the region is %v, and %v in the whole", i, got, want)
			}
		}
	})
}

func TestProductsLargerThanABlock(t *testing.T) {
	for _, sizes := range [][3]int64{{3, 1101, 1030}, {600, 515, 5}, {130, 2, 2100}} {
		rows, depth, cols := sizes[0], sizes[1], sizes[2]
		a, b := normal(1, rows, depth), normal(2, depth, cols)
		left, right, product := tensortest.Float64s(t, a), tensortest.Float64s(t, b), testkit.Must(lazy.MatMul(a, b))
		for position, got := range tensortest.Float64s(t, product) {
			var want float64
			for k := range depth {
				want += left[int64(position)/cols*depth+k] * right[k*cols+int64(position)%cols]
			}
			if !isRounded(got, want) {
				t.Fatalf("%v: %v at %d, want %v", sizes, got, position, want)
			}
		}
	}
}
