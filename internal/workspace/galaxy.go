package workspace

import (
	"context"

	"tensormorph/internal/analysis/galaxy"
	"tensormorph/internal/analysis/units"
	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/tql"
)

// ExpertLayers reads only headers.
func (m *Model) ExpertLayers() []api.ExpertLayer {
	layers := []api.ExpertLayer{}
	for _, mixture := range m.mixtures() {
		layers = append(layers, api.ExpertLayer{Address: mixture.Node.Address, Label: mixture.Label, Experts: len(mixture.Experts)})
	}
	return layers
}

func (m *Model) mixtureAt(layer *model.Node) (*units.Mixture, error) {
	for _, mixture := range m.mixtures() {
		if mixture.Node == layer {
			return mixture, nil
		}
	}
	return nil, fault.New(layer.Path, "it is no layer with two experts or more").WithCure("choose one that is")
}

func allowGalaxy(request api.GalaxyRequest) func(tql.Cost) error {
	if request.Compute {
		return allowIf(request.Confirmed)
	}
	return func(cost tql.Cost) error { return unconfirmedError{cost} }
}

// Galaxy places a layer's experts by their similarity.
func (m *Model) Galaxy(ctx context.Context, layer *model.Node, request api.GalaxyRequest) (state api.GalaxyState, err error) {
	mixture, err := m.mixtureAt(layer)
	if err != nil {
		return state, err
	}
	found, err := m.Similarity(ctx, layer, mixture.Tensors, string(units.Expert), request.By, allowGalaxy(request))
	if err != nil {
		state.Pending, err = pendingFrom(err)
		return state, err
	}
	ctx, end := m.analysing(ctx, layer)
	defer end()
	placed, err := found.likeness().Place(ctx, m.workspace.analyses, mixture.Tensors[0].Tensor.Identity())
	if err != nil {
		return state, err
	}
	placed.Layer, placed.By, placed.Roles = layer.Address, request.By, found.Roles()
	placed.Rank, placed.Chance, placed.Estimate, placed.NonFinite = found.Rank, found.Chance, found.Estimate, found.NonFinite
	return api.GalaxyState{Galaxy: &placed}, nil
}

func (s Similarity) likeness() galaxy.Likeness { return galaxy.LikenessOf(s.Similarity, s.Units) }
