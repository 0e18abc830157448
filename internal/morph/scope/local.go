package scope

import (
	"cmp"
	"context"
	"sync"

	"tensormorph/internal/analysis"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/progress"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tql"
)

// localValues brings a query what it needs of the values that are on this machine.
type localValues struct {
	env      *analysis.Env
	profiles sync.Map // *stats.Profile by *model.Node
}

func (l *localValues) reader() *tql.Reader {
	return &tql.Reader{
		Allow: func(tql.Cost) error { return nil }, Index: l.index, Fetch: l.prepare,
		Searcher: analysis.Searcher{Index: l.env.Index, Scheduler: l.env.Scheduler},
	}
}

func (l *localValues) profile(node *model.Node) *stats.Profile {
	if known, found := l.profiles.Load(node); found {
		return known.(*stats.Profile)
	}
	profile, found := l.env.Index.Lookup(node.Tensor, node.Layout)
	if !found {
		return nil
	}
	l.profiles.Store(node, &profile)
	return &profile
}

func (l *localValues) index(ctx context.Context, nodes []*model.Node) error {
	var lacking []*model.Node
	var total int64
	for _, node := range nodes {
		if l.profile(node) == nil {
			lacking, total = append(lacking, node), total+node.Tensor.Shape().Count()
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	if err := l.prepare(ctx, lacking); err != nil {
		return err
	}
	return l.env.Job(ctx, "Figures for a scope", total, func(ctx context.Context, task *progress.Task) error {
		return schedule.ForEach(ctx, l.env.Scheduler.Workers(), len(lacking), func(ctx context.Context, i int) error {
			node := lacking[i]
			profile, err := l.env.Index.Build(ctx, node.Tensor, node.Layout, nil)
			if err == nil {
				l.profiles.Store(node, &profile)
				task.Add(node.Tensor.Shape().Count())
			}
			return err
		})
	})
}

func (l *localValues) prepare(ctx context.Context, nodes []*model.Node) error {
	for _, node := range nodes {
		if node.Tensor.Cost().Remote > 0 {
			return fault.New(cmp.Or(node.Name, node.Path), "the scope depends on these values, which have not been downloaded").
				WithCure("download the inputs with `tmorph index MODEL`, or choose by names, shapes and layers")
		}
	}
	for _, node := range nodes {
		if err := tensor.Prepare(ctx, node.Tensor); err != nil {
			return err
		}
	}
	return nil
}
