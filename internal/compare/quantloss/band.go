package quantloss

import (
	"context"
	"math"

	"tensormorph/internal/analysis"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

const stepValues = 128 << 10

// matrix is one matrix of the weights' layout.
type matrix struct {
	Weights
	env    *analysis.Env
	number int64
}

// band is a box of both sides, with channel scales undone.
type band struct {
	tensor.Box
	original, quantised []float32
}

func (b band) row(row int64) (original, quantised []float32) {
	return b.original[row*b.Cols:][:b.Cols], b.quantised[row*b.Cols:][:b.Cols]
}

// read takes a box of a tensor that has the weights' shape, and undoes the scales in it.
func (m matrix) read(ctx context.Context, from tensor.Tensor, box tensor.Box, scales Scales, dst []float32) error {
	err := from.Read32(ctx, m.Layout.Box(m.number, box.Row, box.Col, box.Rows, box.Cols), dst)
	scales.undo(box, dst)
	return err
}

// lend gives values that are valid until use returns.
func (m matrix) lend(ctx context.Context, box tensor.Box, scales Scales, use func(band) error) error {
	room, release := tensor.Scratch[float32](2 * box.Count())
	defer release()
	b := band{Box: box, original: room[:box.Count()], quantised: room[box.Count():]}
	if err := m.read(ctx, m.Original, box, Scales{}, b.original); err != nil {
		return err
	}
	if err := m.read(ctx, m.Quantised, box, scales, b.quantised); err != nil {
		return err
	}
	return use(b)
}

// eachBand reads whole rows as steps, and folds what look makes of each band in their order.
func eachBand[T any](ctx context.Context, m matrix, scales Scales, look func(band) (T, error), fold func(T)) error {
	height := max(1, stepValues/m.Layout.Cols)
	work := func(i int) (result T, err error) {
		first := int64(i) * height
		box := tensor.Box{Row: first, Rows: min(height, m.Layout.Rows-first), Cols: m.Layout.Cols}
		err = m.lend(ctx, box, scales, func(b band) (err error) {
			result, err = look(b)
			return err
		})
		return result, err
	}
	const bytesPerValue, bytesPerColumn = 5 * 4, 5 * 8 // both sides and the limits; a line's sums
	memory := (bytesPerValue*height + bytesPerColumn) * m.Layout.Cols
	return schedule.Fold(ctx, m.env.Scheduler, int(tensor.CeilDiv(m.Layout.Rows, height)), memory, work, fold)
}

// zeroNonFinite takes each pair with a NaN or an infinity out of all sums, and returns where they were.
func (b band) zeroNonFinite() (places []int) {
	const exponent = 0x7f800000
	quantised := b.quantised[:len(b.original)]
	for i, w := range b.original {
		if math.Float32bits(w)&exponent == exponent || math.Float32bits(quantised[i])&exponent == exponent {
			b.original[i], quantised[i] = 0, 0
			places = append(places, i)
		}
	}
	return places
}
