package workspace

import (
	"context"

	"tensormorph/internal/api"
	"tensormorph/internal/compare"
	"tensormorph/internal/compare/quantloss"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// mostNeighbours keeps a layer of hundreds of experts from being searched whole.
const mostNeighbours = 64

// channelScales is those of one side of a matrix.
type channelScales struct {
	side     string
	ofInputs bool
	scales   []float32
}

func (m *Model) channelScalesOf(ctx context.Context, node *model.Node, matrix int64) (found []channelScales, err error) {
	if !isRemote(node) {
		if err := m.ready(ctx, node); err != nil {
			return nil, err
		}
	}
	weights, _ := m.quantisedWeights(node)
	all, err := quantloss.ScalesOf(ctx, m.workspace.analyses, weights)
	if err != nil || matrix < 0 || matrix >= int64(len(all)) {
		return nil, err
	}
	if scales := all[matrix].Columns; scales != nil {
		found = append(found, channelScales{side: "columns", ofInputs: !node.StoredInOut(), scales: scales})
	}
	if scales := all[matrix].Rows; scales != nil {
		found = append(found, channelScales{side: "rows", ofInputs: node.StoredInOut(), scales: scales})
	}
	return found, nil
}

// compensating finds the tensors on this machine that make up for a matrix's scales: the gains or the outputs that
// feed its inputs, or the inputs that take its outputs.
func (m *Model) compensating(ctx context.Context, node *model.Node, own channelScales) ([]api.Neighbour, error) {
	weights, _ := m.quantisedWeights(node)
	found := []api.Neighbour{}
	for _, other := range m.nearby(node) {
		candidates, err := m.scalesOfNeighbour(ctx, other, len(own.scales), weights.InA)
		if err != nil {
			return nil, err
		}
		for _, candidate := range candidates {
			if candidate.ofInputs != own.ofInputs && quantloss.Cancel(own.scales, candidate.scales) {
				found = append(found, api.Neighbour{Path: other.Path, Address: other.Address})
			}
		}
	}
	return found, nil
}

// nearby lists the other comparable, local tensors of a node's layer, or of as much of it as is not too large.
func (m *Model) nearby(node *model.Node) (found []*model.Node) {
	whole := node.StoredTensor()
	around := whole
	for around.Kind != model.KindLayer && around.Parent != nil && around.Parent.Tensors <= mostNeighbours {
		around = around.Parent
	}
	for _, other := range around.ValuesUnder() {
		if other != whole && m.isComparable(other) && !isRemote(other) {
			found = append(found, other)
		}
	}
	return found
}

// scalesOfNeighbour has none unless they could be as many as length. inA says which side is the quantised model.
func (m *Model) scalesOfNeighbour(ctx context.Context, node *model.Node, length int, inA bool) ([]channelScales, error) {
	layout := node.Layout
	switch {
	case layout.Matrices > 1 || layout.Rows != int64(length) && layout.Cols != int64(length):
		return nil, nil
	case len(node.Tensor.Shape()) == 1:
		ratios, err := m.ratiosOfGains(ctx, node, inA)
		return []channelScales{{scales: ratios}}, err
	case m.isQuantised(node):
		return m.channelScalesOf(ctx, node, 0)
	}
	return nil, nil
}

// ratiosOfGains is what each value of a vector was multiplied by on its way into the quantised model.
func (m *Model) ratiosOfGains(ctx context.Context, node *model.Node, inA bool) ([]float32, error) {
	if err := m.ready(ctx, node); err != nil {
		return nil, err
	}
	operands, _ := m.pair.OperandsOf(node)
	if inA {
		operands.A, operands.B = operands.B, operands.A
	}
	all := tensor.Run(0, node.Tensor.Shape().Count())
	before, after := make([]float32, all.Count()), make([]float32, all.Count())
	err := m.workspace.scheduler.Step(ctx, 2*4*all.Count(), func() error {
		if err := operands.A.Read32(ctx, all, before); err != nil {
			return err
		}
		return operands.B.Read32(ctx, all, after)
	})
	var offset float32
	if compare.PlaneOf(node, compare.PlaneA).GainFromOne {
		offset = 1
	}
	for i, gain := range before {
		after[i] = (after[i] + offset) / (gain + offset)
	}
	return after, err
}
