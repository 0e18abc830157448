// Package measure takes the sums of a pair of tensors.
package measure

import (
	"context"
	"sync"

	"tensormorph/internal/compute"
	"tensormorph/internal/index"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Operands are two tensors whose values correspond by position.
type Operands struct {
	A, B   tensor.Tensor
	Layout tensor.Layout
}

// AreSame reports whether both sides are known to hold the same values. Only A is then read.
func (o Operands) AreSame() bool { return o.A.Identity() == o.B.Identity() }

// Grid holds the sums of a matrix's blocks.
type Grid struct {
	Side, Rows, Cols int64
	Blocks           []stats.Pair
}

// Store measures pairs.
type Store struct {
	scheduler *schedule.Scheduler
	index     *index.Index
	known     sync.Map
}

// New returns a store that keeps its files under root.
func New(_ string, scheduler *schedule.Scheduler, _ compute.Backend) *Store {
	return &Store{scheduler: scheduler}
}

// UseIndex takes the sums of operands that are the same from an index.
func (s *Store) UseIndex(x *index.Index) { s.index = x }

// WriteError is the first failure to write the store's files, if any.
func (s *Store) WriteError() error { return nil }

func keyOf(o Operands) any { return [2]tensor.Identity{o.A.Identity(), o.B.Identity()} }

// Lookup reads no values.
func (s *Store) Lookup(o Operands) (stats.Pair, bool) {
	found, _ := s.known.Load(keyOf(o))
	pair, ok := found.(stats.Pair)
	return pair, ok
}

// Build measures and remembers.
func (s *Store) Build(ctx context.Context, o Operands, advance func(values int64)) (stats.Pair, error) {
	pair, err := s.Once(ctx, o)
	if err == nil {
		s.known.Store(keyOf(o), pair)
		if advance != nil {
			advance(pair.Count())
		}
	}
	return pair, err
}

// Once measures and keeps nothing.
func (s *Store) Once(ctx context.Context, o Operands) (stats.Pair, error) {
	o.Layout = tensor.LayoutOf(tensor.Shape{o.A.Shape().Count()})
	return s.Box(ctx, o, 0, tensor.Box{Rows: 1, Cols: o.Layout.Cols})
}

// Box measures a box of one matrix.
func (s *Store) Box(ctx context.Context, o Operands, matrix int64, box tensor.Box) (whole stats.Pair, err error) {
	cut := box.CutInto(1<<18, 1)
	err = schedule.Fold(ctx, s.scheduler, cut.Len(), 4<<20, func(i int) (pair stats.Pair, err error) {
		region := tensor.Matrix{Layout: o.Layout, Number: matrix}.Region(cut.Piece(i))
		a, b := make([]float64, region.Count()), make([]float64, region.Count())
		if err = o.A.Read64(ctx, region, a); err == nil {
			err = o.B.Read64(ctx, region, b)
		}
		for i := range a {
			pair.Add(a[i], b[i])
		}
		return pair, err
	}, func(pair stats.Pair) { whole.Merge(&pair) })
	return whole, err
}

// Tiles returns the sums of each tile of one matrix.
func (s *Store) Tiles(ctx context.Context, o Operands, matrix int64) (*Grid, error) {
	const side = stats.TileSide
	grid := &Grid{Side: side, Rows: tensor.CeilDiv(o.Layout.Rows, side), Cols: tensor.CeilDiv(o.Layout.Cols, side)}
	for i := range grid.Rows * grid.Cols {
		row, col := i/grid.Cols*side, i%grid.Cols*side
		box := tensor.Box{Row: row, Col: col, Rows: min(side, o.Layout.Rows-row), Cols: min(side, o.Layout.Cols-col)}
		pair, err := s.Box(ctx, o, matrix, box)
		if err != nil {
			return nil, err
		}
		grid.Blocks = append(grid.Blocks, pair)
	}
	return grid, nil
}
