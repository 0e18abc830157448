package workspace

import (
	"context"

	"tensormorph/internal/compare"
	"tensormorph/internal/compare/quantloss"
	"tensormorph/internal/model"
	"tensormorph/internal/report"
	"tensormorph/internal/tql"
)

// countHidden finds the NaN and Inf that a gate must know of, and that the sums of a pair do not tell.
func (d *differ) countHidden(ctx context.Context, diff *report.Diff, allow func(tql.Cost) error) (err error) {
	for i, node := range d.nodes {
		sums, reported := d.sumsOf(node), &diff.Tensors[i]
		if sums == nil {
			continue
		}
		if sums.NonFinite > sums.NewNonFinite {
			if reported.Displaced, err = d.countDisplaced(ctx, node, allow); err != nil {
				return err
			}
		}
		if loss := d.known.lossOf(node); d.Tolerance.GroupRelF != nil && loss != nil && loss.Groups > 0 {
			if reported.Excess, err = d.findExcess(ctx, node, allow); err != nil {
				return err
			}
		}
		if match := d.pair.MatchOf(node); match.SharesRows() && match.B[0].Tensor.Shape().Count() > sums.Count() {
			if reported.NonFiniteInNewRows, err = d.countInNewRows(ctx, node, allow); err != nil {
				return err
			}
		}
	}
	return nil
}

// findExcess finds the groups of a quantised tensor that are beyond the tolerance, which its own relf would drown.
func (d *differ) findExcess(ctx context.Context, node *model.Node, allow func(tql.Cost) error) (*report.Excess, error) {
	limit, nodes := *d.Tolerance.GroupRelF, []*model.Node{node}
	if d.known.lossOf(node).WorstGroup <= limit {
		return &report.Excess{}, nil
	}
	if err := allow(tql.Cost{Download: RemoteBytes(nodes)}); err != nil {
		return nil, err
	}
	if err := d.bring(ctx, nodes); err != nil {
		return nil, err
	}
	weights, _ := d.quantisedWeights(node)
	excess, err := quantloss.Beyond(ctx, d.workspace.analyses, weights, limit)
	worst := excess.Worst
	return &report.Excess{Groups: excess.Groups, RelF: worst.RelF, Weights: worst.Box.Count(), At: startOfGroup(node, worst)}, err
}

// countDisplaced tells a NaN or Inf that both sides have, as a mask may, from one that B has replaced.
func (d *differ) countDisplaced(ctx context.Context, node *model.Node, allow func(tql.Cost) error) (int64, error) {
	nodes := []*model.Node{node}
	if err := allow(tql.Cost{Download: RemoteBytes(nodes)}); err != nil {
		return 0, err
	}
	if err := d.bring(ctx, nodes); err != nil {
		return 0, err
	}
	operands, _ := d.pair.OperandsOf(node)
	return compare.CountDisplaced(ctx, d.workspace.analyses.Scheduler, operands)
}

// countInNewRows looks at the rows that B has added to a vocabulary, which have no counterpart to be measured against.
func (d *differ) countInNewRows(ctx context.Context, node *model.Node, allow func(tql.Cost) error) (int64, error) {
	inAll, err := d.pair.b.countNonFinite(ctx, d.pair.MatchOf(node).B[0], allow)
	if err != nil || inAll == 0 {
		return 0, err
	}
	inShared, err := d.countNonFinite(ctx, compare.PlaneOf(node, compare.PlaneB), allow)
	return inAll - inShared, err
}

func (m *Model) countNonFinite(ctx context.Context, node *model.Node, allow func(tql.Cost) error) (int64, error) {
	nodes := []*model.Node{node}
	if err := allow(tql.Cost{Download: RemoteBytes(m.Unindexed(nodes))}); err != nil {
		return 0, err
	}
	if err := m.Index(ctx, nodes); err != nil {
		return 0, err
	}
	return m.nonFiniteAmong(nodes), nil
}
