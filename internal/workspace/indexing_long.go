package workspace

import (
	"context"

	"tensormorph/internal/lazy"
	"tensormorph/internal/model"
	"tensormorph/internal/progress"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// This file makes a job of each long pass over a computed tensor, so that it shows, can be cancelled, and gives way
// to what the user looks at meanwhile.

// longReading is about a second of multiply-adds.
const longReading = 10e9

func isLongToRead(node *model.Node) bool { return lazy.Work(node.Tensor) > longReading }

// awaitsLongReading reports whether a node's first picture or figure would start such a job.
func (m *Model) awaitsLongReading(node *model.Node) bool {
	return isLongToRead(node) && m.recall(node) == nil
}

// indexAsJob has one job for all who wait for the same node, so that cancelling it stops the work.
func (m *Model) indexAsJob(ctx context.Context, node *model.Node) (stats.Profile, error) {
	return m.memos.readings.Do(ctx, node, func(ctx context.Context) (profile stats.Profile, err error) {
		err = m.reading(ctx, node, "Values", node.Tensor.Shape().Count(), func(ctx context.Context, values tensor.Tensor) error {
			profile, err = m.workspace.index.Build(ctx, values, node.Layout, nil)
			return err
		})
		return profile, err
	})
}

// reading runs work that reads about count of a node's values, as a job if that takes long.
func (m *Model) reading(
	ctx context.Context, node *model.Node, label string, count int64, work func(context.Context, tensor.Tensor) error,
) error {
	share := float64(count) / float64(max(1, node.Tensor.Shape().Count()))
	if share*float64(lazy.Work(node.Tensor)) <= longReading {
		return work(ctx, node.Tensor)
	}
	ctx, end := m.analysing(ctx, node)
	defer end()
	return m.workspace.analyses.Job(ctx, label, count, func(ctx context.Context, task *progress.Task) error {
		return work(ctx, reportedTensor{node.Tensor, task})
	})
}

// reportedTensor adds the values that are read of it to a task.
type reportedTensor struct {
	tensor.Tensor
	task *progress.Task
}

func (r reportedTensor) Read32(ctx context.Context, region tensor.Region, dst []float32) error {
	defer r.task.Add(region.Count())
	return r.Tensor.Read32(ctx, region, dst)
}

func (r reportedTensor) Read64(ctx context.Context, region tensor.Region, dst []float64) error {
	defer r.task.Add(region.Count())
	return r.Tensor.Read64(ctx, region, dst)
}
