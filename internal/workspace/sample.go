package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/analysis"
	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tql"
)

// sampled is some rows of a tensor, with its figures as far as they tell.
type sampled struct {
	analysis.Sample
	values  tensor.Tensor
	subject *metric.Subject
}

// Sample takes a tensor's figures from rows spread over it, and downloads at most api.SampleBytes. They are marked as
// partial, and the index never sees them.
func (m *Model) Sample(ctx context.Context, node *model.Node) (api.Excerpt, error) {
	taken, err := m.takeSample(ctx, node)
	if err != nil {
		return api.Excerpt{}, err
	}
	excerpt, err := m.excerptOf(ctx, taken.values, taken.subject)
	word, part, all := "values", excerpt.Values, node.Tensor.Shape().Count()
	if taken.Width == node.Layout.Cols {
		word, part, all = "rows", taken.Rows(), all/taken.Width
	}
	excerpt.Name = fmt.Sprintf("%s of %s %s", humanize.Comma(part), humanize.Comma(all), word)
	markEstimates(excerpt.Figures, taken.subject)
	return excerpt, err
}

// markEstimates rewords the figures that are taken of only some of the subject's values.
func markEstimates(figures []api.Figure, subject *metric.Subject) {
	for i, figure := range figures {
		if declared, found := metric.Find(figure.ID); found && declared.IsPartial(subject) {
			figures[i].Text = TensorFigure(declared, subject).Text(declared.Unit)
		}
	}
}

// TensorFigure is a figure of one tensor. That of a sample is an estimate, unless it is a bound.
func TensorFigure(declared metric.Metric, subject *metric.Subject) metric.Value {
	value := declared.Of(subject)
	if declared.IsPartial(subject) && value.Defined && value.Bound == "" {
		value.Bound = metric.About
	}
	return value
}

func (m *Model) isWorthSampling(node *model.Node) bool {
	return tensor.WhyUnreadable(node.Tensor) == nil && node.Tensor.Cost().Remote > api.SampleBytes &&
		m.recall(node) == nil && tensor.PendingWork(node.Tensor) == 0
}

// SampledStatsCost is the most that SampledStats downloads.
func (m *Model) SampledStatsCost(nodes []*model.Node) (cost tql.Cost) {
	for _, node := range m.Unindexed(nodes) {
		if m.isWorthSampling(node) {
			cost.Download += api.SampleBytes
		} else {
			cost.Download += node.Tensor.Cost().Remote
		}
	}
	return cost
}

// SampledStats takes a sample of each large remote tensor, and indexes the others.
func (m *Model) SampledStats(ctx context.Context, nodes []*model.Node, order Order) (Stats, error) {
	nodes = slices.Clone(nodes)
	if err := m.IndexAndPlug(ctx, slices.DeleteFunc(slices.Clone(nodes), m.isWorthSampling)); err != nil {
		return Stats{}, err
	}
	if err := m.Sort(nodes, order); err != nil {
		return Stats{}, err
	}
	report := m.Stats(nodes)
	for i, node := range nodes {
		report.Tensors[i].Sampled = true
		if m.isWorthSampling(node) {
			taken, err := m.takeSample(ctx, node)
			if err != nil {
				return Stats{}, err
			}
			report.Tensors[i].Subject = taken.subject
		}
	}
	// Sort knows only the index, which never sees a sample.
	if declared, found := m.workspace.Metrics().Find(order.By); found {
		slices.SortStableFunc(report.Tensors, func(a, b TensorStats) int {
			return order.compare(declared.Of(a.Subject), declared.Of(b.Subject))
		})
	}
	return report, nil
}

// compare puts what is undefined last, whichever the direction.
func (o Order) compare(a, b metric.Value) int {
	switch {
	case a.Defined && !b.Defined:
		return -1
	case b.Defined && !a.Defined:
		return 1
	case o.Descending:
		return cmp.Compare(b.Number, a.Number)
	}
	return cmp.Compare(a.Number, b.Number)
}

func (m *Model) takeSample(ctx context.Context, node *model.Node) (taken sampled, err error) {
	if err := checkSampling(node); err != nil {
		return taken, err
	}
	if tensor.PendingWork(node.Tensor) > 0 {
		if isRemote(node) {
			return taken, fault.New(node.Path, "each of its values depends on all its inputs' values, so a sample would cost as much as the whole").
				WithCure("fetch the tensor")
		}
		if err := m.ready(ctx, node); err != nil {
			return taken, err
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(m.lifetime, cancel)()
	scheduler := m.workspace.scheduler
	taken.Sample, err = m.planSample(ctx, node)
	if errors.Is(err, analysis.ErrScattered) {
		err = fault.New(node.Path, "its rows are not stored one after another, so a sample would cost as much as the whole").
			WithCure("fetch the tensor")
	}
	if err != nil {
		return taken, err
	}
	if taken.values, err = taken.Take(ctx, scheduler, node.Tensor); err != nil {
		return taken, err
	}
	taken.subject = m.Subject(node)
	taken.subject.Partial = taken.values.Shape().Count() < node.Tensor.Shape().Count()
	taken.subject.IsMatrix = taken.subject.IsMatrix && taken.Width == node.Layout.Cols
	if rows, isView := taken.values.(*tensor.View); isView {
		err = m.measureSample(ctx, node, rows, taken.subject)
	}
	return taken, cmp.Or(err, m.measure(ctx, taken.values, taken.subject))
}

func checkSampling(node *model.Node) error {
	if err := requireValues(node); err != nil && !errors.Is(err, ErrRemote) {
		return err
	}
	if strings.HasPrefix(node.Address, tql.ReferencePrefix) {
		return fault.New(node.Path, "an expression is not sampled").WithCure("fetch the tensors that it is made of")
	}
	if slices.Contains(node.Tensor.Shape(), 0) {
		return fault.New(node.Path, "it has no values to sample").WithCure("select another tensor")
	}
	return tensor.WhyUnreadable(node.Tensor)
}
