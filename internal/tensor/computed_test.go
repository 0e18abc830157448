package tensor_test

import (
	"context"
	"errors"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// ramp holds 0, 1, 2… in a file.
func ramp(source string, shape tensor.Shape) *tensor.Stored {
	values := make([]float32, shape.Count())
	for i := range values {
		values[i] = float32(i)
	}
	return tensor.NewStored(storage.NewMemoryFile(source, testkit.F32("", nil, values...).Data), source, 0, tensor.F32, shape)
}

func negated(input tensor.Tensor) *tensor.Computed {
	shape := input.Shape()
	return tensor.NewComputed(tensor.Recipe{
		Shape: shape, DType: tensor.F32, Key: "negated", Inputs: []tensor.Plane{{Role: "input", Tensor: input}},
		Fill: func(ctx context.Context, box tensor.Box, dst []float32) error {
			if box.Col+box.Cols > shape[len(shape)-1] {
				return errors.New("the box runs over the end of its rows")
			}
			err := input.Read32(ctx, box.Within(shape[len(shape)-1]), dst)
			for i := range dst {
				dst[i] = -dst[i]
			}
			return err
		},
	})
}

// checkAnyRegion draws a region of t, and compares what it reads with valueAt.
func checkAnyRegion(rt *rapid.T, t tensor.Tensor, valueAt func(position int64) int64) {
	count := t.Shape().Count()
	region := tensor.Region{Start: rapid.Int64Range(0, count-1).Draw(rt, "start")}
	region.Cols = rapid.Int64Range(1, count-region.Start).Draw(rt, "cols")
	region.Stride = rapid.Int64Range(1, 12).Draw(rt, "stride")
	region.Rows = rapid.Int64Range(1, 1+(count-region.Start-region.Cols)/region.Stride).Draw(rt, "rows")
	got := make([]float64, region.Count())
	if err := t.Read64(context.Background(), region, got); err != nil {
		rt.Fatal(err)
	}
	for i := range region.Count() {
		if want := valueAt(region.Start + i/region.Cols*region.Stride + i%region.Cols); got[i] != float64(want) {
			rt.Fatalf("value %d of %+v is %v, want %d", i, region, got[i], want)
		}
	}
}

func TestAnyRegionOfAComputedTensor(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		shape := tensor.Shape(rapid.SliceOfN(rapid.Int64Range(1, 6), 1, 3).Draw(rt, "shape"))
		checkAnyRegion(rt, negated(ramp("a", shape)), func(position int64) int64 { return -position })
	})
}

func TestAnyRegionOfATransposedView(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		rows, cols := rapid.Int64Range(2, 40).Draw(rt, "rows"), rapid.Int64Range(2, 40).Draw(rt, "cols")
		const offset = 3
		pitch := rapid.Int64Range(0, 45).Draw(rt, "pitch")
		view, err := tensor.NewView(ramp("a", tensor.Shape{2000}), tensor.Shape{rows, cols}, offset,
			tensor.Step{Count: rows, Stride: 1}, tensor.Step{Count: cols, Stride: pitch})
		if err != nil {
			rt.Fatal(err)
		}
		checkAnyRegion(rt, view, func(position int64) int64 { return offset + position/cols + position%cols*pitch })
	})
}

func TestComputedTensorAnswersForItsInputs(t *testing.T) {
	shape := tensor.Shape{2, 3}
	first := negated(ramp("a", shape))
	if first.Identity() == negated(ramp("b", shape)).Identity() || first.Identity() == negated(first).Identity() {
		t.Error("different values share an identity")
	}
	if scalar, err := first.Scalar(t.Context(), 4); err != nil || scalar.Value != -4 || !scalar.Computed || first.Cost().Bytes != 24 {
		t.Errorf("scalar %+v, cost %+v, error %v", scalar, first.Cost(), err)
	}
	lost := errors.New("lost")
	if why := tensor.WhyUnreadable(negated(tensor.NewUnreadable(tensor.F32, shape, 24, lost))); !errors.Is(why, lost) {
		t.Errorf("unreadable because %v", why)
	}
}
