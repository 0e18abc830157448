package index

import (
	"context"
	"math"
	"slices"
	"sync"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// scanned is all that one pass over a matrix yields.
type scanned struct {
	profile stats.Profile
	levels  []*Grid // from FinestLevel to a single block
	norms   Norms
}

// piece is the result of one step.
type piece struct {
	box tensor.Box
	compute.BlockStats
}

var pieces = sync.Pool{New: func() any { return new(piece) }}

var valueBuffers = sync.Pool{New: func() any { return new([]float64) }}

// summariser fills in a piece.
type summariser func(ctx context.Context, source placement.Source, result *piece) error

func (x *Index) summariseTiles(ctx context.Context, source placement.Source, result *piece) error {
	return x.backend.Summarise(ctx, placement.Piece{Source: source, Box: result.box}, result.BlockStats)
}

// scan reads a matrix once, on all cores. It tells advance of each step's values.
func (x *Index) scan(ctx context.Context, matrix tensor.Matrix, summarise summariser, advance func(values int64)) (*scanned, error) {
	source := compute.SourceOf(matrix, matrix.Whole())
	cut := source.Cut(matrix.Whole())
	level := FinestLevel(matrix.Layout)
	finest, squares := newGrid(matrix.Layout, level), newNorms(matrix.Layout)
	step := func(i int) (*piece, error) {
		result := newPiece(cut.Piece(i))
		return result, summarise(ctx, &source, result)
	}
	fold := func(result *piece) {
		result.addTo(finest, level, squares)
		advance(result.box.Count())
		pieces.Put(result)
	}
	memory := cut.Piece(0).Count() * source.ValueSize()
	if err := schedule.Fold(ctx, x.scheduler, cut.Len(), memory, step, fold); err != nil {
		return nil, err
	}
	result := finish(finest, squares)
	return result, x.findExactExtremes(ctx, matrix, &result.profile)
}

func newPiece(box tensor.Box) *piece {
	result := pieces.Get().(*piece)
	result.box = box
	result.Tiles = resized(result.Tiles, blocksAlong(box.Rows, tileLevel)*blocksAlong(box.Cols, tileLevel))
	result.RowSquares = resized(result.RowSquares, box.Rows)
	result.ColSquares = resized(result.ColSquares, box.Cols)
	return result
}

func resized[T any](buffer []T, length int64) []T {
	return slices.Grow(buffer[:0], int(length))[:length]
}

func (p *piece) addTo(grid *Grid, level int, squares Norms) {
	across := blocksAlong(p.box.Cols, tileLevel)
	for i := range p.Tiles {
		row := p.box.Row + int64(i)/across*stats.TileSide
		col := p.box.Col + int64(i)%across*stats.TileSide
		grid.At(row>>level, col>>level).Merge(&p.Tiles[i])
	}
	addAt(squares.Rows, p.box.Row, p.RowSquares)
	addAt(squares.Cols, p.box.Col, p.ColSquares)
}

func addAt(sums []float64, start int64, terms []float64) {
	if sums == nil {
		return
	}
	sums = sums[start:][:len(terms)]
	for i, term := range terms {
		sums[i] += term
	}
}

// finish builds the pyramid and turns the sums of squares into norms.
func finish(finest *Grid, squares Norms) *scanned {
	result := &scanned{levels: []*Grid{finest}, norms: squares}
	top := finest
	for len(top.Blocks) > 1 {
		top = top.coarser()
		result.levels = append(result.levels, top)
	}
	for _, axis := range [][]float64{squares.Rows, squares.Cols} {
		for i, square := range axis {
			axis[i] = math.Sqrt(square)
		}
	}
	result.profile = stats.Profile{
		Summary:      top.Blocks[0],
		RowNormRatio: stats.NormRatio(result.norms.Rows),
		ColNormRatio: stats.NormRatio(result.norms.Cols),
	}
	return result
}
