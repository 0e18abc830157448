// Package index computes the statistics of every tile of a tensor once, keeps them in .tmidx and .tmtiles files,
// and serves them at any level of detail.
package index

import (
	"context"
	"encoding/binary"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/compute/placement"
	"tensormorph/internal/ledger"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Index serves any tensor. It reads values that are remote, so callers fetch or refuse those first.
type Index struct {
	scheduler *schedule.Scheduler
	backend   *placement.Engine

	ledgers *ledger.Shelf[stats.Profile]
	scans   schedule.Shared[key, *scanned]
	grids   *schedule.Memo[gridKey, *Grid]

	consulting sync.RWMutex
	published  []Published
}

// key names one matrix of one tensor of one source.
type key = ledger.Key

type gridKey struct {
	matrix key
	level  int
}

// New returns an index that keeps its files under root, one folder for each source.
func New(root string, scheduler *schedule.Scheduler, backend *placement.Engine) *Index {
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

// Hold lets what is saved gather into batches, until release is called.
func (x *Index) Hold() (release func()) { return x.ledgers.Hold() }

// WriteError is the first failure to write the index's files, if any. It costs only speed.
func (x *Index) WriteError() error { return x.ledgers.WriteError() }

// Folder is where the files that cover t lie.
func (x *Index) Folder(t tensor.Tensor) string { return x.ledgerOf(t).Folder() }

// FolderOf is where the files of a source lie.
func (x *Index) FolderOf(source string) string { return x.ledgers.FolderOf(source) }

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
		found := x.profileOf(tensor.Matrix{Tensor: t, Layout: layout, Number: number})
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
	profiles := make([]*stats.Profile, FilledMatrices(layout))
	err := schedule.ForEach(ctx, x.scheduler.Workers(), len(profiles), func(ctx context.Context, number int) error {
		matrix := tensor.Matrix{Tensor: t, Layout: layout, Number: int64(number)}
		// Someone else may do the work, and then reports none of it here.
		var reported atomic.Int64
		defer func() { advance(matrix.Whole().Count() - reported.Load()) }()
		if profiles[number] = x.profileOf(matrix); profiles[number] != nil {
			return nil
		}
		fresh, err := x.rebuild(ctx, matrix, func(values int64) {
			reported.Add(values)
			advance(values)
		})
		if err == nil {
			profiles[number] = new(fresh.profile) // a copy, which lets go of the tiles
		}
		return err
	})
	if err != nil {
		return stats.Profile{}, err
	}
	var whole stats.Profile
	for _, profile := range profiles {
		whole.Merge(profile)
	}
	return whole, nil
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
		return x.readLevel(ctx, matrix, level)
	})
}

func (x *Index) readLevel(ctx context.Context, matrix tensor.Matrix, level int) (*Grid, error) {
	if matrix.Whole().Count() == 0 {
		return newGrid(matrix.Layout, level), nil
	}
	if level > lastKeptLevel(matrix.Layout) {
		finer, err := x.Level(ctx, matrix, level-1)
		if err != nil {
			return nil, err
		}
		return finer.coarser(), nil
	}
	grid, fromFinest := newGrid(matrix.Layout, level), level-FinestLevel(matrix.Layout)
	fresh, err := x.readFrame(ctx, matrix, firstLevelFrame+fromFinest, grid.decode)
	if fresh != nil {
		return fresh.levels[fromFinest], err
	}
	return grid, err
}

// Norms returns the norms of a matrix's rows and columns, to float32's precision.
func (x *Index) Norms(ctx context.Context, matrix tensor.Matrix) (Norms, error) {
	if tensor.RecordOf(matrix.Tensor) != nil {
		return recordedNorms(ctx, matrix)
	}
	norms := newNorms(matrix.Layout)
	if matrix.Whole().Count() == 0 {
		return norms, nil
	}
	fresh, err := x.readFrame(ctx, matrix, normsFrame, norms.decode)
	if fresh != nil {
		// Rounded as the file has them, they are the same whether or not the matrix was indexed before.
		err = ledger.Decode(fresh.frames()[normsFrame](nil), norms.decode)
	}
	return norms, err
}

// rebuild scans a matrix that holds at least one value, and saves the result.
func (x *Index) rebuild(ctx context.Context, matrix tensor.Matrix, advance func(int64)) (*scanned, error) {
	k := keyOf(matrix)
	return x.scans.Do(ctx, k, func(ctx context.Context) (*scanned, error) {
		fresh, err := x.scan(ctx, matrix, x.summariseTiles, advance)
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

func keyOf(matrix tensor.Matrix) key { return KeyUnder(matrix.Tensor.Identity(), matrix) }

// KeyUnder names a matrix of the tensor that has that identity.
func KeyUnder(identity tensor.Identity, matrix tensor.Matrix) ledger.Key {
	var room [256]byte
	layout := matrix.Layout
	text := append(append(room[:0], identity.Source...), identity.Key...)
	hasNorms := int64(min(layout.ColAxis, 1))
	for _, number := range [...]int64{int64(len(identity.Source)), layout.Rows, layout.Cols, hasNorms, matrix.Number} {
		text = binary.LittleEndian.AppendUint64(text, uint64(number))
	}
	return xxh3.Hash128(text)
}

// FilledMatrices counts the matrices that hold any value.
func FilledMatrices(layout tensor.Layout) int64 {
	if layout.Rows == 0 || layout.Cols == 0 {
		return 0
	}
	return layout.Matrices
}
