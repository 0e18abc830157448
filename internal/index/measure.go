package index

import (
	"context"

	"tensormorph/internal/compute/placement"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Measure takes the profile of a matrix that is not worth keeping, such as a selected box. It holds at least one value.
func (x *Index) Measure(ctx context.Context, matrix tensor.Matrix) (stats.Profile, error) {
	result, err := x.scan(ctx, matrix, x.summariseTotal, func(int64) {})
	if err != nil {
		return stats.Profile{}, err
	}
	return result.profile, nil
}

// summariseTotal lets a device merge the tiles. They then lie anywhere in the piece, so only the pyramid's top is right.
func (x *Index) summariseTotal(ctx context.Context, source placement.Source, result *piece) (err error) {
	result.Tiles, err = x.backend.Total(ctx, placement.Piece{Source: source, Box: result.box}, result.BlockStats)
	return err
}
