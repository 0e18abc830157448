package analysis_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/analysis"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func bucketOf(values []float64, first int64) analysis.Bucket {
	placeOf := func(isWanted func(float64) bool) int64 {
		if index := slices.IndexFunc(values, isWanted); index >= 0 {
			return first + int64(index)
		}
		return analysis.Nowhere
	}
	bucket := analysis.Bucket{NonFiniteAt: placeOf(math.IsNaN), MinAt: analysis.Nowhere, MaxAt: analysis.Nowhere}
	if finite := slices.DeleteFunc(slices.Clone(values), math.IsNaN); len(finite) > 0 {
		bucket.Min, bucket.Max = slices.Min(finite), slices.Max(finite)
		bucket.MinAt = placeOf(func(value float64) bool { return value == bucket.Min })
		bucket.MaxAt = placeOf(func(value float64) bool { return value == bucket.Max })
	}
	return bucket
}

func TestDecimationKeepsEveryExtremeAndNaN(t *testing.T) {
	const size = 240_000
	values := make([]float64, size)
	for i, value := range testkit.Normal(7, size) {
		if values[i] = math.Round(float64(value) * 20); value > 2.5 {
			values[i] = math.NaN()
		}
	}
	source, scheduler := inMemory(values), schedule.New(2, 1<<30)
	rapid.Check(t, func(rt *rapid.T) {
		width := rapid.SampledFrom([]int64{1, 600, size / 3, size}).Draw(rt, "width")
		box := tensor.Box{Row: rapid.Int64Range(0, size/width-1).Draw(rt, "row"), Col: rapid.Int64Range(0, width-1).Draw(rt, "col")}
		box.Rows, box.Cols = size/width-box.Row, width-box.Col
		var line []float64
		for row := box.Row; row < size/width; row++ {
			line = append(line, values[row*width+box.Col:(row+1)*width]...)
		}
		start := rapid.Int64Range(0, box.Count()-1).Draw(rt, "start")
		end := box.Count() - rapid.Int64Range(0, box.Count()-start).Draw(rt, "left out")
		step := max(1, (end-start)/rapid.Int64Range(1, 300).Draw(rt, "buckets"))

		source.Region = box.Within(width)
		got, err := source.Decimate(t.Context(), scheduler, start, end-start, step)
		testkit.Check(t, err)
		var want []analysis.Bucket
		for first := start; first < end; first += step {
			want = append(want, bucketOf(line[first:min(first+step, end)], first))
		}
		if !slices.Equal(got, want) {
			rt.Fatalf("got %v, want %v", got, want)
		}
	})
}
