package validate

import (
	"context"

	"tensormorph/internal/analysis"
	"tensormorph/internal/tensor"
)

// The searches of this file give no coordinates for a tensor that is indexed and no longer on this machine.

// searcher runs the passes that the values follow from, which an index from an earlier run has not needed.
func (s *subject) searcher(ctx context.Context) (analysis.Searcher, []analysis.Target, error) {
	searcher := analysis.Searcher{Index: s.model.Index, Scheduler: s.model.Scheduler}
	if s.isRemote() {
		return searcher, nil, nil
	}
	return searcher, []analysis.Target{{Tensor: s.Tensor, Layout: s.Layout}}, tensor.Prepare(ctx, s.Tensor)
}

// first is the coordinates of the first value that passes, or nil.
func (s *subject) first(ctx context.Context, predicate analysis.Predicate) ([]int64, error) {
	searcher, targets, err := s.searcher(ctx)
	if err != nil {
		return nil, err
	}
	found, err := searcher.Where(ctx, targets, predicate, 1)
	return coordinatesOf(found.Hits), err
}

// largest is the coordinates of the finite value of largest magnitude.
func (s *subject) largest(ctx context.Context) ([]int64, error) {
	searcher, targets, err := s.searcher(ctx)
	if err != nil {
		return nil, err
	}
	hits, err := searcher.Extremes(ctx, targets, analysis.Largest, 1)
	return coordinatesOf(hits), err
}

func coordinatesOf(hits []analysis.Hit) []int64 {
	if len(hits) == 0 {
		return nil
	}
	return append([]int64{}, hits[0].Coordinates...) // a scalar has none, and is still a hit
}
