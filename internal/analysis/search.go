package analysis

import (
	"cmp"
	"context"
	"slices"

	"tensormorph/internal/index"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// tilesAtOnce are read side by side. It is fixed, so that a result does not depend on the number of cores.
const tilesAtOnce = 16

// Searcher finds values, and reads only the tiles whose statistics allow one. It indexes the targets that are not
// indexed yet, so callers fetch or refuse remote ones first.
type Searcher struct {
	Index     *index.Index
	Scheduler *schedule.Scheduler
}

// Target is a tensor to search, with the layout that it is indexed in.
type Target struct {
	Tensor tensor.Tensor
	Layout tensor.Layout
}

// Hit is a value that a search found.
type Hit struct {
	Target      int   // which of the targets holds it
	Position    int64 // row-major
	Coordinates []int64
	Value       float64
}

// Found is the first hits of a search, by target and then by position.
type Found struct {
	Hits []Hit
	// Total counts the hits past the limit too. Unless it is Exact, it is a floor.
	Total int64
	Exact bool
}

// Predicate chooses values.
type Predicate struct {
	// Passes sees NaN and ±Inf too. It is called from many goroutines.
	Passes func(value float64) bool
	// MayHold is false only if no value of a tile or a tensor with this summary passes. If nil, nothing is skipped.
	MayHold func(summary *stats.Summary) bool
}

// NonFinite finds NaN and ±Inf. Its total is always exact.
func (s Searcher) NonFinite(ctx context.Context, targets []Target, limit int) (Found, error) {
	summaries, err := s.summarise(ctx, targets)
	if err != nil {
		return Found{}, err
	}
	found, err := s.scan(ctx, targets, summaries, limit, Predicate{
		Passes:  func(value float64) bool { return !stats.IsFinite(value) },
		MayHold: func(summary *stats.Summary) bool { return summary.NaN+summary.Inf > 0 },
	})
	found.Total, found.Exact = 0, true
	for _, summary := range summaries {
		found.Total += summary.NaN + summary.Inf
	}
	return found, err
}

// Where finds the values that pass. It stops reading once it has the first limit of them.
func (s Searcher) Where(ctx context.Context, targets []Target, predicate Predicate, limit int) (Found, error) {
	summaries, err := s.summarise(ctx, targets)
	if err != nil {
		return Found{}, err
	}
	if predicate.MayHold == nil {
		predicate.MayHold = func(summary *stats.Summary) bool { return summary.Count() > 0 }
	}
	return s.scan(ctx, targets, summaries, limit, predicate)
}

func (s Searcher) summarise(ctx context.Context, targets []Target) ([]stats.Summary, error) {
	summaries := make([]stats.Summary, len(targets))
	err := schedule.ForEach(ctx, s.Scheduler.Workers(), len(targets), func(ctx context.Context, i int) error {
		profile, err := s.Index.Build(ctx, targets[i].Tensor, targets[i].Layout, nil)
		summaries[i] = profile.Summary
		return err
	})
	return summaries, err
}

func (s Searcher) scan(
	ctx context.Context, targets []Target, summaries []stats.Summary, limit int, predicate Predicate,
) (found Found, err error) {
	// No value of a tile comes before its first, and nor does one of any later tile.
	isSettled := func(next Hit) bool {
		return len(found.Hits) >= limit && (limit <= 0 || byPlace(found.Hits[limit-1], next) < 0)
	}
	merge := func(part Found) {
		found.Total += part.Total
		found.Hits = append(found.Hits, part.Hits...)
		slices.SortFunc(found.Hits, byPlace)
		found.Hits = found.Hits[:max(0, min(limit, len(found.Hits)))]
	}
	for number, target := range targets {
		if summaries[number].Count() == 0 || !predicate.MayHold(&summaries[number]) {
			continue
		}
		tiles, err := s.tilesOf(ctx, number, target, predicate.MayHold)
		if err != nil {
			return Found{}, err
		}
		for batch := range slices.Chunk(tiles, tilesAtOnce) {
			if isSettled(batch[0].first()) {
				locate(found.Hits, targets)
				return found, nil
			}
			sift := func(i int) (Found, error) { return batch[i].sift(ctx, predicate.Passes, limit) }
			if err := schedule.Fold(ctx, s.Scheduler, len(batch), 8*batch[0].box.Count(), sift, merge); err != nil {
				return Found{}, err
			}
		}
	}
	found.Exact = true
	locate(found.Hits, targets)
	return found, nil
}

func byPlace(a, b Hit) int {
	return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.Position, b.Position))
}

func locate(hits []Hit, targets []Target) {
	for i, hit := range hits {
		hits[i].Coordinates = targets[hit.Target].Tensor.Shape().Coordinates(hit.Position)
	}
}

// tile is a block of the finest level that the index keeps.
type tile struct {
	target  int
	matrix  tensor.Matrix
	box     tensor.Box
	summary *stats.Summary
}

// tilesOf lists the wanted tiles of a target, by their first positions.
func (s Searcher) tilesOf(
	ctx context.Context, number int, target Target, wanted func(*stats.Summary) bool,
) (tiles []tile, err error) {
	level := index.FinestLevel(target.Layout)
	side := int64(1) << level
	for m := range target.Layout.Matrices {
		matrix := tensor.Matrix{Tensor: target.Tensor, Layout: target.Layout, Number: m}
		grid, err := s.Index.Level(ctx, matrix, level)
		if err != nil {
			return nil, err
		}
		for i := range grid.Blocks {
			if !wanted(&grid.Blocks[i]) {
				continue
			}
			box := tensor.Box{Row: int64(i) / grid.Cols * side, Col: int64(i) % grid.Cols * side}
			box.Rows, box.Cols = min(side, target.Layout.Rows-box.Row), min(side, target.Layout.Cols-box.Col)
			tiles = append(tiles, tile{target: number, matrix: matrix, box: box, summary: &grid.Blocks[i]})
		}
	}
	return tiles, nil
}

// first is the place of the tile's first value.
func (t tile) first() Hit { return Hit{Target: t.target, Position: t.matrix.Region(t.box).Start} }

// visit reads the tile, and shows see the values that pass, in order.
func (t tile) visit(ctx context.Context, passes func(float64) bool, see func(Hit)) error {
	region := t.matrix.Region(t.box)
	values, release := tensor.Scratch[float64](region.Count())
	defer release()
	if err := t.matrix.Tensor.Read64(ctx, region, values); err != nil {
		return err
	}
	for i, value := range values {
		if passes(value) {
			row, col := int64(i)/region.Cols, int64(i)%region.Cols
			see(Hit{Target: t.target, Position: region.Start + row*region.Stride + col, Value: value})
		}
	}
	return nil
}

func (t tile) sift(ctx context.Context, passes func(float64) bool, limit int) (found Found, err error) {
	err = t.visit(ctx, passes, func(hit Hit) {
		if found.Total++; len(found.Hits) < limit {
			found.Hits = append(found.Hits, hit)
		}
	})
	return found, err
}

// NextNonFinite finds the first NaN or ±Inf past a position, or else the first of all.
func (s Searcher) NextNonFinite(ctx context.Context, target Target, after int64) (next Hit, found bool, err error) {
	tiles, err := s.tilesOf(ctx, 0, target, func(summary *stats.Summary) bool { return summary.NaN+summary.Inf > 0 })
	if err != nil || len(tiles) == 0 {
		return Hit{}, false, err
	}
	keep := func(hit Hit) {
		if hit.Position > after && (!found || hit.Position < next.Position) {
			next, found = hit, true
		}
	}
	for _, t := range tiles {
		region := t.matrix.Region(t.box)
		if found && region.Start > next.Position {
			break
		}
		if region.Start+region.Extent()-1 <= after {
			continue
		}
		visit := func() error { return t.visit(ctx, func(value float64) bool { return !stats.IsFinite(value) }, keep) }
		if err := s.Scheduler.Step(ctx, 8*t.box.Count(), visit); err != nil {
			return Hit{}, false, err
		}
	}
	if !found && after >= 0 {
		return s.NextNonFinite(ctx, target, -1)
	}
	next.Coordinates = target.Tensor.Shape().Coordinates(next.Position)
	return next, found, nil
}
