package index

import (
	"context"
	"encoding/binary"
	"math/big"
	"slices"

	"tensormorph/internal/compute"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// findExactExtremes reads 64-bit integers a second time, as integers.
func (x *Index) findExactExtremes(ctx context.Context, matrix tensor.Matrix, profile *stats.Profile) error {
	raw, lends := matrix.Tensor.(tensor.RawLender)
	all := tensor.Box{Col: matrix.Layout.Position(matrix.Number, 0, 0), Rows: 1, Cols: matrix.Whole().Count()}
	switch dtype := matrix.Tensor.DType(); {
	case lends && dtype == tensor.I64:
		low, high, err := wordExtremes[int64](ctx, x.scheduler, raw, all)
		profile.ExactMin, profile.ExactMax = big.NewInt(low), big.NewInt(high)
		return err
	case lends && dtype == tensor.U64:
		low, high, err := wordExtremes[uint64](ctx, x.scheduler, raw, all)
		profile.ExactMin, profile.ExactMax = new(big.Int).SetUint64(low), new(big.Int).SetUint64(high)
		return err
	}
	return nil
}

// wordExtremes takes the tensor as one row, of which run is a stretch.
func wordExtremes[T int64 | uint64](
	ctx context.Context, scheduler *schedule.Scheduler, raw tensor.RawLender, run tensor.Box,
) (low, high T, err error) {
	cut := run.CutInto(compute.StepBytes/8, 1)
	var found []T
	err = schedule.Fold(ctx, scheduler, cut.Len(), compute.StepBytes, func(i int) (extremes [2]T, err error) {
		box := cut.Piece(i)
		err = raw.LendRaw(ctx, tensor.Run(box.Col, box.Cols), func(data []byte) error {
			first := T(binary.LittleEndian.Uint64(data))
			extremes = [2]T{first, first}
			for ; len(data) > 0; data = data[8:] {
				word := T(binary.LittleEndian.Uint64(data))
				extremes = [2]T{min(extremes[0], word), max(extremes[1], word)}
			}
			return nil
		})
		return extremes, err
	}, func(extremes [2]T) { found = append(found, extremes[:]...) })
	if err != nil {
		return 0, 0, err
	}
	return slices.Min(found), slices.Max(found), nil
}
