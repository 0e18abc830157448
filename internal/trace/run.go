package trace

import (
	"context"

	"tensormorph/internal/adapter"
	"tensormorph/internal/format"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// Trace is a run with all its steps, and perhaps the weights that it ran.
type Trace struct {
	*Placer
	Probe RuntimeProbe
	// Weights lie under every step, unless they are nil.
	Weights *model.Inventory
}

// New returns the trace of a probe, without weights.
func New(probe RuntimeProbe, adapters ...adapter.ModelAdapter) *Trace {
	return &Trace{Placer: NewPlacer(probe.Head(), adapters...), Probe: probe}
}

// Run is a trace at one step.
type Run struct {
	*Trace
	Step  *tmrun.Recorded
	Graph *model.Graph

	inOrder []*model.Node
}

// At reads a step, and builds its graph under a label.
func (t *Trace) At(ctx context.Context, number int64, label string) (*Run, error) {
	step, err := t.Probe.Step(ctx, number)
	if err != nil {
		return nil, err
	}
	return t.Of(step, label), nil
}

// Of builds the graph of a step that has been read.
func (t *Trace) Of(step *tmrun.Recorded, label string) *Run {
	pass := adapter.Pass{Captures: make([]adapter.Captured, len(step.Captures))}
	if step.Tokens != nil && len(step.Tokens.IDs) > 0 {
		pass.Tokens = tensor.Shape{int64(len(step.Tokens.IDs)), int64(len(step.Tokens.IDs[0]))}
	}
	for i := range step.Captures {
		c := &step.Captures[i]
		pass.Captures[i] = adapter.Captured{Capture: t.describe(c, step.Number, i), Tensor: TensorOf(step, c)}
	}
	r := &Run{Trace: t, Step: step, Graph: t.outline.Build(label, t.Weights, pass), inOrder: make([]*model.Node, len(step.Captures))}
	for _, node := range r.Graph.Tensors() {
		if node.Capture != nil {
			r.inOrder[node.Capture.Order] = node
		}
	}
	r.countSharedBytesOnce()
	return r
}

// countSharedBytesOnce is for a module's output and the next one's input, which the file holds once.
func (r *Run) countSharedBytesOnce() {
	first := map[int64]*model.Node{}
	for i, node := range r.inOrder {
		offset := max(r.Step.Captures[i].Values, r.Step.Captures[i].Tiles)
		if first[offset] == nil || offset == 0 {
			first[offset] = node
			continue
		}
		for above := node.Parent; above != nil; above = above.Parent {
			above.Bytes -= node.Bytes
		}
		node.Bytes, node.Notes = 0, []format.Note{{Label: "Same tensor as", Text: first[offset].Name}}
	}
}

// InOrder has a node for each of the step's captures, in the order that they were made. The caller must not change it.
func (r *Run) InOrder() []*model.Node { return r.inOrder }

// CaptureOf is the record of a node of this run's graph, or of the whole that it is a part of. It is nil for any other.
func (r *Run) CaptureOf(node *model.Node) *tmrun.Capture {
	if node.Values == nil || node.Capture == nil || node.Capture.Order >= len(r.inOrder) {
		return nil
	}
	return &r.Step.Captures[node.Capture.Order]
}
