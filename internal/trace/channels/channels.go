// Package channels finds the hot channels of an activation, and the weights that make and read a channel.
package channels

import (
	"cmp"
	"context"
	"math"
	"slices"

	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// stepValues is about how many values one step of the scheduler reads.
const stepValues = 1 << 20

// Channel is one index of a tensor's last axis. Its figures are of the finite values.
type Channel struct {
	Index       int64
	AbsMax, RMS float64
	NonFinite   int64
	// Peak is the row, counted through all other axes, of its first NaN or Inf, or else of its largest magnitude. It is
	// −1 without values.
	Peak int64
}

// Measure lists a tensor's channels from its values, or from what was recorded in their place. There may be none.
func Measure(ctx context.Context, scheduler *schedule.Scheduler, t tensor.Tensor) ([]Channel, error) {
	if record := tensor.RecordOf(t); record != nil {
		return recorded(ctx, record)
	}
	shape := t.Shape()
	if len(shape) == 0 || shape.Count() == 0 {
		return nil, nil
	}
	width := shape[len(shape)-1]
	rows, perStep := shape.Count()/width, max(1, stepValues/width)
	list, squares := make([]Channel, width), make([]float64, width)
	values := make([]float64, min(rows, perStep)*width)
	for first := int64(0); first < rows; first += perStep {
		some := values[:min(perStep, rows-first)*width]
		err := scheduler.Step(ctx, 8*int64(len(some)), func() error {
			if err := t.Read64(ctx, tensor.Run(first*width, int64(len(some))), some); err != nil {
				return err
			}
			for row := range int64(len(some)) / width {
				for index, value := range some[row*width:][:width] {
					squares[index] += list[index].add(first+row, value)
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	for index := range list {
		channel := &list[index]
		channel.Index = int64(index)
		channel.RMS = min(math.Sqrt(squares[index]/float64(max(rows-channel.NonFinite, 1))), channel.AbsMax)
	}
	return list, nil
}

// add returns what the value adds to the sum of squares.
func (c *Channel) add(row int64, value float64) float64 {
	if !stats.IsFinite(value) {
		if c.NonFinite++; c.NonFinite == 1 {
			c.Peak = row
		}
		return 0
	}
	if math.Abs(value) > c.AbsMax {
		if c.AbsMax = math.Abs(value); c.NonFinite == 0 {
			c.Peak = row
		}
	}
	return value * value
}

func recorded(ctx context.Context, record *tensor.Recorded) ([]Channel, error) {
	if record.Channels == nil {
		return nil, nil
	}
	figures, err := record.Channels(ctx)
	if err != nil {
		return nil, err
	}
	// The file's float32 may have overflowed.
	bounded := func(figure float64) float64 {
		if !stats.IsFinite(figure) {
			return math.MaxFloat32
		}
		return figure
	}
	list := make([]Channel, len(figures.AbsMax))
	for index := range list {
		list[index] = Channel{Index: int64(index), AbsMax: bounded(figures.AbsMax[index]), RMS: bounded(figures.RMS[index]), Peak: -1}
	}
	return list, nil
}

// Hottest gives the first so many, those with NaN or Inf before the rest, and the median of all channels' abs max.
func Hottest(list []Channel, count int) (hottest []Channel, median float64) {
	if len(list) == 0 {
		return nil, 0
	}
	reaches := make([]float64, len(list))
	for i, channel := range list {
		reaches[i] = channel.AbsMax
	}
	hottest = slices.SortedStableFunc(slices.Values(list), func(a, b Channel) int {
		return cmp.Or(cmp.Compare(b.NonFinite, a.NonFinite), cmp.Compare(b.AbsMax, a.AbsMax))
	})
	return hottest[:min(count, len(hottest))], stats.Quantile(reaches, 0.5)
}
