package workspace

import (
	"context"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/space"
	"tensormorph/internal/space/architecture"
)

func (m *Model) architectureLayout(_ context.Context, options space.Options) (space.Layout, error) {
	source := architecture.Source{Graph: m.Graph, Config: m.Config, Straight: options["layers"] == "line", HealthOf: m.known.healthOf}
	if m.tracing == nil || m.tracing.shared.weights == nil {
		return architecture.New(source), nil
	}
	// Captures outnumber the weights, and would bury their wiring.
	source.Graph = m.tracing.shared.weights.Graph
	source.HealthOf = func(node *model.Node) api.Health { return m.known.healthOf(counterpartIn(m.Graph, node)) }
	return layoutOfWeights{architecture.New(source), source.Graph}, nil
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

// counterpartIn is what another graph has at a node's address, or else at that of the nearest one above it.
func counterpartIn(graph *model.Graph, node *model.Node) *model.Node {
	for ; node != nil; node = node.Parent {
		if found, ok := graph.Find(node.Address); ok {
			return found
		}
	}
	return graph.Root
}
