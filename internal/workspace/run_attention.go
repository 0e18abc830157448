package workspace

import (
	"context"
	"math"
	"slices"

	"tensormorph/internal/analysis/attention"
	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/index"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// matrixKey names one matrix of a tensor, which lies over so many keys.
type matrixKey struct {
	values       tensor.Identity
	matrix, keys int64
}

// attentionMemos keep what many pictures of the same heads share.
type attentionMemos struct {
	hidden *schedule.Memo[matrixKey, *attention.Hidden]
	focus  *schedule.Memo[matrixKey, attention.Focus]
}

func newAttentionMemos(s *schedule.Scheduler) attentionMemos {
	const name, focusBytes = "Attention", 256
	return attentionMemos{
		hidden: schedule.NewMemo[matrixKey](s, name, (*attention.Hidden).Bytes),
		focus:  schedule.NewMemo[matrixKey](s, name, func(attention.Focus) int64 { return focusBytes }),
	}
}

func (m *Model) isAttention(node *model.Node) bool {
	return m.isOwnCapture(node) && tmrun.Kind(node.Capture.Kind) == tmrun.Probs && len(node.Tensor.Shape()) == attention.Rank
}

// attentionOf is nil for anything but a run's probabilities.
func (m *Model) attentionOf(node *model.Node) *api.Attention {
	if !m.isAttention(node) {
		return nil
	}
	return &api.Attention{HasMask: m.maskOf(node) != nil, Crosses: isCrossAttention(node)}
}

// maskOf is the mask that was captured with probabilities, if it has values and fits them.
func (m *Model) maskOf(node *model.Node) tensor.Tensor {
	if !m.isAttention(node) {
		return nil
	}
	probs := m.Run().CaptureOf(node)
	place := slices.IndexFunc(node.Parent.Children, func(sibling *model.Node) bool {
		mask := m.Run().CaptureOf(sibling)
		return mask != nil && mask.Kind == tmrun.Mask && mask.Module == probs.Module && mask.Call == probs.Call &&
			mask.Part == probs.Part && attention.Broadcasts(mask.Shape, probs.Shape) &&
			tensor.WhyUnreadable(sibling.Tensor) == nil
	})
	if place < 0 {
		return nil
	}
	return node.Parent.Children[place].Tensor
}

// countMasked counts the masked cells in each block of lattices over a node's layout. It is nil without a mask.
func (m *Model) countMasked(ctx context.Context, node *model.Node, lattices ...index.Lattice) ([]int64, error) {
	mask := m.maskOf(node)
	if mask == nil {
		return nil, nil
	}
	var counts []int64
	for _, lattice := range lattices {
		matrices, within := lattice[0], make([]int64, lattice.Count())
		for k := range matrices.Length {
			number := attention.MatrixOfMask(mask.Shape(), node.Tensor.Shape(), matrices.Start+k)
			key := matrixKey{mask.Identity(), number, node.Layout.Cols}
			hidden, err := m.workspace.attention.hidden.Do(ctx, key, func(ctx context.Context) (*attention.Hidden, error) {
				return attention.ReadHidden(ctx, m.workspace.scheduler, mask, key.matrix, key.keys)
			})
			if err != nil {
				return nil, err
			}
			hidden.Count(lattice[1], lattice[2], within[k/matrices.Step*lattice[1:].Count():])
		}
		counts = append(counts, within...)
	}
	return counts, nil
}

// latticeOver cuts cells of one matrix into blocks. They must begin on the edges of blocks.
func latticeOver(matrix int64, cells tensor.Box, zoom index.Zoom) index.Lattice {
	return index.Lattice{
		{Start: matrix, Length: 1, Step: 1},
		{Start: cells.Row, Length: cells.Rows, Step: 1 << zoom.RowLevel},
		{Start: cells.Col, Length: cells.Cols, Step: 1 << zoom.ColLevel},
	}
}

func (m *Model) isMasked(ctx context.Context, node *model.Node, cell api.Cell) (bool, error) {
	one := tensor.Box{Row: cell.Row, Col: cell.Col, Rows: 1, Cols: 1}
	counts, err := m.countMasked(schedule.WithPriority(ctx, schedule.Cursor), node, latticeOver(cell.Matrix, one, index.Zoom{}))
	return slices.Contains(counts, 1), err
}

// Heads says what each head attends to, in one sequence of the batch.
func (m *Model) Heads(ctx context.Context, node *model.Node, sequence int64) ([]api.HeadFocus, error) {
	if !m.isAttention(node) {
		return nil, fault.New(node.Path, "it holds no attention probabilities").WithCure("select the probs of a run")
	}
	if err := requireValues(node); err != nil {
		return nil, err
	}
	shape := node.Tensor.Shape()
	if sequence < 0 || sequence >= shape[attention.BatchAxis] {
		return nil, outside(node)
	}
	ctx = schedule.WithPriority(ctx, schedule.Analysis)
	tokens := m.sequenceUnder(node, sequence)
	heads := make([]api.HeadFocus, shape[attention.HeadAxis])
	for head := range heads {
		key := matrixKey{node.Tensor.Identity(), sequence*int64(len(heads)) + int64(head), node.Layout.Cols}
		focus, err := m.workspace.attention.focus.Do(ctx, key, func(ctx context.Context) (attention.Focus, error) {
			return attention.FocusOf(ctx, m.workspace.scheduler, node.Tensor, key.matrix, tokens)
		})
		if err != nil {
			return nil, err
		}
		heads[head] = api.HeadFocus{
			Entropy: unlessNaN(focus.Entropy), First: unlessNaN(focus.OnFirst), Previous: unlessNaN(focus.OnPrevious),
		}
	}
	return heads, nil
}

// sequenceUnder places the queries and the keys. Without tokens, the queries are taken to be the last of the keys.
func (m *Model) sequenceUnder(node *model.Node, sequence int64) attention.Sequence {
	queries, hasQueries := m.tokensAlong(node, attention.QueryAxis, sequence)
	keys, hasKeys := m.tokensAlong(node, attention.KeyAxis, sequence)
	if !hasQueries {
		return attention.Sequence{FirstQuery: node.Layout.Cols - node.Layout.Rows, Crosses: isCrossAttention(node)}
	}
	return attention.Sequence{FirstQuery: queries.first, FirstKey: keys.first, Padding: queries.padding, Crosses: !hasKeys}
}

func unlessNaN(value float64) *float64 {
	if math.IsNaN(value) {
		return nil
	}
	return &value
}
