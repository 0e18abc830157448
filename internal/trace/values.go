package trace

import (
	"context"
	"fmt"

	"tensormorph/internal/fault"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// TensorOf is the values of one of a step's captures, or a tensor.Summarised if they were not kept.
func TensorOf(step *tmrun.Recorded, c *tmrun.Capture) tensor.Tensor {
	if c.Values != 0 && c.DType.Decodable() {
		return arrayAt(step, c.Values, c.DType, c.Shape)
	}
	if c.Values != 0 {
		why := fault.New(NameOf(c), "its type %.40q is not one that tmorph decodes", c.DType).WithCure("update tmorph")
		return tensor.NewUnreadable(c.DType, c.Shape, 0, why)
	}
	recorded, layout := tensor.Recorded{Whole: c.Summary()}, c.Layout()
	if c.Tiles != 0 {
		perMatrix := tilesAlong(layout.Rows) * tilesAlong(layout.Cols) * tmrun.StatsCount
		tiles := arrayAt(step, c.Tiles, tensor.F64, tensor.Shape{layout.Matrices, perMatrix})
		recorded.Bytes += tiles.Cost().Bytes
		recorded.Tiles = func(ctx context.Context, matrix int64) ([]stats.Summary, error) { return readTiles(ctx, tiles, matrix) }
	}
	if c.Channels != 0 {
		channels := arrayAt(step, c.Channels, tensor.F32, tensor.Shape{2, layout.Cols})
		recorded.Bytes += channels.Cost().Bytes
		recorded.Channels = func(ctx context.Context) (tensor.Channels, error) {
			figures := make([]float64, 2*layout.Cols)
			err := channels.Read64(ctx, tensor.Run(0, 2*layout.Cols), figures)
			return tensor.Channels{AbsMax: figures[:layout.Cols:layout.Cols], RMS: figures[layout.Cols:]}, err
		}
	}
	key := fmt.Sprintf("%s %q %q %q %d", step.Data.Identity(), c.Module, c.Kind, c.Part, c.Call)
	return tensor.NewSummarised(NameOf(c), c.DType, c.Shape, tensor.Identity{Source: step.Source, Key: key}, recorded)
}

func arrayAt(step *tmrun.Recorded, offset int64, dtype tensor.DType, shape tensor.Shape) *tensor.Stored {
	return tensor.NewStored(step.Data, step.Source, offset, dtype, shape).Within(step.Data.Identity())
}

func tilesAlong(length int64) int64 { return (length + stats.TileSide - 1) / stats.TileSide }

func readTiles(ctx context.Context, all *tensor.Stored, matrix int64) ([]stats.Summary, error) {
	numbers := make([]float64, all.Shape()[1])
	if err := all.Read64(ctx, tensor.Run(matrix*int64(len(numbers)), int64(len(numbers))), numbers); err != nil {
		return nil, err
	}
	tiles := make([]stats.Summary, len(numbers)/tmrun.StatsCount)
	for i := range tiles {
		tiles[i] = tmrun.SummaryOf([tmrun.StatsCount]float64(numbers[i*tmrun.StatsCount:]))
	}
	return tiles, nil
}
