package workspace

import (
	"context"

	"tensormorph/internal/analysis"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// ready stands before every read of a node's values: they must be on this machine, and the passes that they follow
// from, such as a factorisation, must have run. It must not be called inside a scheduler's step.
func (m *Model) ready(ctx context.Context, node *model.Node) error {
	if err := requireValues(node); err != nil || len(tensor.PassesOf(node.Tensor)) == 0 {
		return err
	}
	ctx, end := m.analysing(ctx, node)
	defer end()
	return tensor.Prepare(ctx, node.Tensor)
}

// analysing is the context of explicit analysis of a node. It ends when the model is closed, at the latest.
func (m *Model) analysing(ctx context.Context, node *model.Node) (_ context.Context, end func()) {
	subject := node.Path
	if node == m.Graph.Root {
		subject = m.Label
	}
	ctx, cancel := context.WithCancel(analysis.WithSubject(schedule.WithPriority(ctx, schedule.Analysis), subject))
	forget := context.AfterFunc(m.lifetime, cancel)
	return ctx, func() {
		forget()
		cancel()
	}
}

// CancelJob stops the job with the id that Status gave it, if it is still running.
func (w *Workspace) CancelJob(id int) { w.board.Cancel(id) }
