package workspace

import (
	"context"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
)

const (
	mostColumns = 512
	// A module of an opened column shows its tensors if it has no more than this, and otherwise only its children.
	mostOpenedTensors = 12
)

func (m *Model) requireMorph() error {
	if m.morphing == nil {
		return fault.New(m.Label, "this model is no morph").WithCure("open a recipe.json")
	}
	return nil
}

// Lineage says where a node of a morph lies among the parents.
func (m *Model) Lineage(ctx context.Context, node *model.Node, request api.LineageRequest) (api.Lineage, error) {
	if err := m.requireMorph(); err != nil {
		return api.Lineage{}, err
	}
	strata := m.strataOf(node)
	pending, err := m.workOnLineage(ctx, request, strata, slices.Concat(strata...))
	return api.Lineage{Parents: m.familyTree().Parents(), Bead: m.tallyOfStrata(strata).bead(node), Pending: pending}, err
}

// LineageMap places every layer and its modules, and more finely what lies in the layer of the selected node.
func (m *Model) LineageMap(ctx context.Context, selected *model.Node, request api.LineageRequest) (api.LineageMap, error) {
	if err := m.requireMorph(); err != nil {
		return api.LineageMap{}, err
	}
	all := columnsUnder(m.Graph.Root)
	columns, strata := all[:min(len(all), mostColumns)], m.strataOf(m.Graph.Root)
	sampled, measured := slices.Clone(strata), slices.Concat(strata...)
	inside := map[*model.Node][]*model.Node{}
	for _, column := range columns {
		if holds(column, selected) && len(innerNodes(column)) > 0 {
			inside[column] = opened(column, selected)
		}
		for _, node := range inside[column] {
			sampled = append(sampled, m.strataOf(node)...)
			if node.Kind == model.KindPart {
				measured = append(measured, m.kinUnder(node)...)
			}
		}
	}
	pending, err := m.workOnLineage(ctx, request, sampled, measured)
	if err != nil {
		return api.LineageMap{}, err
	}
	drawn := api.LineageMap{
		Parents: m.familyTree().Parents(), Bead: m.tallyOfStrata(strata).bead(m.Graph.Root), Pending: pending,
		Columns: []api.LineageColumn{}, Omitted: len(all) - len(columns), IsWaiting: len(m.unsampled(sampleOf(sampled))) > 0,
	}
	for _, node := range columns {
		column := api.LineageColumn{Bead: m.beadOf(node), Modules: []api.Bead{}, Inside: m.beadsOf(inside[node])}
		if node.Kind == model.KindLayer {
			column.Layer, column.Modules = &node.Number, m.beadsOf(node.Children)
		}
		drawn.Columns = append(drawn.Columns, column)
	}
	return drawn, nil
}

// holdsLayers reports whether a node lies above the layers, or is a stack that has none.
func holdsLayers(node *model.Node) bool {
	if node.Kind == model.KindModel || node.Kind == model.KindArchitecture {
		return true
	}
	return node.Kind == model.KindModule && slices.ContainsFunc(node.Children, func(child *model.Node) bool {
		return child.Kind == model.KindLayer || holdsLayers(child)
	})
}

// columnsUnder lists the layers, and the modules that lie outside them.
func columnsUnder(node *model.Node) []*model.Node {
	if !holdsLayers(node) {
		return []*model.Node{node}
	}
	var columns []*model.Node
	for _, child := range node.Children {
		columns = append(columns, columnsUnder(child)...)
	}
	return columns
}

func holds(above, node *model.Node) bool {
	return above == node || slices.Contains(node.Ancestors(), above)
}

// innerNodes leaves out planes, which here are the parents themselves.
func innerNodes(node *model.Node) []*model.Node {
	return slices.DeleteFunc(slices.Clone(node.Children), func(child *model.Node) bool { return child.Kind == model.KindPlane })
}

// opened lists what stands for a node once it is opened down to the selection.
func opened(node, selected *model.Node) []*model.Node {
	var shown []*model.Node
	for _, child := range innerNodes(node) {
		isSmall := child.Kind == model.KindModule && child.Tensors <= mostOpenedTensors
		isWanted := holds(child, selected) || slices.ContainsFunc(child.Children, isExpertNode)
		if len(innerNodes(child)) > 0 && (isSmall || isWanted) {
			shown = append(shown, opened(child, selected)...)
		} else {
			shown = append(shown, child)
		}
	}
	return shown
}

func isExpertNode(node *model.Node) bool { return node.Kind == model.KindExpert }

// strataOf groups a node's tensors by layer and module. Each group is sampled apart, so none is left out.
func (m *Model) strataOf(node *model.Node) [][]*model.Node {
	if node.Kind != model.KindLayer && !holdsLayers(node) {
		return [][]*model.Node{m.kinUnder(node)}
	}
	var weights, others [][]*model.Node
	for _, child := range node.Children {
		for _, stratum := range m.strataOf(child) {
			if slices.ContainsFunc(stratum, (*model.Node).IsWeight) {
				weights = append(weights, stratum)
			} else {
				others = append(others, stratum)
			}
		}
	}
	if len(weights) == 0 {
		return others
	}
	return weights
}

func sampleOf(strata [][]*model.Node) (sampled []*model.Node) {
	for _, stratum := range strata {
		sampled = append(sampled, representatives(stratum)...)
	}
	return sampled
}

func (m *Model) tallyOfStrata(strata [][]*model.Node) *kinTally {
	total := m.newKinTally()
	for _, stratum := range strata {
		total.merge(m.tallyOf(stratum))
	}
	return total
}

func (m *Model) beadOf(node *model.Node) api.Bead {
	return m.tallyOfStrata(m.strataOf(node)).bead(node)
}

func (m *Model) beadsOf(nodes []*model.Node) []api.Bead {
	beads := make([]api.Bead, len(nodes))
	for i, node := range nodes {
		beads[i] = m.beadOf(node)
	}
	return beads
}
