// Package index computes the statistics of every tile of a tensor once, keeps them in .tmidx and .tmtiles files,
// and serves them at any level of detail.
package index

import (
	"context"
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/compute"
	"tensormorph/internal/ledger"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Index serves any tensor. It reads values that are remote, so callers fetch or refuse those first.
type Index struct {
	scheduler *schedule.Scheduler
	backend   compute.Backend

	ledgers *ledger.Shelf[stats.Profile]
	scans   schedule.Shared[key, *scanned]
	grids   *schedule.Memo[gridKey, *Grid]
}

// key names one matrix of one tensor of one source.
type key = ledger.Key

type gridKey struct {
	matrix key
	level  int
}

// New returns an index that keeps its files under root, one folder for each source.
func New(root string, scheduler *schedule.Scheduler, backend compute.Backend) *Index {
	sizeOf := func(grid *Grid) int64 { return int64(len(grid.Blocks)) * int64(unsafe.Sizeof(stats.Summary{})) }
	return &Index{
		ledgers:   ledger.NewShelf(root, format),
		scheduler: scheduler,
		backend:   backend,
		grids:     schedule.NewMemo[gridKey](scheduler, "Index levels", sizeOf),
	}
}

// Close ends the writing of files.
func (x *Index) Close() { x.ledgers.Close() }

// WriteError is the first failure to write the index's files, if any. It costs only speed.
func (x *Index) WriteError() error { return x.ledgers.WriteError() }

// Folder is where the files that cover t lie.
func (x *Index) Folder(t tensor.Tensor) string { return x.ledgerOf(t).Folder() }

// FolderOf is where the files of a source lie.
func (x *Index) FolderOf(source string) string { return x.ledgers.Of(source).Folder() }

// Discard deletes the files of a source that nobody will ask for again.
func (x *Index) Discard(source string) { x.ledgers.Discard(source) }

// Lookup returns a tensor's profile if it is indexed. It reads no values.
func (x *Index) Lookup(t tensor.Tensor, layout tensor.Layout) (stats.Profile, bool) {
	var whole stats.Profile
	if recorded := tensor.RecordOf(t); recorded != nil {
		return recorded.Profile(), true
	}
	if tensor.WhyUnreadable(t) != nil {
		return whole, false
	}
	for number := range FilledMatrices(layout) {
		found := x.ledgerOf(t).Lookup(keyOf(tensor.Matrix{Tensor: t, Layout: layout, Number: number}))
		if found == nil {
			return whole, false
		}
		whole.Merge(found)
	}
	return whole, true
}

// Build returns a tensor's profile, indexing whichever of its matrices are not yet. As it goes it tells advance,
// which may be nil, of the values that it has covered.
func (x *Index) Build(
	ctx context.Context, t tensor.Tensor, layout tensor.Layout, advance func(values int64),
) (stats.Profile, error) {
	if err := tensor.WhyUnmeasurable(t); err != nil {
		return stats.Profile{}, err
	}
	if advance == nil {
		advance = func(int64) {}
	}
	if recorded := tensor.RecordOf(t); recorded != nil {
		advance(t.Shape().Count())
		return recorded.Profile(), nil
	}
	count := int(FilledMatrices(layout))
	err := schedule.ForEach(ctx, x.scheduler.Workers(), count, func(ctx context.Context, number int) error {
		matrix := tensor.Matrix{Tensor: t, Layout: layout, Number: int64(number)}
		// Someone else may do the work, and then reports none of it here.
		var reported atomic.Int64
		defer func() { advance(matrix.Whole().Count() - reported.Load()) }()
		if x.ledgerOf(t).Lookup(keyOf(matrix)) != nil {
			return nil
		}
		_, err := x.rebuild(ctx, matrix, func(values int64) {
			reported.Add(values)
			advance(values)
		})
		return err
	})
	if err != nil {
		return stats.Profile{}, err
	}
	profile, _ := x.Lookup(t, layout)
	return profile, nil
}

// Level returns one level of a matrix's pyramid. Levels past either end give the nearest.
func (x *Index) Level(ctx context.Context, matrix tensor.Matrix, level int) (*Grid, error) {
	finest := FinestLevel(matrix.Layout)
	level = min(max(level, finest), coarsestLevel(matrix.Layout))
	k := keyOf(matrix)
	return x.grids.Do(ctx, gridKey{k, level}, func(ctx context.Context) (*Grid, error) {
		if tensor.RecordOf(matrix.Tensor) != nil {
			return recordedLevel(ctx, matrix, level)
		}
		grid := newGrid(matrix.Layout, level)
		if len(grid.Blocks) == 0 || x.ledgerOf(matrix.Tensor).Read(k, firstLevelFrame+level-finest, grid.decode) == nil {
			return grid, nil
		}
		fresh, err := x.rebuild(ctx, matrix, func(int64) {})
		if err != nil {
			return nil, err
		}
		return fresh.levels[level-finest], nil
	})
}

// Norms returns the norms of a matrix's rows and columns, to float32's precision.
func (x *Index) Norms(ctx context.Context, matrix tensor.Matrix) (Norms, error) {
	if tensor.RecordOf(matrix.Tensor) != nil {
		return recordedNorms(ctx, matrix)
	}
	norms := newNorms(matrix.Layout)
	if matrix.Whole().Count() == 0 || x.ledgerOf(matrix.Tensor).Read(keyOf(matrix), normsFrame, norms.decode) == nil {
		return norms, nil
	}
	fresh, err := x.rebuild(ctx, matrix, func(int64) {})
	if err != nil {
		return Norms{}, err
	}
	return fresh.norms, nil
}

// rebuild scans a matrix that holds at least one value, and saves the result.
func (x *Index) rebuild(ctx context.Context, matrix tensor.Matrix, advance func(int64)) (*scanned, error) {
	k := keyOf(matrix)
	return x.scans.Do(ctx, k, func(ctx context.Context) (*scanned, error) {
		fresh, err := x.scan(ctx, matrix, advance)
		if err != nil {
			return nil, err
		}
		x.ledgerOf(matrix.Tensor).Save(k, fresh.profile, fresh.frames()...)
		return fresh, nil
	})
}

func (x *Index) ledgerOf(t tensor.Tensor) *ledger.Ledger[stats.Profile] {
	return x.ledgers.Of(t.Identity().Source)
}

func keyOf(matrix tensor.Matrix) key {
	identity, layout := matrix.Tensor.Identity(), matrix.Layout
	return xxh3.HashString128(fmt.Sprintf("%s|%s|%d×%d|%t|%d",
		identity.Source, identity.Key, layout.Rows, layout.Cols, layout.ColAxis == 0, matrix.Number))
}

// FilledMatrices counts the matrices that hold any value.
func FilledMatrices(layout tensor.Layout) int64 {
	if layout.Rows == 0 || layout.Cols == 0 {
		return 0
	}
	return layout.Matrices
}
