package analysis

import (
	"context"

	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Nowhere is the place of what a Bucket does not hold.
const Nowhere = -1

// Bucket is what a plot needs of consecutive values, so that no spike and no NaN is lost between its pixels.
// Of equal values it has the first.
type Bucket struct {
	Min, Max                  float64
	MinAt, MaxAt, NonFiniteAt int64
}

var emptyBucket = Bucket{MinAt: Nowhere, MaxAt: Nowhere, NonFiniteAt: Nowhere}

// Decimate puts count values, from the place start, into buckets of step values.
func (v Values) Decimate(
	ctx context.Context, scheduler *schedule.Scheduler, start, count, step int64,
) ([]Bucket, error) {
	buckets := emptyBuckets(tensor.CeilDiv(count, step))
	if count == 0 {
		return buckets, nil
	}
	type stretch struct {
		first   int64
		buckets []Bucket
	}
	narrowed, skipped := v.around(start, count)
	err := foldValues(ctx, scheduler, narrowed, func(place int64, values []float64) stretch {
		place += skipped
		from, to := max(place, start), min(place+int64(len(values)), start+count)
		if from >= to {
			return stretch{}
		}
		first := (from - start) / step
		found := emptyBuckets((to-1-start)/step - first + 1)
		for i := range found {
			end := min(to, start+(first+int64(i)+1)*step)
			found[i].add(from, values[from-place:end-place])
			from = end
		}
		return stretch{first, found}
	}, func(part stretch) {
		for i, later := range part.buckets {
			buckets[part.first+int64(i)].merge(later)
		}
	})
	return buckets, err
}

// around narrows the values to little more than count of them from start, and says how many it has dropped before.
func (v Values) around(start, count int64) (narrowed Values, skipped int64) {
	region := v.Region
	firstRow, lastRow := start/region.Cols, (start+count-1)/region.Cols
	if firstRow == lastRow {
		return Values{v.Tensor, tensor.Run(region.Start+firstRow*region.Stride+start%region.Cols, count)}, start
	}
	region.Start += firstRow * region.Stride
	region.Rows = lastRow - firstRow + 1
	return Values{v.Tensor, region}, firstRow * region.Cols
}

func emptyBuckets(count int64) []Bucket {
	buckets := make([]Bucket, count)
	for i := range buckets {
		buckets[i] = emptyBucket
	}
	return buckets
}

func (b *Bucket) add(place int64, values []float64) {
	for i, value := range values {
		at := place + int64(i)
		switch {
		case !stats.IsFinite(value):
			if b.NonFiniteAt == Nowhere {
				b.NonFiniteAt = at
			}
		case b.MinAt == Nowhere:
			b.Min, b.Max, b.MinAt, b.MaxAt = value, value, at, at
		case value < b.Min:
			b.Min, b.MinAt = value, at
		case value > b.Max:
			b.Max, b.MaxAt = value, at
		}
	}
}

func (b *Bucket) merge(later Bucket) {
	if b.NonFiniteAt == Nowhere {
		b.NonFiniteAt = later.NonFiniteAt
	}
	if later.MinAt != Nowhere {
		b.add(later.MinAt, []float64{later.Min})
		b.add(later.MaxAt, []float64{later.Max})
	}
}
