package index

import (
	"context"
	"math"

	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Interval is the values from Low to High, both included. The zero Interval is the exact zeros.
type Interval struct {
	Low, High float64
	// Magnitudes says that the ends are those of |value|.
	Magnitudes bool
}

// indicate replaces each finite value by 1 if it lies in the interval, and otherwise by 0.
func (v Interval) indicate(values []float64) {
	for i, value := range values {
		magnitude := math.Abs(value)
		if !(magnitude <= math.MaxFloat64) {
			continue
		}
		if v.Magnitudes {
			value = magnitude
		}
		var fromLow, toHigh uint8 // two plain conditions compile without branches, which noise would mispredict
		if value >= v.Low {
			fromLow = 1
		}
		if value <= v.High {
			toHigh = 1
		}
		values[i] = float64(fromLow & toHigh)
	}
}

// Shares is Blocks of a matrix that holds 1 where the value lies in the interval, and 0 at any other finite value.
// So a block's Sum is an exact count, and its Mean a share. The pyramid answers only for the exact zeros.
func (x *Index) Shares(
	ctx context.Context, matrix tensor.Matrix, cells tensor.Box, zoom Zoom, within Interval,
) (*Blocks, error) {
	blocks := newBlocks(cells, zoom, 1)
	if within.Low == 0 && within.High == 0 && zoom.inPyramid(matrix.Layout) {
		return blocks, x.mergeBlocks(ctx, matrix, cells, zoom, blocks, zerosOf)
	}
	return blocks, x.computeBlocks(ctx, matrix, cells, zoom, blocks, within.indicate)
}

func zerosOf(s *stats.Summary) Block {
	zeros := float64(s.Zero)
	return Block{Finite: s.Finite, NonFinite: s.NaN + s.Inf, Sum: zeros, SumSquares: zeros, Max: min(zeros, 1)}
}
