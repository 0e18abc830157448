package workspace

import (
	"context"

	"tensormorph/internal/api"
	"tensormorph/internal/compare"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/space"
	"tensormorph/internal/space/diff"
)

func (m *Model) diffLayout(ctx context.Context, options space.Options) (space.Layout, error) {
	if err := m.requirePair(); err != nil {
		return nil, err
	}
	return diff.New(ctx, diff.Source{
		Source: m.gaugeSource(), Graph: m.Graph, Comparable: m.isComparable, Match: m.matchOf,
		Sides: func(node *model.Node) (a, b *model.Node) {
			return compare.PlaneOf(node, compare.PlaneA), compare.PlaneOf(node, compare.PlaneB)
		},
	}, options)
}

// IndexSides indexes A's and B's own values, for the heatmaps of the Diff view. It downloads nothing.
func (m *Model) IndexSides(ctx context.Context) error {
	if err := m.requirePair(); err != nil {
		return err
	}
	var planes []*model.Node
	for _, node := range withParts(m.Graph.Tensors()) {
		for _, child := range node.Children {
			if child.Kind == model.KindPlane && !node.Buffer {
				planes = append(planes, child)
			}
		}
	}
	return m.indexLocal(schedule.WithPriority(ctx, schedule.Background), m.Unindexed(localOnes(planes)))
}

// ChangeMap is a comparison by role and layer. Unless asked to compute, it reads no values.
func (m *Model) ChangeMap(ctx context.Context, request api.MapRequest) (api.ChangeMap, error) {
	layout, lacking, err := m.gaugedLayout(ctx, "diff", request)
	if err != nil {
		return api.ChangeMap{}, err
	}
	changes := layout.(*diff.Layout).Map()
	changes.Lacking = lacking
	return changes, nil
}
