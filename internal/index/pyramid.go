package index

import (
	"math/bits"

	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// At level L a block is 2^L × 2^L values, so that tiles are the blocks of tileLevel.
const tileLevel = 7

// FinestLevel is the finest level that the index keeps for a layout. That is the tiles, unless the matrix is so
// long and thin that their statistics would rival its values in size.
func FinestLevel(layout tensor.Layout) int {
	const alwaysAffordable, fewestValuesPerBlock = 1024, 4096
	affordable := max(alwaysAffordable, layout.Rows*layout.Cols/fewestValuesPerBlock)
	level := tileLevel
	for blocksAlong(layout.Rows, level)*blocksAlong(layout.Cols, level) > affordable {
		level++
	}
	return level
}

// coarsestLevel is the level at which one block covers the matrix.
func coarsestLevel(layout tensor.Layout) int {
	return max(FinestLevel(layout), bits.Len64(uint64(max(layout.Rows, layout.Cols, 1)-1)))
}

func blocksAlong(length int64, level int) int64 { return tensor.CeilDiv(length, 1<<level) }

// Grid is one level of a matrix's pyramid.
type Grid struct {
	Rows, Cols int64
	Blocks     []stats.Summary // row-major
}

func newGrid(layout tensor.Layout, level int) *Grid {
	return gridOf(blocksAlong(layout.Rows, level), blocksAlong(layout.Cols, level))
}

func gridOf(rows, cols int64) *Grid {
	return &Grid{Rows: rows, Cols: cols, Blocks: totals[stats.Summary](rows * cols)}
}

// totals returns zeros that are going to be added to. Fresh memory is written first, because a page that is read first
// faults twice, and the second time interrupts every core.
func totals[T any](count int64) []T {
	zeros := make([]T, count)
	clear(zeros)
	return zeros
}

// At is the block in that row and column of the grid.
func (g *Grid) At(row, col int64) *stats.Summary { return &g.Blocks[row*g.Cols+col] }

// coarser merges the grid's blocks two by two along both axes.
func (g *Grid) coarser() *Grid {
	merged := gridOf(blocksAlong(g.Rows, 1), blocksAlong(g.Cols, 1))
	for row := range g.Rows {
		for col := range g.Cols {
			merged.At(row/2, col/2).Merge(g.At(row, col))
		}
	}
	return merged
}

// Norms is the L2 norm of each row and each column of a matrix, over its finite values. A vector has none, and
// nor has an axis longer than longestNormAxis.
type Norms struct {
	Rows, Cols []float64
}

const longestNormAxis = 1 << 22

func newNorms(layout tensor.Layout) Norms {
	along := func(length int64) []float64 {
		if layout.ColAxis == 0 || length > longestNormAxis {
			return nil
		}
		return totals[float64](length)
	}
	return Norms{Rows: along(layout.Rows), Cols: along(layout.Cols)}
}
