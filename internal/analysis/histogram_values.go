package analysis

import (
	"context"
	"math"

	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// Values is a region of a tensor, taken row after row. A value's place counts from the region's first.
type Values struct {
	Tensor tensor.Tensor
	Region tensor.Region
}

// foldValues reads in steps. work gets consecutive values, which it may change but not keep, and the first one's place.
func foldValues[T any](
	ctx context.Context, scheduler *schedule.Scheduler, v Values, work func(place int64, values []float64) T, fold func(T),
) error {
	cut := tensor.Box{Rows: v.Region.Rows, Cols: v.Region.Cols}.CutInto(stepValues, 1)
	return schedule.Fold(ctx, scheduler, cut.Len(), stepValues*8, func(i int) (result T, err error) {
		buffer := buffers.Get().(*[stepValues]float64)
		defer buffers.Put(buffer)
		piece := cut.Piece(i)
		region := piece.Within(v.Region.Stride)
		region.Start += v.Region.Start
		values := buffer[:piece.Count()]
		if err := v.Tensor.Read64(ctx, region, values); err != nil {
			return result, err
		}
		return work(piece.Row*v.Region.Cols+piece.Col, values), nil
	}, fold)
}

// CountBetween counts the values, or the magnitudes, from low to high, both included.
func (v Values) CountBetween(
	ctx context.Context, scheduler *schedule.Scheduler, low, high float64, magnitudes bool,
) (total int64, err error) {
	err = foldValues(ctx, scheduler, v, func(_ int64, values []float64) (count int64) {
		for _, value := range values {
			if magnitudes {
				value = math.Abs(value)
			}
			if value >= low && value <= high {
				count++
			}
		}
		return count
	}, func(count int64) { total += count })
	return total, err
}
