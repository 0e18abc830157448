package cpu

import (
	"tensormorph/internal/compute"
	"tensormorph/internal/stats"
)

const tileSide = stats.TileSide

// region is a part of a block, at most one tile high, with the parts of the result that it adds to.
type region struct {
	compute.Block
	compute.BlockStats
	valueSize int
}

// forEachBand clears the sums of out, and calls visit with each row of tiles from the top.
func forEachBand(block compute.Block, out compute.BlockStats, visit func(band region)) {
	clear(out.RowSquares)
	clear(out.ColSquares)
	if block.Cols == 0 {
		return
	}
	across := tilesIn(block.Cols)
	band := region{Block: block, BlockStats: out, valueSize: block.DType.Bits() / 8}
	for top := 0; top < block.Rows; top += tileSide {
		band.Data = block.Data[top*block.Pitch:]
		band.Rows = min(tileSide, block.Rows-top)
		band.Tiles = out.Tiles[top/tileSide*across:][:across]
		band.RowSquares = out.RowSquares[top:][:band.Rows]
		visit(band)
	}
}

// tilesIn is the number of tiles that cover a length.
func tilesIn(length int) int { return (length + tileSide - 1) / tileSide }

// tiles returns count tiles of r from the one at index first, or as many as there are.
func (r region) tiles(first, count int) region {
	left := first * tileSide
	r.Data = r.Data[left*r.valueSize:]
	r.Cols = min(count*tileSide, r.Cols-left)
	r.Tiles = r.Tiles[first:][:tilesIn(r.Cols)]
	r.ColSquares = r.ColSquares[left:][:r.Cols]
	return r
}

// row returns the bytes of one row.
func (r *region) row(index int) []byte { return r.Data[index*r.Pitch:][:r.Cols*r.valueSize] }
