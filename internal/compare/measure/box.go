package measure

import (
	"context"

	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Box returns the sums of a box of one matrix. If the matrix is measured, only the box's edges are read; if not, the
// box is, and no more.
func (s *Store) Box(ctx context.Context, o Operands, matrix int64, box tensor.Box) (stats.Pair, error) {
	var sums stats.Pair
	if err := o.checkBox(matrix, box); err != nil {
		return sums, err
	}
	unread := []tensor.Box{box}
	if inner := wholeBlocksIn(box, o.Layout); inner.Count() > 0 && s.isMeasured(o, matrix) {
		grid, err := s.Tiles(ctx, o, matrix)
		if err != nil {
			return sums, err
		}
		sums, unread = grid.sumOf(inner), around(inner, box)
	}
	for _, part := range unread {
		if err := s.addValues(ctx, o, matrix, part, &sums); err != nil {
			return stats.Pair{}, err
		}
	}
	return sums, nil
}

func (s *Store) isMeasured(o Operands, matrix int64) bool {
	if s.leavesToIndex(o) {
		_, found := s.index.Lookup(o.A, o.Layout)
		return found
	}
	place := s.placeOf(o)
	return place.Lookup(place.key(matrix)) != nil
}

// addValues reads a box and adds it to sums.
func (s *Store) addValues(ctx context.Context, o Operands, matrix int64, box tensor.Box, sums *stats.Pair) error {
	if box.Count() == 0 {
		return nil
	}
	return s.scan(ctx, o, matrix, box, func(measured piece) {
		part := total(measured.tiles)
		sums.Merge(&part)
	})
}

// wholeBlocksIn is the part of a box that whole blocks cover. One that the matrix's edge cuts short is whole too.
func wholeBlocksIn(box tensor.Box, layout tensor.Layout) (inner tensor.Box) {
	side := blockSide(layout)
	along := func(start, length, edge int64) (int64, int64) {
		first, end := tensor.CeilDiv(start, side)*side, start+length
		if end < edge {
			end -= end % side
		}
		return first, max(end-first, 0)
	}
	inner.Row, inner.Rows = along(box.Row, box.Rows, layout.Rows)
	inner.Col, inner.Cols = along(box.Col, box.Cols, layout.Cols)
	return inner
}

// sumOf takes a box of whole blocks.
func (g *Grid) sumOf(box tensor.Box) (sums stats.Pair) {
	for row := box.Row; row < box.Row+box.Rows; row += g.Side {
		for col := box.Col; col < box.Col+box.Cols; col += g.Side {
			sums.Merge(g.At(row/g.Side, col/g.Side))
		}
	}
	return sums
}

// around is what lies of outer above, below, left and right of inner.
func around(inner, outer tensor.Box) []tensor.Box {
	bottom, right := inner.Row+inner.Rows, inner.Col+inner.Cols
	return []tensor.Box{
		{Row: outer.Row, Col: outer.Col, Rows: inner.Row - outer.Row, Cols: outer.Cols},
		{Row: bottom, Col: outer.Col, Rows: outer.Row + outer.Rows - bottom, Cols: outer.Cols},
		{Row: inner.Row, Col: outer.Col, Rows: inner.Rows, Cols: inner.Col - outer.Col},
		{Row: inner.Row, Col: right, Rows: inner.Rows, Cols: outer.Col + outer.Cols - right},
	}
}
