package workspace

import (
	"context"
	"path"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/space"
	"tensormorph/internal/space/architecture"
)

func (m *Model) architectureLayout(_ context.Context, options space.Options) (space.Layout, error) {
	source := architecture.Source{Graph: m.Graph, Config: m.Config, Straight: options["layers"] == "line", HealthOf: m.known.healthOf}
	if m.tracing == nil {
		return architecture.New(source), nil
	}
	// Captures outnumber the weights, and would bury their wiring. A run alone knows the shapes of those that it ran.
	weights := m.tracing.shared.weights
	switch ran := m.tracing.shared.Parameters(); {
	case weights != nil:
		source.Graph = weights.Graph
	case len(ran.Tensors()) > 0:
		source.Graph = ran
	default:
		return architecture.New(source), nil
	}
	source.HealthOf = func(node *model.Node) api.Health { return m.known.healthOf(counterpartIn(m.Graph, node)) }
	layout := layoutOfWeights{architecture.New(source), source.Graph}
	if weights == nil {
		return layoutOfAbsentWeights{layout, m.Graph}, nil
	}
	return layout, nil
}

// layoutOfWeights draws the weights under a run, and finds a capture at its module.
type layoutOfWeights struct {
	space.Layout
	weights *model.Graph
}

// Locate implements space.Layout.
func (l layoutOfWeights) Locate(node *model.Node) []api.Solid {
	return l.Layout.Locate(counterpartIn(l.weights, node))
}

// layoutOfAbsentWeights draws weights of which only the shapes are known. Each is blank, and stands for its module's captures.
type layoutOfAbsentWeights struct {
	layoutOfWeights
	captures *model.Graph
}

// Open implements space.Layout.
func (l layoutOfAbsentWeights) Open(id string) (api.Contents, bool) {
	contents, found := l.layoutOfWeights.Open(id)
	contents.Solids = l.asModules(contents.Solids)
	return contents, found
}

// Locate implements space.Layout.
func (l layoutOfAbsentWeights) Locate(node *model.Node) []api.Solid {
	return l.asModules(l.layoutOfWeights.Locate(node))
}

func (l layoutOfAbsentWeights) asModules(solids []api.Solid) []api.Solid {
	for i := range solids {
		solids[i].Face, solids[i].Address = nil, nearestAddressIn(l.captures, solids[i].Address)
	}
	return solids
}

// nearestAddressIn shortens an address until a graph has it, since a module with one weight has no node above that.
func nearestAddressIn(graph *model.Graph, address string) string {
	for ; len(address) > len("/"); address = path.Dir(address) {
		if node, found := graph.Find(address); found {
			return node.Address
		}
	}
	return ""
}

// counterpartIn is what another graph has at a node's address, or else at that of the nearest one above it.
func counterpartIn(graph *model.Graph, node *model.Node) *model.Node {
	for ; node != nil; node = node.Parent {
		if found, ok := graph.Find(node.Address); ok {
			return found
		}
	}
	return graph.Root
}
