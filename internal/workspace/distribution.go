package workspace

import (
	"context"

	"tensormorph/internal/analysis"
	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
)

// Distribution counts a tensor's signed values.
func (m *Model) Distribution(ctx context.Context, node *model.Node) (api.Distribution, error) {
	if err := m.ready(ctx, node); err != nil {
		return api.Distribution{}, err
	}
	profile, err := m.profile(ctx, node, nil)
	if err != nil {
		return api.Distribution{}, err
	}
	w := m.workspace
	// The picture matters more than the histogram beside it.
	ctx = schedule.WithPriority(ctx, schedule.Prefetch)
	found, err := w.distributions.Do(ctx, node.Tensor.Identity(), func(ctx context.Context) (*analysis.Distribution, error) {
		return analysis.Distribute(ctx, w.scheduler, node.Tensor, &profile.Summary)
	})
	if err != nil {
		return api.Distribution{}, err
	}
	return api.Distribution{
		Core:             histogramOf(found.Core),
		Full:             histogramOf(found.Full),
		Constant:         found.Constant,
		Outliers:         found.Outliers,
		OutlierThreshold: found.OutlierThreshold,
	}, nil
}

func histogramOf(histogram analysis.Histogram) api.Histogram {
	histogram.Counts = append([]int64{}, histogram.Counts...)
	return api.Histogram(histogram)
}
