package index

import (
	"context"
	"math"

	"tensormorph/internal/fault"
	"tensormorph/internal/tensor"
)

// recordedLevel merges a level of the pyramid from the tiles of a tensor that has no values.
func recordedLevel(ctx context.Context, matrix tensor.Matrix, level int) (*Grid, error) {
	if err := tensor.WhyUntiled(matrix.Tensor); err != nil {
		return nil, err
	}
	tiles, err := tensor.RecordOf(matrix.Tensor).Tiles(ctx, matrix.Number)
	if err != nil {
		return nil, err
	}
	layout := matrix.Layout
	grid := &Grid{Rows: blocksAlong(layout.Rows, tileLevel), Cols: blocksAlong(layout.Cols, tileLevel), Blocks: tiles}
	if int64(len(tiles)) != grid.Rows*grid.Cols {
		return nil, fault.New("", "%d tiles were recorded for a matrix of %d × %d", len(tiles), layout.Rows, layout.Cols).
			WithCure("trace the model again")
	}
	for range level - tileLevel {
		grid = grid.coarser()
	}
	return grid, nil
}

// recordedNorms has no rows' norms. Those of columns follow from the channels, if the matrix is the whole tensor and
// every value counted in their RMS.
func recordedNorms(ctx context.Context, matrix tensor.Matrix) (Norms, error) {
	recorded, layout := tensor.RecordOf(matrix.Tensor), matrix.Layout
	if recorded.Channels == nil || layout.Matrices != 1 || layout.ColAxis == 0 || recorded.Whole.Finite != recorded.Whole.Count() {
		return Norms{}, nil
	}
	channels, err := recorded.Channels(ctx)
	if err != nil {
		return Norms{}, err
	}
	norms := Norms{Cols: make([]float64, len(channels.RMS))}
	for col, rms := range channels.RMS {
		norms.Cols[col] = rms * math.Sqrt(float64(layout.Rows))
	}
	return norms, nil
}
