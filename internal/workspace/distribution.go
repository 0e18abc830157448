package workspace

import (
	"context"
	"fmt"

	"tensormorph/internal/analysis"
	"tensormorph/internal/api"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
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
	found, err := w.distributions.Do(ctx, node.Tensor.Identity(), func(ctx context.Context) (found *analysis.Distribution, err error) {
		err = m.reading(ctx, node, "Distribution", node.Tensor.Shape().Count(), func(ctx context.Context, values tensor.Tensor) error {
			found, err = analysis.Distribute(ctx, w.scheduler, values, &profile.Summary)
			return err
		})
		return found, err
	})
	if err != nil {
		return api.Distribution{}, err
	}
	return api.Distribution{
		Core:             histogramOf(found.Core),
		Full:             histogramOf(found.Full),
		Constant:         found.Constant && m.hiddenSpread(node) == "",
		Outliers:         found.Outliers,
		OutlierThreshold: found.OutlierThreshold,
	}, nil
}

func histogramOf(histogram analysis.Histogram) api.Histogram {
	histogram.Counts = append([]int64{}, histogram.Counts...)
	return api.Histogram(histogram)
}

// hiddenSpread describes indexed 64-bit integers that differ, but are all the same float64. It is empty for any others.
func (m *Model) hiddenSpread(node *model.Node) string {
	least, _ := metric.Find("min")
	greatest, _ := metric.Find("max")
	subject := m.Subject(node)
	low, high := least.Of(subject), greatest.Of(subject)
	if low.Integer == nil || high.Integer == nil || low.Number != high.Number || low.Integer.Cmp(high.Integer) == 0 {
		return ""
	}
	return fmt.Sprintf("The tensor's values lie from %s to %s, too close for a picture to tell apart.",
		low.Text(least.Unit), high.Text(greatest.Unit))
}
