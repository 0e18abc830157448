package measure

import (
	"tensormorph/internal/index"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Grid holds the sums of a matrix's tiles.
type Grid struct {
	// Side is that of a block, in values. It is a tile's, but for the long, thin matrices whose index is coarser too.
	Side       int64
	Rows, Cols int64
	Blocks     []stats.Pair // row-major
}

func blockSide(layout tensor.Layout) int64 { return 1 << index.FinestLevel(layout) }

func newGrid(layout tensor.Layout) *Grid {
	side := blockSide(layout)
	grid := &Grid{Side: side, Rows: tensor.CeilDiv(layout.Rows, side), Cols: tensor.CeilDiv(layout.Cols, side)}
	grid.Blocks = make([]stats.Pair, grid.Rows*grid.Cols)
	// A fresh page that is read before it is written faults twice.
	clear(grid.Blocks)
	return grid
}

// At is the block in that row and column of the grid.
func (g *Grid) At(row, col int64) *stats.Pair { return &g.Blocks[row*g.Cols+col] }

// add takes a piece that begins at the corner of a tile.
func (g *Grid) add(measured piece) {
	across := tilesAlong(measured.box.Cols)
	for i := range measured.tiles {
		row := measured.box.Row + int64(i)/across*stats.TileSide
		col := measured.box.Col + int64(i)%across*stats.TileSide
		g.At(row/g.Side, col/g.Side).Merge(&measured.tiles[i])
	}
}

func tilesAlong(length int64) int64 { return tensor.CeilDiv(length, stats.TileSide) }

func total(parts []stats.Pair) (whole stats.Pair) {
	for i := range parts {
		whole.Merge(&parts[i])
	}
	return whole
}
