// Package analysis holds what takes a pass of its own over a tensor's values, beyond the index.
package analysis

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

const (
	stepValues = 64 << 10
	// The core of a distribution is placed by a sample, and leaves out this share of it at either end.
	coreTail                 = 0.001
	sampleRuns, sampleLength = 256, 256
	// An outlier is one of the few largest magnitudes, if it is further out than normal values ever get.
	mostOutliers = 100
	outlierInRMS = 6
)

var buffers = sync.Pool{New: func() any { return new([stepValues]float64) }}

// Distribution is a tensor's signed values, counted exactly.
type Distribution struct {
	// Core spans the bulk of the values, and Full all of them. Without finite values they have no bins.
	Core, Full Histogram
	// Outliers counts the magnitudes above OutlierThreshold.
	Outliers         int
	OutlierThreshold float64

	// Constant says that all finite values are the same, which bins would spread over their width.
	Constant bool

	largest []float64
}

// Distribute reads a tensor once. summary is that of the whole tensor.
func Distribute(
	ctx context.Context, scheduler *schedule.Scheduler, t tensor.Tensor, summary *stats.Summary,
) (*Distribution, error) {
	if summary.Finite == 0 {
		return &Distribution{}, nil
	}
	whole, err := plan(ctx, scheduler, t, summary)
	if err != nil {
		return nil, err
	}
	blank := whole.emptyCopy()
	cut := tensor.Box{Rows: 1, Cols: t.Shape().Count()}.CutInto(stepValues, 1)
	tally := func(i int) (*Distribution, error) {
		buffer := buffers.Get().(*[stepValues]float64)
		defer buffers.Put(buffer)
		run := cut.Piece(i)
		values := buffer[:run.Cols]
		if err := t.Read64(ctx, tensor.Run(run.Col, run.Cols), values); err != nil {
			return nil, err
		}
		part := blank.emptyCopy()
		part.add(values)
		return part, nil
	}
	if err := schedule.Fold(ctx, scheduler, cut.Len(), stepValues*8, tally, whole.merge); err != nil {
		return nil, err
	}
	whole.settleOutliers()
	return whole, nil
}

// plan places the bins.
func plan(
	ctx context.Context, scheduler *schedule.Scheduler, t tensor.Tensor, summary *stats.Summary,
) (*Distribution, error) {
	values, err := sample(ctx, scheduler, t)
	if err != nil {
		return nil, err
	}
	low, high := stats.Quantile(values, coreTail), stats.Quantile(values, 1-coreTail)
	if float64(len(values))*coreTail < 1 || !(low < high) || !stats.IsFinite(high-low) {
		low, high = summary.Min, summary.Max
	}
	finest := 0.0
	if t.DType().IsInteger() || summary.AbsMax() == 0 {
		finest = 1
	}
	rms := math.Sqrt(summary.SumSquares / float64(summary.Finite))
	return &Distribution{
		Core:             newHistogram(low, high, finest, mostBins),
		Full:             newHistogram(summary.Min, summary.Max, finest, mostBins),
		Constant:         summary.Min == summary.Max,
		OutlierThreshold: min(outlierInRMS*rms, summary.AbsMax()),
	}, nil
}

// sample returns the finite values of evenly spaced runs.
func sample(ctx context.Context, scheduler *schedule.Scheduler, t tensor.Tensor) ([]float64, error) {
	count := t.Shape().Count()
	region := tensor.Run(0, count)
	if count > 2*sampleRuns*sampleLength {
		// An even stride would often meet the same columns of every row that it visits.
		stride := (count-sampleLength)/sampleRuns/2*2 + 1
		region = tensor.Region{Rows: sampleRuns, Cols: sampleLength, Stride: stride}
	}
	values := make([]float64, region.Count())
	err := scheduler.Step(ctx, 8*region.Count(), func() error { return t.Read64(ctx, region, values) })
	return slices.DeleteFunc(values, func(value float64) bool { return !stats.IsFinite(value) }), err
}

func (d *Distribution) emptyCopy() *Distribution {
	return &Distribution{Core: d.Core.emptyCopy(), Full: d.Full.emptyCopy(), OutlierThreshold: d.OutlierThreshold}
}

func (d *Distribution) add(values []float64) {
	d.Core.add(values)
	d.Full.add(values)
	for _, value := range values {
		if magnitude := math.Abs(value); magnitude > d.OutlierThreshold && stats.IsFinite(value) {
			d.largest = append(d.largest, magnitude)
		}
	}
	d.keepLargest()
}

func (d *Distribution) merge(other *Distribution) {
	d.Core.merge(&other.Core)
	d.Full.merge(&other.Full)
	d.largest = append(d.largest, other.largest...)
	d.keepLargest()
}

// keepLargest keeps one more than can be outliers, in rising order: that one is then the threshold.
func (d *Distribution) keepLargest() {
	slices.Sort(d.largest)
	d.largest = d.largest[max(0, len(d.largest)-mostOutliers-1):]
}

func (d *Distribution) settleOutliers() {
	if len(d.largest) > mostOutliers {
		d.OutlierThreshold = d.largest[0]
	}
	d.OutlierThreshold = roundedUp(d.OutlierThreshold)
	for _, magnitude := range d.largest {
		if magnitude > d.OutlierThreshold {
			d.Outliers++
		}
	}
}

// roundedUp keeps the three digits that a legend shows, so that a count beyond the threshold holds as it is written.
func roundedUp(value float64) float64 {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(value, 'e', 2, 64), "e")
	digits, _ := strconv.Atoi(strings.Replace(mantissa, ".", "", 1)) // FormatFloat wrote them
	power, _ := strconv.Atoi(exponent)
	for _, candidate := range []int{digits, digits + 1} {
		if short, err := strconv.ParseFloat(fmt.Sprintf("%de%d", candidate, power-2), 64); err == nil && short >= value {
			return short
		}
	}
	return value
}
