package index

import (
	"context"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/ledger"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Published is an index that came with a model. Nothing is copied from it into this machine's files, so a mistake in
// trusting it does not outlive it.
type Published interface {
	// Record is nil for a matrix that it does not have.
	Record(matrix tensor.Matrix) []byte
	Frame(ctx context.Context, matrix tensor.Matrix, number int) ([]byte, error)
}

// Consult lets a published index answer for what this machine's lacks, until stop is called.
func (x *Index) Consult(one Published) (stop func()) {
	x.consulting.Lock()
	defer x.consulting.Unlock()
	x.published = append(slices.Clone(x.published), one)
	return func() {
		x.consulting.Lock()
		defer x.consulting.Unlock()
		x.published = slices.DeleteFunc(slices.Clone(x.published), func(other Published) bool { return other == one })
	}
}

func (x *Index) consulted() []Published {
	x.consulting.RLock()
	defer x.consulting.RUnlock()
	return x.published
}

// profileOf is nil for a matrix that is not indexed.
func (x *Index) profileOf(matrix tensor.Matrix) *stats.Profile {
	if own := x.ledgerOf(matrix.Tensor).Lookup(keyOf(matrix)); own != nil {
		return own
	}
	for _, one := range x.consulted() {
		if profile := unpackProfile(matrix, one.Record(matrix)); profile != nil {
			return profile
		}
	}
	return nil
}

// unpackProfile is nil for bytes that cannot be the profile of the matrix.
func unpackProfile(matrix tensor.Matrix, record []byte) *stats.Profile {
	if record == nil {
		return nil
	}
	profile, err := format.Unpack(record)
	if err != nil || profile.Count() != matrix.Whole().Count() {
		return nil
	}
	return profile
}

// readFrame decodes a frame, or else scans the matrix and returns the result. Whoever found remote values indexed has
// asked for no download, so those are refused.
func (x *Index) readFrame(
	ctx context.Context, matrix tensor.Matrix, number int, decode func(*ledger.Decoder),
) (fresh *scanned, err error) {
	if x.ledgerOf(matrix.Tensor).Read(keyOf(matrix), number, decode) == nil {
		return nil, nil
	}
	for _, one := range x.consulted() {
		if frame, err := one.Frame(ctx, matrix, number); err == nil && ledger.Decode(frame, decode) == nil {
			return nil, nil
		}
	}
	if ctx.Err() == nil && matrix.Tensor.Cost().Remote > 0 && x.profileOf(matrix) != nil {
		return nil, fault.New("", "the tiles of this tensor cannot be read from its index, and its values are remote").
			WithCure("try again, or fetch the tensor")
	}
	return x.rebuild(ctx, matrix, func(int64) {})
}
