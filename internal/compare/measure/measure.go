// Package measure takes the sums of two tensors and their change in one pass over both, for every tile, and keeps them
// in .tmpair files.
package measure

import (
	"context"
	"sync/atomic"
	"unsafe"

	"tensormorph/internal/compute/placement"
	"tensormorph/internal/index"
	"tensormorph/internal/ledger"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Store serves any two tensors. It reads values that are remote, so callers fetch or refuse those first.
type Store struct {
	scheduler *schedule.Scheduler
	backend   *placement.Engine
	index     *index.Index // may be nil

	ledgers *ledger.Shelf[stats.Pair]
	scans   schedule.Shared[ledger.Key, *Grid]
	grids   *schedule.Memo[ledger.Key, *Grid]
}

// New returns a store that keeps its files under root, one folder for each two sources.
func New(root string, scheduler *schedule.Scheduler, backend *placement.Engine) *Store {
	sizeOf := func(grid *Grid) int64 { return int64(len(grid.Blocks)) * int64(unsafe.Sizeof(stats.Pair{})) }
	return &Store{
		scheduler: scheduler,
		backend:   backend,
		ledgers:   ledger.NewShelf(root, format),
		grids:     schedule.NewMemo[ledger.Key](scheduler, "Pair tiles", sizeOf),
	}
}

// UseIndex takes the sums of operands that are the same from the index of one of them, which spares reading a tensor
// that is indexed already. Call it before any other method.
func (s *Store) UseIndex(x *index.Index) { s.index = x }

// leavesToIndex is false for sums that were joined from parts, which bring no index.
func (s *Store) leavesToIndex(o Operands) bool {
	if s.index == nil || !o.AreSame() {
		return false
	}
	place := s.placeOf(o)
	return place.Lookup(place.key(0)) == nil
}

// Hold lets what is saved gather into batches, until release is called.
func (s *Store) Hold() (release func()) { return s.ledgers.Hold() }

// Close ends the writing of files.
func (s *Store) Close() { s.ledgers.Close() }

// WriteError is the first failure to write the store's files, if any. It costs only speed.
func (s *Store) WriteError() error { return s.ledgers.WriteError() }

// Lookup returns the sums of a pair if it is measured. It reads no values.
func (s *Store) Lookup(o Operands) (stats.Pair, bool) {
	var whole stats.Pair
	if o.check() != nil {
		return whole, false
	}
	if s.leavesToIndex(o) {
		profile, found := s.index.Lookup(o.A, o.Layout)
		if found {
			whole = stats.Unchanged(&profile.Summary)
		}
		return whole, found
	}
	place := s.placeOf(o)
	for matrix := range index.FilledMatrices(o.Layout) {
		found := place.Lookup(place.key(matrix))
		if found == nil {
			return stats.Pair{}, false
		}
		whole.Merge(found)
	}
	return whole, true
}

// Build returns the sums of a pair, measuring whichever of its matrices are not yet. As it goes it tells advance,
// which may be nil, of the values that it has covered.
func (s *Store) Build(ctx context.Context, o Operands, advance func(values int64)) (stats.Pair, error) {
	if err := o.check(); err != nil {
		return stats.Pair{}, err
	}
	if s.leavesToIndex(o) {
		profile, err := s.index.Build(ctx, o.A, o.Layout, advance)
		return stats.Unchanged(&profile.Summary), err
	}
	if advance == nil {
		advance = ignoreProgress
	}
	place := s.placeOf(o)
	sums := make([]stats.Pair, index.FilledMatrices(o.Layout))
	err := schedule.ForEach(ctx, s.scheduler.Workers(), len(sums), func(ctx context.Context, matrix int) error {
		// Someone else may do the work, and then reports none of it here.
		var reported atomic.Int64
		defer func() { advance(o.whole().Count() - reported.Load()) }()
		if found := place.Lookup(place.key(int64(matrix))); found != nil {
			sums[matrix] = *found
			return nil
		}
		grid, err := s.rebuild(ctx, o, int64(matrix), func(values int64) {
			reported.Add(values)
			advance(values)
		})
		if err == nil {
			sums[matrix] = total(grid.Blocks)
		}
		return err
	})
	if err != nil {
		return stats.Pair{}, err
	}
	return total(sums), nil
}

// Once measures a pair that is not worth keeping, such as a sample.
func (s *Store) Once(ctx context.Context, o Operands) (stats.Pair, error) {
	var whole stats.Pair
	if err := o.check(); err != nil {
		return whole, err
	}
	for matrix := range index.FilledMatrices(o.Layout) {
		if err := s.addValues(ctx, o, matrix, o.whole(), &whole); err != nil {
			return stats.Pair{}, err
		}
	}
	return whole, nil
}

// Tiles returns the sums of each tile of one matrix, which must not be changed. It measures the matrix if need be.
func (s *Store) Tiles(ctx context.Context, o Operands, matrix int64) (*Grid, error) {
	if err := o.checkBox(matrix, tensor.Box{}); err != nil {
		return nil, err
	}
	place := s.placeOf(o)
	key := place.key(matrix)
	return s.grids.Do(ctx, key, func(ctx context.Context) (*Grid, error) {
		if s.leavesToIndex(o) {
			return s.tilesFromIndex(ctx, o, matrix)
		}
		grid := newGrid(o.Layout)
		if len(grid.Blocks) == 0 || place.Read(key, gridFrame, grid.decode) == nil {
			return grid, nil
		}
		return s.rebuild(ctx, o, matrix, ignoreProgress)
	})
}

func (s *Store) tilesFromIndex(ctx context.Context, o Operands, matrix int64) (*Grid, error) {
	indexed, err := s.index.Level(ctx, o.matrixOf(o.A, matrix), index.FinestLevel(o.Layout))
	if err != nil {
		return nil, err
	}
	grid := newGrid(o.Layout)
	for i := range grid.Blocks {
		grid.Blocks[i] = stats.Unchanged(&indexed.Blocks[i])
	}
	return grid, nil
}

// rebuild scans a matrix that holds at least one value, and saves the result.
func (s *Store) rebuild(ctx context.Context, o Operands, matrix int64, advance func(int64)) (*Grid, error) {
	place := s.placeOf(o)
	key := place.key(matrix)
	return s.scans.Do(ctx, key, func(ctx context.Context) (*Grid, error) {
		grid := newGrid(o.Layout)
		err := s.scan(ctx, o, matrix, o.whole(), func(measured piece) {
			grid.add(measured)
			advance(measured.box.Count())
		})
		if err != nil {
			return nil, err
		}
		place.Save(key, total(grid.Blocks), grid.appendTo)
		return grid, nil
	})
}

func ignoreProgress(int64) {}
