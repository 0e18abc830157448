package align

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// cutUp deals the positions of a stack to pieces of the given lengths, which take turns along the rows or the columns.
func cutUp(stack, rounds, across int64, lengths []int64, byColumn bool) (tensor.Shape, [][]piece) {
	var period int64
	for _, length := range lengths {
		period += length
	}
	shape := tensor.Shape{stack, rounds * period, across}
	if byColumn {
		shape = swapped(shape)
	}
	matrices := make([][]piece, stack)
	var start int64
	for _, length := range lengths {
		share, values := lines{Start: start, Length: length, Period: period}, make([][]float32, stack)
		for position := range shape.Count() {
			index := shape.Coordinates(position)
			line := index[1]
			if byColumn {
				line = index[2]
			}
			if line%period >= start && line%period < start+length {
				values[index[0]] = append(values[index[0]], float32(position))
			}
		}
		for i := range matrices {
			p := piece{stored("piece", tensor.Shape{rounds * length, across}, values[i]), share, all(across)}
			if byColumn {
				p = piece{stored("piece", tensor.Shape{across, rounds * length}, values[i]), all(across), share}
			}
			matrices[i] = append(matrices[i], p)
		}
		start += length
	}
	return shape, matrices
}

func TestAnyRegionOfAJoinReadsAsTheWhole(t *testing.T) {
	ctx, small := t.Context(), rapid.Int64Range(1, 3)
	rapid.Check(t, func(t *rapid.T) {
		whole := join(cutUp(small.Draw(t, "stack"), small.Draw(t, "rounds"), small.Draw(t, "across"),
			rapid.SliceOfN(small, 1, 3).Draw(t, "lengths"), rapid.Bool().Draw(t, "by column")))
		count, width := whole.Shape().Count(), whole.Shape()[2]
		region := tensor.Region{Start: rapid.Int64Range(0, count-1).Draw(t, "start")}
		region.Cols = rapid.Int64Range(1, count-region.Start).Draw(t, "cols")
		region.Stride = max(region.Cols, rapid.SampledFrom([]int64{1, width, width + 1}).Draw(t, "stride"))
		region.Rows = rapid.Int64Range(1, 1+(count-region.Start-region.Cols)/region.Stride).Draw(t, "rows")
		values := make([]float64, region.Count())
		if err := whole.Read64(ctx, region, values); err != nil {
			t.Fatal(err)
		}
		for i, value := range values {
			position := region.Start + int64(i)/region.Cols*region.Stride + int64(i)%region.Cols
			scalar, err := whole.Scalar(ctx, position)
			if err != nil || value != float64(position) || scalar.Bits != uint64(math.Float32bits(float32(position))) {
				t.Fatalf("position %d reads as %v and %+v (%v)", position, value, scalar, err)
			}
		}
	})
}

func halves(top, bottom tensor.Tensor) tensor.Tensor {
	rows, cols := top.Shape()[0], all(top.Shape()[1])
	return join(tensor.Shape{2 * rows, cols.Length}, [][]piece{{
		{top, lines{Length: rows, Period: 2 * rows}, cols}, {bottom, lines{Start: rows, Length: rows, Period: 2 * rows}, cols},
	}})
}

func TestAJoinKeepsWideValuesAndTellsItsPiecesApart(t *testing.T) {
	data, _ := binary.Append(nil, binary.LittleEndian, []float64{0.1, 1e-300})
	wide, narrow := tensor.NewStored(storage.NewMemoryFile("wide", data), "wide", 0, tensor.F64, tensor.Shape{1, 2}), counting("narrow", 1, 2)
	whole, values := halves(wide, narrow), make([]float64, 4)
	testkit.Check(t, whole.Read64(t.Context(), tensor.Run(0, 4), values))
	if !slices.Equal(values, []float64{0.1, 1e-300, 0, 1}) || whole.DType() != tensor.F64 || whole.Cost().Bytes != 24 {
		t.Errorf("holds %v as %s in %d bytes", values, whole.DType(), whole.Cost().Bytes)
	}
	if whole.Identity() == halves(narrow, wide).Identity() || whole.Identity() != halves(wide, narrow).Identity() {
		t.Error("the identity does not follow the pieces")
	}
}

func TestViewsKeepTheGroupsOfAQuantisedTensor(t *testing.T) {
	quantised := func(dtype tensor.DType, group int64) tensor.Tensor {
		plain := counting("codes", 4, 4)
		return tensor.NewComputed(tensor.Recipe{
			Shape: plain.Shape(), DType: dtype, Inputs: []tensor.Plane{{Tensor: plain}},
			Fill:     func(context.Context, tensor.Box, []float32) error { return nil },
			Grouping: &tensor.Grouping{Rows: 1, Cols: group, Scales: plain},
		})
	}
	q4 := quantised("Q4", 2)
	for name, c := range map[string]struct {
		values     tensor.Tensor
		rows, cols int64
	}{
		"joined": {halves(q4, quantised("Q8", 2)), 1, 2}, "permuted": {transposedInHeads(q4, 2, 2), 1, 2},
		"turned": {transposed(q4), 2, 1}, "turned stack": {transposed(reshaped(q4, tensor.Shape{2, 2, 4})), 2, 1},
	} {
		groups := tensor.GroupingOf(c.values)
		if groups == nil || groups.Rows != c.rows || groups.Cols != c.cols || !slices.Equal(groups.Scales.Shape(), c.values.Shape()) {
			t.Errorf("%s has the groups %+v", name, groups)
		}
	}
	if mixed := halves(q4, quantised("Q8", 4)); tensor.GroupingOf(mixed) != nil || mixed.DType() != "Q4+Q8" {
		t.Errorf("unlike groups give %s in %+v", mixed.DType(), tensor.GroupingOf(mixed))
	}
}

func TestAnyBoxOfPermutedHeadsHasItsRowsInOrder(t *testing.T) {
	ctx, small := t.Context(), rapid.Int64Range(1, 5)
	rapid.Check(t, func(t *rapid.T) {
		half, width := small.Draw(t, "half"), small.Draw(t, "width")
		rows := 2 * half * small.Draw(t, "heads")
		box := tensor.Box{Row: rapid.Int64Range(0, rows-1).Draw(t, "row"), Col: rapid.Int64Range(0, width-1).Draw(t, "col")}
		box.Rows, box.Cols = rapid.Int64Range(1, rows-box.Row).Draw(t, "rows"), rapid.Int64Range(1, width-box.Col).Draw(t, "cols")
		values := make([]float32, box.Count())
		if err := transposedInHeads(counting("q", rows, width), 2, half).Read32(ctx, box.Within(width), values); err != nil {
			t.Fatal(err)
		}
		for i, value := range values {
			row, col := box.Row+int64(i)/box.Cols, box.Col+int64(i)%box.Cols
			inHead := row % (2 * half)
			if from := row - inHead + inHead%2*half + inHead/2; value != float32(from*width+col) {
				t.Fatalf("[%d, %d] holds position %v, want row %d", row, col, value, from)
			}
		}
	})
}
