package ndarray

import (
	"context"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

type countingFile struct {
	storage.File
	reads int
}

func (f *countingFile) ReadAt(ctx context.Context, p []byte, offset int64) error {
	f.reads++
	return f.File.ReadAt(ctx, p, offset)
}

// numbered returns a buffer in which each value is its own position.
func numbered(count int64) (Buffer, *countingFile) {
	values := make([]float32, count)
	for i := range values {
		values[i] = float32(i)
	}
	file := &countingFile{File: storage.NewMemoryFile("numbered", testkit.F32("", nil, values...).Data)}
	return Buffer{File: file, Span: storage.Span{Length: file.Size()}}, file
}

func drawRegion(t *rapid.T, shape tensor.Shape) tensor.Region {
	count := shape.Count()
	region := tensor.Region{Start: rapid.Int64Range(0, count-1).Draw(t, "start")}
	region.Stride = shape[rapid.IntRange(0, len(shape)).Draw(t, "split"):].Count()
	if rapid.Bool().Draw(t, "askew") {
		region.Stride = rapid.Int64Range(1, count).Draw(t, "stride")
	}
	region.Cols = rapid.Int64Range(1, min(region.Stride, count-region.Start)).Draw(t, "cols")
	region.Rows = rapid.Int64Range(1, (count-region.Start-region.Cols)/region.Stride+1).Draw(t, "rows")
	return region
}

func TestAnyRegionOfAnyStridesIsWhereTheStridesSay(t *testing.T) {
	buffer, _ := numbered(1000)
	rapid.Check(t, func(r *rapid.T) {
		array := Array{Element: Plain(tensor.F32), Offset: rapid.Int64Range(0, 9).Draw(r, "offset")}
		array.Shape = rapid.SliceOfN(rapid.Int64Range(1, 5), 1, 5).Draw(r, "shape")
		array.Strides = rapid.SliceOfN(rapid.Int64Range(0, 40), len(array.Shape), len(array.Shape)).Draw(r, "strides")
		values, err := array.Over(buffer)
		if err != nil {
			r.Fatal(err)
		}
		for range 20 {
			region := drawRegion(r, array.Shape)
			got, want := make([]float64, region.Count()), make([]float64, region.Count())
			for i := range region.Count() {
				position := array.Offset
				for axis, index := range array.Shape.Coordinates(region.Start + i/region.Cols*region.Stride + i%region.Cols) {
					position += index * array.Strides[axis]
				}
				want[i] = float64(position)
			}
			if err := values.Read64(t.Context(), region, got); err != nil || !slices.Equal(got, want) {
				r.Fatalf("%+v reads %v, %v, want %v", region, got, err, want)
			}
		}
	})
}

func TestAPermutedArrayIsReadInBlocks(t *testing.T) {
	shape := tensor.Shape{32, 16, 3, 3}
	channelsLast := Array{Element: Plain(tensor.F32), Shape: shape, Strides: []int64{144, 1, 48, 16}}
	for _, array := range []Array{channelsLast, Dense(Plain(tensor.F32), shape, true)} {
		buffer, file := numbered(shape.Count())
		values, err := array.Over(buffer)
		testkit.Check(t, err)
		box := tensor.Box{Row: 8, Rows: 16, Cols: 72}
		testkit.Check(t, values.Read32(t.Context(), box.Within(144), make([]float32, box.Count())))
		if file.reads > 16 {
			t.Errorf("%d reads with the strides %v", file.reads, array.Strides)
		}
		if values.Read32(t.Context(), tensor.Run(1, shape.Count()), make([]float32, shape.Count())) == nil {
			t.Error("a region beyond the end was read")
		}
	}
}
