package metrics

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"tensormorph/internal/plugin"
)

// specimen is a tile for the checks, with the words that let an author rebuild it.
type specimen struct {
	plugin.Tile
	words string
}

// lone is a matrix of one short row.
func lone(values ...float32) specimen {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = fmt.Sprint(value)
	}
	tile := plugin.Tile{Rows: 1, Cols: len(values), MatrixRows: 1, MatrixCols: int64(len(values)), Values: values}
	return specimen{tile, "[" + strings.Join(texts, ", ") + "]"}
}

// noise is normal values in the last corner of a larger matrix, where tiles are ragged.
func noise(rows, cols int, sigma float64) specimen {
	random := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	tile := plugin.Tile{
		Rows: rows, Cols: cols, FirstRow: tileSide, FirstCol: 2 * tileSide,
		MatrixRows: tileSide + int64(rows), MatrixCols: 2*tileSide + int64(cols), Values: make([]float32, rows*cols),
	}
	for i := range tile.Values {
		tile.Values[i] = float32(sigma * random.NormFloat64())
	}
	return specimen{tile, fmt.Sprintf("%d × %d normal values of σ %g", rows, cols, sigma)}
}

// specimens begin with the simplest, so that the first counter-example is one that can be followed on paper.
func specimens() []specimen {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	return []specimen{
		lone(1), lone(-2, 8), lone(0.5, 3, -40), lone(0, float32(math.Copysign(0, -1))), lone(nan), lone(inf, 6, -inf, nan),
		noise(3, 127, 0.02), noise(tileSide, 1, 30), noise(tileSide, tileSide, 1),
	}
}

// extremes must be survived, but may round so badly that no grouping agrees with another.
func extremes() []specimen {
	return []specimen{lone(math.MaxFloat32, -math.MaxFloat32), lone(math.SmallestNonzeroFloat32)}
}

// quartered is one matrix, whole and as the four ragged tiles that the grid cuts it into.
func quartered() (whole specimen, quarters []specimen) {
	const rows, cols = tileSide + 3, tileSide + 70
	whole = noise(rows, cols, 1)
	whole.FirstRow, whole.FirstCol, whole.MatrixRows, whole.MatrixCols = 0, 0, rows, cols
	for i := range whole.Values {
		whole.Values[i] *= 1 + float32(i/cols)/8 + float32(i%cols)/32 // so that no two quarters are alike
	}
	whole.words = fmt.Sprintf("a matrix of %d × %d", rows, cols)
	for top := 0; top < rows; top += tileSide {
		for left := 0; left < cols; left += tileSide {
			tile := whole.Tile
			tile.FirstRow, tile.FirstCol, tile.Values = int64(top), int64(left), nil
			tile.Rows, tile.Cols = min(tileSide, rows-top), min(tileSide, cols-left)
			for row := range tile.Rows {
				tile.Values = append(tile.Values, whole.Values[(top+row)*cols+left:][:tile.Cols]...)
			}
			quarters = append(quarters, specimen{Tile: tile})
		}
	}
	return whole, quarters
}
