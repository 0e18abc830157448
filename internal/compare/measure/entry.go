package measure

import (
	"context"
	"errors"
	"fmt"
	"math"

	"tensormorph/internal/ledger"
	"tensormorph/internal/stats"
)

// Encoding names the bytes of a parcel, and what its figures mean.
var Encoding = fmt.Sprint(format.Table.Magic, " ", format.Version)

// Entry is what the store has, or will have, of one matrix that holds values.
type Entry struct {
	store    *Store
	operands Operands
	matrix   int64
}

// EntryOf reads nothing.
func (s *Store) EntryOf(o Operands, matrix int64) Entry { return Entry{s, o, matrix} }

// IsBuilt reads no values.
func (e Entry) IsBuilt() bool { return e.store.isMeasured(e.operands, e.matrix) }

// Build scans the matrix.
func (e Entry) Build(ctx context.Context, advance func(values int64)) error {
	if e.store.leavesToIndex(e.operands) {
		return e.store.index.EntryOf(e.operands.matrixOf(e.operands.A, e.matrix)).Build(ctx, advance)
	}
	_, err := e.store.rebuild(ctx, e.operands, e.matrix, advance)
	return err
}

// Export scans the matrix if the store's files have lost it. Sides that are one file here may be two elsewhere, so what
// is left to the index is spelt out too.
func (e Entry) Export(ctx context.Context) (ledger.Parcel, error) {
	place := e.store.placeOf(e.operands)
	if parcel, err := place.Export(place.key(e.matrix)); err == nil {
		return parcel, nil
	}
	grid, err := e.store.Tiles(ctx, e.operands, e.matrix)
	if err != nil {
		return ledger.Parcel{}, err
	}
	sums := total(grid.Blocks)
	if e.store.leavesToIndex(e.operands) {
		top, err := e.store.index.Level(ctx, e.operands.matrixOf(e.operands.A, e.matrix), math.MaxInt)
		if err != nil {
			return ledger.Parcel{}, err
		}
		sums = stats.Unchanged(&top.Blocks[0])
	}
	return format.Pack(&sums, grid.appendTo), nil
}

// Check fails for a parcel that cannot be that of the matrix.
func (e Entry) Check(parcel ledger.Parcel) error {
	sums, err := format.Unpack(parcel.Record)
	if err != nil || sums.Count() != e.operands.whole().Count() || len(parcel.Frames) != 1 {
		return errors.New("the figures do not fit the matrix")
	}
	return ledger.Decode(parcel.Frames[gridFrame], newGrid(e.operands.Layout).decode)
}

// Import saves a parcel that has been checked.
func (e Entry) Import(_ context.Context, parcel ledger.Parcel) error {
	place := e.store.placeOf(e.operands)
	return place.Import(place.key(e.matrix), parcel)
}
