package attention_test

import (
	"context"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/analysis/attention"
	"tensormorph/internal/index"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// inMemory has only the methods that this package reads through.
type inMemory struct {
	tensor.Tensor
	shape  tensor.Shape
	values []float32
}

func (m inMemory) Shape() tensor.Shape { return m.shape }

func (m inMemory) Read32(_ context.Context, region tensor.Region, dst []float32) error {
	for row := range region.Rows {
		copy(dst[row*region.Cols:][:region.Cols], m.values[region.Start+row*region.Stride:])
	}
	return nil
}

func drawSpan(t *rapid.T, length int64) index.Span {
	start := rapid.Int64Range(0, length-1).Draw(t, "start")
	return index.Span{
		Start: start, Length: rapid.Int64Range(1, length-start).Draw(t, "length"), Step: rapid.Int64Range(1, 5).Draw(t, "step"),
	}
}

func TestCountsAreThoseOfTheBroadcastMask(t *testing.T) {
	scheduler := schedule.New(2, 1<<20)
	rapid.Check(t, func(t *rapid.T) {
		probs, mask := make(tensor.Shape, attention.Rank), inMemory{shape: make(tensor.Shape, attention.Rank)}
		for axis, most := range []int64{2, 3, 7, 9} {
			probs[axis] = rapid.Int64Range(1, most).Draw(t, "side")
			mask.shape[axis] = rapid.SampledFrom([]int64{probs[axis], 1}).Draw(t, "side of the mask")
		}
		size := int(mask.shape.Count())
		mask.values = rapid.SliceOfN(rapid.SampledFrom([]float32{0, 1}), size, size).Draw(t, "mask")
		sequence, head := rapid.Int64Range(0, probs[0]-1).Draw(t, "sequence"), rapid.Int64Range(0, probs[1]-1).Draw(t, "head")
		queries, keys := drawSpan(t, probs[2]), drawSpan(t, probs[3])

		width := tensor.CeilDiv(keys.Length, keys.Step)
		want := make([]int64, tensor.CeilDiv(queries.Length, queries.Step)*width)
		for row := range queries.Length {
			for col := range keys.Length {
				place := []int64{sequence, head, queries.Start + row, keys.Start + col}
				for axis, length := range mask.shape {
					place[axis] = min(place[axis], length-1)
				}
				if position, _ := mask.shape.Position(place); mask.values[position] == 0 {
					want[row/queries.Step*width+col/keys.Step]++
				}
			}
		}

		matrix := attention.MatrixOfMask(mask.shape, probs, sequence*probs[1]+head)
		hidden, err := attention.ReadHidden(t.Context(), scheduler, mask, matrix, probs[3])
		if err != nil {
			t.Fatal(err)
		}
		got := make([]int64, len(want))
		if hidden.Count(queries, keys, got); !slices.Equal(got, want) {
			t.Fatalf("counts %v, want %v", got, want)
		}
	})
}

func TestAMaskOfAnotherLengthDoesNotBroadcast(t *testing.T) {
	probs := tensor.Shape{2, 4, 3, 5}
	if !attention.Broadcasts(tensor.Shape{2, 1, 1, 5}, probs) {
		t.Error("a mask of padding does not fit")
	}
	for _, mask := range []tensor.Shape{{2, 1, 3, 4}, {3, 5}, {2, 2, 3, 5}} {
		if attention.Broadcasts(mask, probs) {
			t.Errorf("%v fits %v", mask, probs)
		}
	}
}
