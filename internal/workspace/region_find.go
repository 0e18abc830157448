package workspace

import (
	"context"

	"tensormorph/internal/analysis"
	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
)

const mostRanks = 10_000

// FindLargest finds the finite value of a rank in magnitude, from 0. Of equal ones the earlier ranks first.
func (m *Model) FindLargest(ctx context.Context, node *model.Node, rank int64) (api.Found, error) {
	if rank < 0 || rank >= mostRanks {
		return api.Found{}, fault.New(node.Path, "the value of rank %d cannot be sought", rank).
			WithCure("ask for a rank from 0 to %d", mostRanks-1)
	}
	if err := m.ready(ctx, node); err != nil {
		return api.Found{}, err
	}
	profile, err := m.profile(ctx, node, nil)
	if err != nil {
		return api.Found{}, err
	}
	if rank >= profile.Finite {
		return api.Found{Total: profile.Finite}, nil
	}
	targets := []analysis.Target{{Tensor: node.Tensor, Layout: node.Layout}}
	hits, err := m.valueSearcher().Extremes(ctx, targets, analysis.Largest, int(rank+1))
	if err != nil {
		return api.Found{}, err
	}
	return m.foundAt(ctx, node, hits[len(hits)-1].Position, profile.Finite)
}

// FindNonFinite finds the next NaN or ±Inf after a cell, going round at the end, or for nil the first.
func (m *Model) FindNonFinite(ctx context.Context, node *model.Node, after *api.Cell) (api.Found, error) {
	if err := m.ready(ctx, node); err != nil {
		return api.Found{}, err
	}
	position := int64(-1)
	if after != nil {
		region, err := regionOf(node, *after, 1, 1)
		if err != nil {
			return api.Found{}, err
		}
		position = region.Start
	}
	profile, err := m.profile(ctx, node, nil)
	if err != nil || profile.NaN+profile.Inf == 0 {
		return api.Found{}, err
	}
	hit, found, err := m.valueSearcher().NextNonFinite(ctx, analysis.Target{Tensor: node.Tensor, Layout: node.Layout}, position)
	if !found {
		return api.Found{}, err
	}
	return m.foundAt(ctx, node, hit.Position, profile.NaN+profile.Inf)
}

func (m *Model) valueSearcher() analysis.Searcher {
	return analysis.Searcher{Index: m.workspace.index, Scheduler: m.workspace.scheduler}
}

func (m *Model) foundAt(ctx context.Context, node *model.Node, position, total int64) (api.Found, error) {
	var cell api.Cell
	cell.Matrix, cell.Row, cell.Col = node.Layout.Cell(position)
	texts, err := m.Texts(ctx, node, cell, 1, 1)
	if err != nil {
		return api.Found{}, err
	}
	return api.Found{Cell: &cell, Text: texts.Texts[0], Total: total}, nil
}
