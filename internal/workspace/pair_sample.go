package workspace

import (
	"context"

	"tensormorph/internal/analysis"
	"tensormorph/internal/api"
	"tensormorph/internal/compare/measure"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// planSample shares the budget between the remote sides of a change or parents of a morph, and takes no more rows than
// any of them allows.
func (m *Model) planSample(ctx context.Context, node *model.Node) (plan analysis.Sample, err error) {
	sides := parentsOf(node.Tensor)
	if m.isComparable(node) {
		operands, _ := m.pair.OperandsOf(node)
		if sides = parentsOf(operands.A); !operands.AreSame() {
			sides = append(sides, parentsOf(operands.B)...)
		}
	}
	var remote int64
	for _, side := range sides {
		remote += min(side.Cost().Remote, 1)
	}
	budget := api.SampleBytes / max(remote, 1)
	for i, side := range sides {
		own, err := analysis.PlanSample(ctx, m.workspace.scheduler, analysis.Target{Tensor: side, Layout: node.Layout}, budget)
		if err != nil {
			return plan, err
		}
		if i == 0 || own.Rows()*own.Width < plan.Rows()*plan.Width {
			plan = own
		}
	}
	return plan, nil
}

// parentsOf lists the planes of a morph's tensor, which has no bytes of its own. Any other tensor stands for itself.
func parentsOf(t tensor.Tensor) (parents []tensor.Tensor) {
	planes := tensor.PlanesOf(t)
	if len(planes) == 0 || !planes[0].IsAspect {
		return []tensor.Tensor{t}
	}
	for _, plane := range planes {
		parents = append(parents, parentsOf(plane.Tensor)...)
	}
	return parents
}

// measureSample gives a subject the sums of the rows that were sampled of a change. They are not kept.
func (m *Model) measureSample(ctx context.Context, node *model.Node, taken *tensor.View, subject *metric.Subject) error {
	if !m.isComparable(node) || m.recallPair(node) != nil {
		return nil
	}
	operands, _ := m.pair.OperandsOf(node)
	sums, err := m.workspace.pairs.Once(ctx, measure.Operands{
		A: taken.Over(operands.A), B: taken.Over(operands.B), Layout: tensor.LayoutOf(taken.Shape()),
	})
	subject.Pair, subject.PairPartial = &sums, subject.Partial
	return err
}

// measureRegion gives a subject the sums of a rectangle of a change.
func (m *Model) measureRegion(ctx context.Context, node *model.Node, region api.Region, subject *metric.Subject) error {
	if !m.isComparable(node) {
		return nil
	}
	operands, _ := m.pair.OperandsOf(node)
	box := tensor.Box{Row: region.Row, Col: region.Col, Rows: region.Rows, Cols: region.Cols}
	sums, err := m.workspace.pairs.Box(ctx, operands, region.Matrix, box)
	subject.Pair, subject.IsChange = &sums, true
	return err
}
