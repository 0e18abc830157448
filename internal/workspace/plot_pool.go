package workspace

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/analysis"
	"tensormorph/internal/api"
	"tensormorph/internal/lazy"
	"tensormorph/internal/model"
	"tensormorph/internal/progress"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tql"
)

// This file counts the values of a layer, a module or a model together.

// mostPooledUnasked is as many values as take a few seconds to count.
const mostPooledUnasked = 1 << 28

// pool is the tensors of a group that have values.
type pool struct {
	members []*model.Node
	values  tensor.Tensor
	account api.Pool
}

// poolOf takes the tensors that the group's figures cover, as far as the filter holds them.
func (m *Model) poolOf(ctx context.Context, group *model.Node, filterText string) (*pool, error) {
	filter, err := m.Filter(ctx, filterText)
	if err != nil {
		return nil, err
	}
	nodes := filter.narrow(m.Graph.TensorsUnder(group))
	hasWeights := slices.ContainsFunc(nodes, (*model.Node).IsWeight)
	var p pool
	var tensors []tensor.Tensor
	var cost tql.Cost
	for _, node := range nodes {
		switch {
		case hasWeights && !node.IsWeight():
		case tensor.WhyUnreadable(node.Tensor) != nil:
			p.account.Unreadable++
		default:
			p.members, tensors = append(p.members, node), append(tensors, node.Tensor)
			cost.Work += float64(lazy.Work(node.Tensor)) + tensor.PendingWork(node.Tensor)
		}
	}
	p.values, p.account.Tensors = lazy.Pool(tensors), len(tensors)
	switch count := p.values.Shape().Count(); {
	case cost.ComputesMuch():
		p.account.Cost = cost.InFull()
	case count > mostPooledUnasked:
		p.account.Cost = "a few reads of " + humanize.IBytes(uint64(p.values.Cost().Bytes))
	}
	return &p, nil
}

// readingPool runs work that reads a pool about so many times, as a job that can be cancelled.
func (m *Model) readingPool(
	ctx context.Context, group *model.Node, p *pool, passes int64, work func(context.Context, analysis.Values) error,
) error {
	if err := m.allReady(ctx, p.members); err != nil {
		return err
	}
	ctx, end := m.analysing(ctx, group)
	defer end()
	count := p.values.Shape().Count()
	return m.workspace.analyses.Job(ctx, "Histogram", passes*count, func(ctx context.Context, task *progress.Task) error {
		return work(ctx, analysis.Values{Tensor: reportedTensor{p.values, task}, Region: tensor.Run(0, count)})
	})
}

// groupHistogram has no bins while a cost waits for the user's consent.
func (m *Model) groupHistogram(ctx context.Context, group *model.Node, request api.HistogramRequest) (api.FineHistogram, error) {
	p, err := m.poolOf(ctx, group, request.Filter)
	if err != nil {
		return api.FineHistogram{}, err
	}
	if request.Confirmed {
		p.account.Cost = ""
	}
	found := unbinned(&analysis.Survey{Magnitudes: request.Magnitudes})
	if p.account.Cost == "" && len(p.members) > 0 {
		err = m.readingPool(ctx, group, p, histogramPasses, func(ctx context.Context, values analysis.Values) (err error) {
			found, err = m.histogram(ctx, values, request)
			return err
		})
	}
	found.Pool = &p.account
	return found, err
}

func (m *Model) countInGroup(ctx context.Context, group *model.Node, request api.CountRequest) (count int64, err error) {
	p, err := m.poolOf(ctx, group, request.Filter)
	if err != nil || len(p.members) == 0 {
		return 0, err
	}
	err = m.readingPool(ctx, group, p, 1, func(ctx context.Context, values analysis.Values) (err error) {
		count, err = values.CountBetween(ctx, m.workspace.scheduler, request.Low, request.High, request.Magnitudes)
		return err
	})
	return count, err
}
