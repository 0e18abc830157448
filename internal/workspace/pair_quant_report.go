package workspace

import (
	"cmp"
	"context"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/compare/quantloss"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
)

const mostRankedLosses = 200

// QuantisationRequest narrows and orders a report of the quantisation error.
type QuantisationRequest struct {
	Filter *Filter
	// RankBy is the id of a figure. It is the error if it is empty.
	RankBy string
	// Matrix chooses the one of a stack whose channel scales are wanted.
	Matrix    int64
	Confirmed bool
}

// Quantisation measures the quantised weights at or under a node. A cost that is worth stating is answered, until it is
// confirmed.
func (m *Model) Quantisation(ctx context.Context, node *model.Node, request QuantisationRequest) (api.Quantisation, error) {
	report := api.Quantisation{
		Figures: []api.Figure{}, Types: []api.QuantisedType{}, Ranking: []api.QuantisedTensor{},
		Spread: []api.ErrorBin{}, Worst: []api.GroupError{}, Scales: []api.ChannelScales{},
	}
	order := Order{By: cmp.Or(request.RankBy, "quant.relf"), Descending: true}
	if err := cmp.Or(m.requirePair(), order.Check()); err != nil {
		return report, err
	}
	members := node.ValuesUnder()
	if node.Values == nil {
		members = request.Filter.narrow(members)
	}
	nodes := m.quantisedAmong(members)
	if cost := m.lossCost(nodes); needsConsent(cost, request.Confirmed) {
		report.Pending = pendingOf(cost)
		return report, nil
	}
	ctx, end := m.analysing(ctx, node)
	defer end()
	if err := m.MeasureQuantisation(ctx, nodes); err != nil {
		return report, err
	}
	m.summariseLosses(&report, members, nodes)
	if node.Values != nil && len(nodes) == 1 {
		return report, m.describeLoss(ctx, &report, node, request.Matrix)
	}
	return report, m.rankLosses(&report, nodes, order)
}

func (m *Model) summariseLosses(report *api.Quantisation, members, quantised []*model.Node) {
	for _, member := range members {
		if m.isComparable(member) && !m.isQuantised(member) {
			report.Kept++
		}
	}
	var total quantloss.Loss
	var inA int
	for _, node := range quantised {
		total.Merge(m.known.lossOf(node))
		if weights, _ := m.quantisedWeights(node); weights.InA {
			inA++
		}
	}
	switch inA {
	case 0:
		report.Side = "B"
	case len(quantised):
		report.Side = "A"
	}
	report.Tensors, report.Weights = len(quantised), total.Values
	report.Figures, report.Types = m.lossFigures(quantised...), m.QuantisationByType(quantised)
	for bin, groups := range total.Spread {
		if groups > 0 {
			report.Spread = append(report.Spread, api.ErrorBin{Low: quantloss.Edge(bin), High: quantloss.Edge(bin + 1), Groups: groups})
		}
	}
}

func (m *Model) lossFigures(nodes ...*model.Node) []api.Figure {
	var subject metric.Subject
	m.mergeLosses(&subject, nodes)
	return append([]api.Figure{}, figuresOf(&subject, metric.Index)...)
}

func (m *Model) quantisedType(node *model.Node) string {
	weights, _ := m.quantisedWeights(node)
	return string(weights.Quantised.DType())
}

// QuantisationByType sums up the measured ones among the nodes for each scheme, the one with most weights first.
func (m *Model) QuantisationByType(nodes []*model.Node) []api.QuantisedType {
	byType := map[string][]*model.Node{}
	for _, node := range m.quantisedAmong(nodes) {
		if m.known.lossOf(node) != nil {
			byType[m.quantisedType(node)] = append(byType[m.quantisedType(node)], node)
		}
	}
	types := []api.QuantisedType{}
	for name, members := range byType {
		one := api.QuantisedType{Type: name, Tensors: len(members), Figures: m.lossFigures(members...)}
		for _, member := range members {
			one.Weights += m.known.lossOf(member).Values
		}
		types = append(types, one)
	}
	slices.SortFunc(types, func(a, b api.QuantisedType) int {
		return cmp.Or(cmp.Compare(b.Weights, a.Weights), cmp.Compare(a.Type, b.Type))
	})
	return types
}

func (m *Model) rankLosses(report *api.Quantisation, nodes []*model.Node, order Order) error {
	if err := m.Sort(nodes, order); err != nil {
		return err
	}
	for _, node := range nodes[:min(len(nodes), mostRankedLosses)] {
		report.Ranking = append(report.Ranking, api.QuantisedTensor{
			Path: node.Path, Address: node.Address, Type: m.quantisedType(node), Figures: m.lossFigures(node),
		})
	}
	return nil
}

func (m *Model) describeLoss(ctx context.Context, report *api.Quantisation, node *model.Node, matrix int64) error {
	for _, group := range m.known.lossOf(node).Worst {
		box := group.Box
		report.Worst = append(report.Worst, api.GroupError{
			Region: api.Region{Matrix: group.Matrix, Row: box.Row, Col: box.Col, Rows: box.Rows, Cols: box.Cols}, RelF: group.RelF,
		})
	}
	found, err := m.channelScalesOf(ctx, node, matrix)
	if err != nil {
		return err
	}
	for _, one := range found {
		neighbours, err := m.compensating(ctx, node, one)
		if err != nil {
			return err
		}
		report.Scales = append(report.Scales, api.ChannelScales{Side: one.side, Scales: one.scales, Neighbours: neighbours})
	}
	return nil
}
