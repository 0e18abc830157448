package plots

import (
	"context"
	"math"

	"tensormorph/internal/index"
	"tensormorph/internal/tensor"
)

const (
	// largestRatio stands for any change of a block of zeros. It is finite, so that it is not taken for a fault.
	largestRatio = 1e30
	// RelativeFarLevel is the finest level of RelativeBlocks to shade by RMS. In blocks of fewer than 4 × 4 values, the
	// weights that lie near zero by chance would outshine all structure.
	RelativeFarLevel = 2
)

// RelativeBlocks gives each block of a change in units of the RMS that it has in the base.
func RelativeBlocks(
	ctx context.Context, tiles *index.Index, change, base tensor.Matrix,
) func(tensor.Box, index.Zoom) (*index.Blocks, error) {
	return func(cells tensor.Box, zoom index.Zoom) (*index.Blocks, error) {
		changes, err := tiles.Blocks(ctx, change, cells, zoom)
		if err != nil {
			return nil, err
		}
		units, err := tiles.Blocks(ctx, base, cells, zoom)
		if err != nil {
			return nil, err
		}
		ratios := &index.Blocks{Window: changes.Window, Blocks: make([]index.Block, len(changes.Blocks)), Scale: 1}
		for i, block := range changes.Blocks {
			if peak := math.Abs(block.Extreme()); block.Finite > 0 && peak > 0 {
				unit := max(units.Blocks[i].RMS()*units.Scale/changes.Scale, peak/largestRatio)
				block.Sum, block.SumSquares = block.Sum/unit, block.SumSquares/unit/unit
				block.Min, block.Max = block.Min/unit, block.Max/unit
			}
			ratios.Blocks[i] = block
		}
		return ratios, nil
	}
}
