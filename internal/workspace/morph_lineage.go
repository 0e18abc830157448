package workspace

import (
	"context"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/ancestry"
)

// newAncestry is nil unless the model is a morph.
func (m *Model) newAncestry() *ancestry.Ancestry {
	made := m.Morph()
	if made == nil {
		return nil
	}
	return ancestry.New(made, m.Graph, m.workspace.analyses, ancestry.Host{
		BeginJob:        func(ctx context.Context) (context.Context, func()) { return m.analysing(ctx, m.Graph.Root) },
		SpendOnDownload: m.spendOnDownload,
		Figures:         figuresOf,
	})
}

// Lineage says where a node of a morph lies among the parents.
func (m *Model) Lineage(ctx context.Context, node *model.Node, request api.LineageRequest) (api.Lineage, error) {
	if err := m.requireMorph(); err != nil {
		return api.Lineage{}, err
	}
	shown, err := m.ancestry().Lineage(ctx, node, request.Effort, allowIf(request.Confirmed))
	shown.Pending, err = pendingFrom(err)
	return shown, err
}

// LineageMap places every layer and its modules, and more finely what lies in the layer of the selected node.
func (m *Model) LineageMap(ctx context.Context, selected *model.Node, request api.LineageRequest) (api.LineageMap, error) {
	if err := m.requireMorph(); err != nil {
		return api.LineageMap{}, err
	}
	drawn, err := m.ancestry().Map(ctx, selected, request.Effort, allowIf(request.Confirmed))
	drawn.Pending, err = pendingFrom(err)
	return drawn, err
}
