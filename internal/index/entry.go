package index

import (
	"context"
	"errors"
	"fmt"
	"math"

	"tensormorph/internal/ledger"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Encoding names the bytes of a parcel, and what its figures mean.
var Encoding = fmt.Sprint(format.Table.Magic, " ", format.Version)

var errMisfit = errors.New("the figures do not fit the matrix")

// Entry is what this machine's own index has, or will have, of one matrix that holds values. It never draws on a
// published index, so that what is passed on was computed or adopted here.
type Entry struct {
	index  *Index
	matrix tensor.Matrix
}

// EntryOf reads nothing.
func (x *Index) EntryOf(matrix tensor.Matrix) Entry { return Entry{x, matrix} }

// IsBuilt reads no values.
func (e Entry) IsBuilt() bool {
	return e.index.ledgerOf(e.matrix.Tensor).Lookup(keyOf(e.matrix)) != nil
}

// Build scans the matrix.
func (e Entry) Build(ctx context.Context, advance func(values int64)) error {
	_, err := e.index.rebuild(ctx, e.matrix, advance)
	return err
}

// Confirms reports whether a published index has the matrix's true figures, or none. It scans the matrix if need be.
func (e Entry) Confirms(ctx context.Context, published Published, advance func(values int64)) (bool, error) {
	claimed := unpackProfile(e.matrix, published.Record(e.matrix))
	if claimed == nil {
		return true, nil
	}
	if own := e.index.ledgerOf(e.matrix.Tensor).Lookup(keyOf(e.matrix)); own != nil {
		return agree(&own.Summary, &claimed.Summary), nil
	}
	fresh, err := e.index.rebuild(ctx, e.matrix, advance)
	return err == nil && agree(&fresh.profile.Summary, &claimed.Summary), err
}

// agree allows for two kernels, each of which may be 1e-5 from the true sums.
func agree(a, b *stats.Summary) bool {
	const tolerance = 2e-5
	areApart := func(x, y, scale float64) bool { return math.Abs(x-y) > tolerance*scale }
	if areApart(a.Sum, b.Sum, a.SumAbs) || areApart(a.SumAbs, b.SumAbs, a.SumAbs) ||
		areApart(a.SumSquares, b.SumSquares, a.SumSquares) || areApart(a.SumFourths, b.SumFourths, a.SumFourths) {
		return false
	}
	return a.NaN == b.NaN && a.Inf == b.Inf && a.Zero == b.Zero && a.Min == b.Min && a.Max == b.Max && a.Octaves == b.Octaves
}

// Export scans the matrix if its files have lost it.
func (e Entry) Export(ctx context.Context) (ledger.Parcel, error) {
	if parcel, err := e.index.ledgerOf(e.matrix.Tensor).Export(keyOf(e.matrix)); err == nil {
		return parcel, nil
	}
	fresh, err := e.index.rebuild(ctx, e.matrix, func(int64) {})
	if err != nil {
		return ledger.Parcel{}, err
	}
	return format.Pack(&fresh.profile, fresh.frames()...), nil
}

// Check fails for a parcel that cannot be that of the matrix.
func (e Entry) Check(parcel ledger.Parcel) error {
	layout := e.matrix.Layout
	finest := FinestLevel(layout)
	if unpackProfile(e.matrix, parcel.Record) == nil || len(parcel.Frames) != firstLevelFrame+lastKeptLevel(layout)-finest+1 {
		return errMisfit
	}
	err := ledger.Decode(parcel.Frames[normsFrame], newNorms(layout).decode)
	for i, frame := range parcel.Frames[firstLevelFrame:] {
		err = errors.Join(err, ledger.Decode(frame, newGrid(layout, finest+i).decode))
	}
	return err
}

// Import saves a parcel that has been checked.
func (e Entry) Import(_ context.Context, parcel ledger.Parcel) error {
	return e.index.ledgerOf(e.matrix.Tensor).Import(keyOf(e.matrix), parcel)
}
