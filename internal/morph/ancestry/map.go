package ancestry

import (
	"context"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/tql"
)

const (
	mostColumns = 512
	// A module of an opened column shows its tensors if it has no more than this, and otherwise only its children.
	mostOpenedTensors = 12
)

// Lineage says where a node lies among the parents. Before long work, allow is told the cost. If it refuses, its error
// comes with what is known.
func (a *Ancestry) Lineage(ctx context.Context, node *model.Node, effort string, allow func(tql.Cost) error) (api.Lineage, error) {
	strata := a.strataOf(node)
	err := a.work(ctx, effort, allow, strata, slices.Concat(strata...))
	return api.Lineage{Parents: a.tree.Parents(), Bead: a.bead(node, a.tallyOfStrata(strata))}, err
}

// Map is Lineage for the whole model. It places every layer and its modules, and more finely what lies in the layer of
// the selected node.
func (a *Ancestry) Map(ctx context.Context, selected *model.Node, effort string, allow func(tql.Cost) error) (api.LineageMap, error) {
	all := columnsUnder(a.graph.Root)
	columns, strata := all[:min(len(all), mostColumns)], a.strataOf(a.graph.Root)
	sampled, measured := slices.Clone(strata), slices.Concat(strata...)
	inside := map[*model.Node][]*model.Node{}
	for _, column := range columns {
		if holds(column, selected) && len(innerNodes(column)) > 0 {
			inside[column] = opened(column, selected)
		}
		for _, node := range inside[column] {
			sampled = append(sampled, a.strataOf(node)...)
			if node.Kind == model.KindPart {
				measured = append(measured, a.kinUnder(node)...)
			}
		}
	}
	err := a.work(ctx, effort, allow, sampled, measured)
	drawn := api.LineageMap{
		Parents: a.tree.Parents(), Bead: a.bead(a.graph.Root, a.tallyOfStrata(strata)),
		Columns: []api.LineageColumn{}, Omitted: len(all) - len(columns), IsWaiting: len(a.unsampled(sampleOf(sampled))) > 0,
	}
	for _, node := range columns {
		column := api.LineageColumn{Bead: a.beadOf(node), Modules: []api.Bead{}, Inside: a.beadsOf(inside[node])}
		if node.Kind == model.KindLayer {
			column.Layer, column.Modules = &node.Number, a.beadsOf(node.Children)
		}
		drawn.Columns = append(drawn.Columns, column)
	}
	return drawn, err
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
func (a *Ancestry) strataOf(node *model.Node) [][]*model.Node {
	if node.Kind != model.KindLayer && !holdsLayers(node) {
		return [][]*model.Node{a.kinUnder(node)}
	}
	var weights, others [][]*model.Node
	for _, child := range node.Children {
		for _, stratum := range a.strataOf(child) {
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

func (a *Ancestry) tallyOfStrata(strata [][]*model.Node) *tally {
	total := a.newTally()
	for _, stratum := range strata {
		total.merge(a.tallyOf(stratum))
	}
	return total
}

func (a *Ancestry) beadOf(node *model.Node) api.Bead {
	return a.bead(node, a.tallyOfStrata(a.strataOf(node)))
}

func (a *Ancestry) beadsOf(nodes []*model.Node) []api.Bead {
	beads := make([]api.Bead, len(nodes))
	for i, node := range nodes {
		beads[i] = a.beadOf(node)
	}
	return beads
}
