package tensor_test

import (
	"context"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// numberedGroups is a stack of 2 × 8 × 12 whose scales are the numbers of their groups.
func numberedGroups(rows, cols int64) tensor.Tensor {
	shape := tensor.Shape{2, 8, 12}
	bytes := tensor.NewStored(storage.NewMemoryFile("f", make([]byte, shape.Count())), "f", 0, tensor.U8, shape)
	recipe := tensor.Recipe{Shape: shape, DType: tensor.F32, Inputs: []tensor.Plane{{Tensor: bytes}}}
	recipe.Fill = func(_ context.Context, box tensor.Box, dst []float32) error {
		for i := range box.Count() {
			row, col := box.Row+i/box.Cols, box.Col+i%box.Cols
			dst[i] = float32(row/8*10_000 + row%8/rows*100 + col/cols)
		}
		return nil
	}
	numbers := tensor.NewComputed(recipe)
	limits := func() [2]tensor.Tensor { return [2]tensor.Tensor{bytes, numbers} }
	recipe.Grouping = &tensor.Grouping{Rows: rows, Cols: cols, Scales: numbers, Limits: limits}
	return tensor.NewComputed(recipe)
}

func TestABoxOfAQuantisedTensorKeepsItsGroupsIfItBeginsAtOne(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		draw := func(label string, least, most int64) int64 { return rapid.Int64Range(least, most).Draw(r, label) }
		groupRows, groupCols := draw("group rows", 1, 8), draw("group cols", 1, 12)
		row, col := draw("row", 0, 6), draw("col", 0, 10)
		down, across := tensor.Step{Count: draw("rows", 2, 8-row), Stride: 12}, tensor.Step{Count: draw("cols", 2, 12-col), Stride: 1}
		if rapid.Bool().Draw(r, "turned") {
			down, across = across, down
		}
		offset := draw("matrix", 0, 1)*96 + row*12 + col
		view, err := tensor.NewView(numberedGroups(groupRows, groupCols), tensor.Shape{down.Count, across.Count}, offset, down, across)
		testkit.Check(t, err)
		groups := tensor.GroupingOf(view)
		if groups == nil {
			if row%groupRows == 0 && col%groupCols == 0 {
				r.Fatal("the groups are lost")
			}
			return
		}
		numbers := make([]float32, view.Shape().Count())
		testkit.Check(t, groups.Scales.Read32(t.Context(), tensor.Run(0, int64(len(numbers))), numbers))
		limits := make([]float32, len(numbers))
		testkit.Check(t, groups.Limits()[1].Read32(t.Context(), tensor.Run(0, int64(len(limits))), limits))
		if !slices.Equal(limits, numbers) {
			r.Fatalf("the limits are of the groups %v, and the scales of %v", limits, numbers)
		}
		groupOf := func(i int) [2]int64 {
			return [2]int64{int64(i) / across.Count / groups.Rows, int64(i) % across.Count / groups.Cols}
		}
		for a := range numbers {
			for b := range a {
				if (groupOf(a) == groupOf(b)) != (numbers[a] == numbers[b]) {
					r.Fatalf("groups of %d × %d do not fit %v", groups.Rows, groups.Cols, numbers)
				}
			}
		}
	})
}

func TestStridesAreThoseOfNumPy(t *testing.T) {
	for _, c := range []struct {
		shape tensor.Shape
		steps []tensor.Step
		want  []int64
	}{
		{tensor.Shape{8, 12}, []tensor.Step{{8, 12}, {12, 1}}, []int64{12, 1}},
		{tensor.Shape{12, 8}, []tensor.Step{{12, 1}, {8, 12}}, []int64{1, 12}},
		{tensor.Shape{2, 4, 3}, []tensor.Step{{2, 96}, {4, 24}, {3, 2}}, []int64{96, 24, 2}},
		{tensor.Shape{4, 12}, []tensor.Step{{2, 72}, {2, 12}, {12, 1}}, nil},
	} {
		view, err := tensor.NewView(numberedGroups(1, 4), c.shape, 0, c.steps...)
		testkit.Check(t, err)
		if got, _ := view.Strides(); !slices.Equal(got, c.want) {
			t.Errorf("%v has the strides %v", c.steps, got)
		}
	}
}
