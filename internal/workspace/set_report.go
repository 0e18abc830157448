package workspace

import (
	"context"
	"slices"
	"strconv"

	"tensormorph/internal/api"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/nodeset"
)

const mostListedNodes = 100

// membersOf lists the stored tensors of a set, and its parts and planes of others.
func membersOf(set *nodeset.Set) []*model.Node {
	var members []*model.Node
	for _, node := range set.Outermost() {
		members = append(members, node.ValuesUnder()...)
	}
	return members
}

// SetSummary merges the figures of what is indexed of a set. It reads nothing.
func (m *Model) SetSummary(ctx context.Context, text string) (api.SetSummary, error) {
	set, err := m.set(ctx, text)
	if err != nil {
		return api.SetSummary{}, err
	}
	nodes, members := set.Outermost(), membersOf(set)
	summary := api.SetSummary{First: m.rows(nodes[:min(len(nodes), mostListedNodes)]), Nodes: len(nodes)}
	for _, member := range members {
		if member.Kind == model.KindTensor {
			summary.Tensors++
		} else {
			summary.Parts++
		}
	}
	subject := m.groupHeader(members)
	covered, wanted := m.mergeInto(subject, members)
	summary.Figures = reportFigures(subject, covered, wanted)
	summary.Figures.Figures = append(summary.Figures.Figures, figuresOf(subject, metric.Plugin)...)
	return summary, nil
}

// groupHeader is what headers tell of some tensors and parts, taken as a group.
func (m *Model) groupHeader(members []*model.Node) *metric.Subject {
	subject := &metric.Subject{IsGroup: true, Incomplete: m.Incomplete, Spectral: func() *metric.Spectral { return nil }}
	for _, member := range members {
		subject.Tensors++
		subject.Parameters += member.Parameters
		subject.Bytes += member.Bytes
	}
	return subject
}

// SetTable is Table for the members of a set.
func (m *Model) SetTable(ctx context.Context, text string, filter *Filter, order Order, offset, limit int) (api.Table, error) {
	set, err := m.set(ctx, text)
	if err != nil {
		return api.Table{}, err
	}
	return m.tableOf(membersOf(set), filter, order, offset, limit)
}

// TensorKinds lists the model's kinds of block and then its dtypes, each in the order of the tree. A kind that is
// the whole model is left out.
func (m *Model) TensorKinds() []api.TensorKind {
	kinds := []api.TensorKind{}
	count := func(field string, labelOf func(*model.Node) string) {
		places := map[string]int{}
		for _, node := range m.Graph.Tensors() {
			label := labelOf(node)
			if _, isKnown := places[label]; !isKnown {
				places[label] = len(kinds)
				kinds = append(kinds, api.TensorKind{Label: label, Filter: field + " == " + strconv.Quote(label)})
			}
			kinds[places[label]].Tensors++
		}
	}
	count("layer.type", func(node *model.Node) string { return node.Block })
	count("tensor.dtype", func(node *model.Node) string { return string(node.Tensor.DType()) })
	return slices.DeleteFunc(kinds, func(kind api.TensorKind) bool {
		return kind.Label == "" || kind.Tensors == len(m.Graph.Tensors())
	})
}
