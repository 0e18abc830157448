package workspace

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"

	"tensormorph/internal/analysis"
	"tensormorph/internal/api"
	"tensormorph/internal/lazy"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tql"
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

// bring downloads the nodes' values, whose cost the user has seen, and makes them ready.
func (m *Model) bring(ctx context.Context, nodes []*model.Node) error {
	if err := m.download(ctx, nodes); err != nil {
		return err
	}
	for _, node := range nodes {
		if err := m.refetching(ctx, node, func() error { return m.ready(ctx, node) }); err != nil {
			return err
		}
	}
	return nil
}

func (m *Model) allReady(ctx context.Context, nodes []*model.Node) error {
	for _, node := range nodes {
		if err := m.ready(ctx, node); err != nil {
			return err
		}
	}
	return nil
}

// Prepare runs what a node's Detail says is pending.
func (m *Model) Prepare(ctx context.Context, node *model.Node) error {
	if err := m.ready(ctx, node); err != nil || !m.awaitsLongReading(node) {
		return err
	}
	_, err := m.profile(ctx, node, nil)
	return err
}

// costOfReading is what stands between the nodes and one pass over their values.
func costOfReading(nodes ...*model.Node) tql.Cost {
	cost := tql.Cost{Download: RemoteBytes(nodes)}
	for _, node := range nodes {
		cost.Work += tensor.PendingWork(node.Tensor) + float64(lazy.Work(node.Tensor))
	}
	return cost
}

// costOfPreparing is what Prepare has yet to do.
func (m *Model) costOfPreparing(node *model.Node) tql.Cost {
	if m.awaitsLongReading(node) {
		return tql.Cost{Work: costOfReading(node).Work}
	}
	return tql.Cost{Work: tensor.PendingWork(node.Tensor)}
}

// pendingPasses is nil for a node that can be shown as it is.
func (m *Model) pendingPasses(node *model.Node) *api.Pending {
	if cost := m.costOfPreparing(node); cost.Work > 0 {
		return pendingOf(cost)
	}
	return nil
}

func pendingOf(cost tql.Cost) *api.Pending {
	return &api.Pending{Cost: cost.InFull(), Costly: cost.String() != ""}
}

// pendingFrom turns a cost that has yet to be confirmed into an answer. Any other error stays one.
func pendingFrom(err error) (*api.Pending, error) {
	if unconfirmed, is := errors.AsType[unconfirmedError](err); is {
		return pendingOf(unconfirmed.cost), nil
	}
	return nil, err
}

// encodeFloats writes little-endian float32 in base64.
func encodeFloats[T tensor.Float](values []T) string {
	data := make([]byte, 0, 4*len(values))
	for _, value := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(value)))
	}
	return base64.StdEncoding.EncodeToString(data)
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
