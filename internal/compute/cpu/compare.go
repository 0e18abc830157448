package cpu

import (
	"tensormorph/internal/compute"
	"tensormorph/internal/stats"
)

func (portable) Compare(a, b compute.Block, tiles []stats.Pair) {
	forEachPanel(a, b, tiles, 1, func(a, b compute.Block, tiles []stats.Pair) { tiles[0] = compareTile(a, b) })
}

// forEachPanel visits runs of at most length tiles that lie side by side, in the order of the tiles.
func forEachPanel(a, b compute.Block, tiles []stats.Pair, length int, visit func(a, b compute.Block, tiles []stats.Pair)) {
	width := length * tileSide
	for row := 0; row < a.Rows; row += tileSide {
		for col := 0; col < a.Cols; col += width {
			count := tilesIn(min(width, a.Cols-col))
			visit(a.Cut(row, col, tileSide, width), b.Cut(row, col, tileSide, width), tiles[:count])
			tiles = tiles[count:]
		}
	}
}

func compareTile(a, b compute.Block) (pair stats.Pair) {
	var rowA, rowB [tileSide]float64
	for row := range a.Rows {
		widen(a.DType, a.Data[row*a.Pitch:], rowA[:a.Cols])
		widen(b.DType, b.Data[row*b.Pitch:], rowB[:a.Cols])
		pair.AddAll(rowA[:a.Cols], rowB[:a.Cols])
	}
	return pair
}
