package workspace

import (
	"context"
	"fmt"
	"math"

	"tensormorph/internal/analysis"
	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

const (
	usualBins = 400
	// mostPlotPoints bounds bins and buckets, well above the pixels of any screen.
	mostPlotPoints = 16384
	// histogramPasses is about two reads for the survey, and one for the bins.
	histogramPasses = 3
)

// plotted returns the values of a region, or without one those of the whole tensor.
func (m *Model) plotted(ctx context.Context, node *model.Node, region *api.Region) (analysis.Values, error) {
	if err := m.ready(ctx, node); err != nil {
		return analysis.Values{}, err
	}
	layout := node.Layout
	if region == nil {
		return analysis.Values{Tensor: node.Tensor, Region: layout.Box(0, 0, 0, layout.Matrices*layout.Rows, layout.Cols)}, nil
	}
	fits := func(first, count, length int64) bool { return first >= 0 && count > 0 && count <= length-first }
	if !fits(region.Matrix, 1, layout.Matrices) ||
		!fits(region.Row, region.Rows, layout.Rows) || !fits(region.Col, region.Cols, layout.Cols) {
		return analysis.Values{}, outside(node)
	}
	box := layout.Box(region.Matrix, region.Row, region.Col, region.Rows, region.Cols)
	return analysis.Values{Tensor: node.Tensor, Region: box}, nil
}

func (m *Model) surveyOf(ctx context.Context, values analysis.Values, magnitudes bool) (analysis.Survey, error) {
	work := func(ctx context.Context) (analysis.Survey, error) {
		m.workspace.backend.NoteCPUOnly(ctx, "exact quantiles and the Histogram view")
		return values.Survey(ctx, m.workspace.scheduler, magnitudes)
	}
	// Every row that was ever looked at would otherwise leave a file behind.
	const worthKeeping = 1 << 20
	if values.Region.Count() < worthKeeping {
		return work(ctx)
	}
	key := fmt.Sprint("survey 1 ", values.Region, magnitudes)
	return analysis.Cached(ctx, m.workspace.analyses, values.Tensor.Identity(), key, work)
}

// Histogram counts every value of a tensor, a region or a group.
func (m *Model) Histogram(
	ctx context.Context, node *model.Node, request api.HistogramRequest,
) (api.FineHistogram, error) {
	if node.Values == nil {
		return m.groupHistogram(ctx, node, request)
	}
	values, err := m.plotted(ctx, node, request.Region)
	if err != nil {
		return api.FineHistogram{}, err
	}
	var found api.FineHistogram
	err = m.reading(ctx, node, "Histogram", histogramPasses*values.Region.Count(), func(ctx context.Context, read tensor.Tensor) error {
		found, err = m.histogram(ctx, analysis.Values{Tensor: read, Region: values.Region}, request)
		return err
	})
	return found, err
}

func (m *Model) histogram(ctx context.Context, values analysis.Values, request api.HistogramRequest) (api.FineHistogram, error) {
	survey, err := m.surveyOf(ctx, values, request.Magnitudes)
	if err != nil {
		return api.FineHistogram{}, err
	}
	found := unbinned(&survey)
	if survey.Finite == 0 || (survey.Magnitudes && survey.Finite == survey.Zero) {
		return found, nil
	}
	low, high, err := histogramRange(&survey, request)
	if err != nil {
		return api.FineHistogram{}, err
	}
	most := usualBins
	if request.Bins > 0 {
		most = min(max(request.Bins, 2), mostPlotPoints)
	}
	bins, err := values.Bin(ctx, m.workspace.scheduler, &survey, low, high, most)
	if err != nil {
		return api.FineHistogram{}, err
	}
	found.Edges, found.Counts, found.Below, found.Above = bins.Edges, bins.Counts, bins.Below, bins.Above
	found.Heights, found.Gaussian = survey.Heights(bins)
	return found, nil
}

func unbinned(survey *analysis.Survey) api.FineHistogram {
	found := api.FineHistogram{
		Magnitudes: survey.Magnitudes,
		Edges:      []float64{}, Counts: []int64{}, Heights: []float64{}, Gaussian: []float64{},
		Finite: survey.Finite, Zero: survey.Zero, NonFinite: survey.NonFinite,
		Min: survey.Min, Max: survey.Max, Mean: survey.Mean, Deviation: survey.Deviation,
		Quantiles: make([]api.Quantile, len(survey.Quantiles)),
	}
	for i, value := range survey.Quantiles {
		share := analysis.QuantileShares[i]
		found.Quantiles[i] = api.Quantile{Share: share, Label: fmt.Sprintf("p%.4g", 100*share), Value: value}
		if share == 0.5 {
			found.Quantiles[i].Label = "median"
		}
	}
	return found
}

func histogramRange(survey *analysis.Survey, request api.HistogramRequest) (low, high float64, err error) {
	low, high = request.Low, request.High
	switch {
	case !(low < high) && request.Whole:
		low, high = survey.Min, survey.Max
	case !(low < high):
		low, high = survey.Bulk()
	case math.IsInf(low, 0) || math.IsInf(high, 0):
		err = fault.New("", "the range has no end").WithCure("give two finite numbers")
	case survey.Magnitudes && low <= 0:
		err = fault.New("", "a logarithmic axis cannot reach %g", low).WithCure("begin the range above zero")
	}
	return low, high, err
}

// CountBetween counts the values of a tensor, a region or a group that a brush lights.
func (m *Model) CountBetween(ctx context.Context, node *model.Node, request api.CountRequest) (int64, error) {
	if node.Values == nil {
		return m.countInGroup(ctx, node, request)
	}
	values, err := m.plotted(ctx, node, request.Region)
	if err != nil {
		return 0, err
	}
	return values.CountBetween(ctx, m.workspace.scheduler, request.Low, request.High, request.Magnitudes)
}

// Signal returns values in their order, decimated by min and max. The request is cut to what there is.
func (m *Model) Signal(ctx context.Context, node *model.Node, request api.SignalRequest) (api.Signal, error) {
	values, err := m.plotted(ctx, node, request.Region)
	if err != nil {
		return api.Signal{}, err
	}
	length := values.Region.Count()
	start := min(max(request.Start, 0), length)
	end := start + min(max(request.Count, 0), length-start)
	step := max(1, tensor.CeilDiv(end-start, min(max(request.Buckets, 1), mostPlotPoints)))
	// Buckets keep their bounds while the view pans, so that the picture does not shimmer.
	start, end = start/step*step, min(tensor.CeilDiv(end, step)*step, length)
	buckets, err := values.Decimate(ctx, m.workspace.scheduler, start, end-start, step)
	if err != nil {
		return api.Signal{}, err
	}
	signal := api.Signal{Start: start, Step: step, Buckets: make([]api.SignalBucket, len(buckets))}
	for i, bucket := range buckets {
		signal.Buckets[i] = api.SignalBucket(bucket)
	}
	return signal, nil
}
