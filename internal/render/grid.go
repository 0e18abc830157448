package render

import (
	"image"
	"image/color"
	"math"

	"tensormorph/internal/index"
	"tensormorph/internal/tensor"
)

// Matrix is the values behind a heatmap.
type Matrix struct {
	// Cells is the part that is drawn.
	Cells tensor.Box
	// Blocks summarises some of those cells.
	Blocks func(cells tensor.Box, zoom index.Zoom) (*index.Blocks, error)
	// FarLevel is the finest level for a heatmap whose cells cannot be made out.
	FarLevel int
	// IndexLevel is the finest level at which Blocks reads no values.
	IndexLevel int
	// OnlyIndexed says that there are no values, so that IndexLevel is the finest of all.
	OnlyIndexed bool
	// Outliers are the magnitudes above this, which get a ring. 0 marks none.
	Outliers float64
	// Masked, if not nil, gives the share of each of those blocks that a mask hides.
	Masked func(cells tensor.Box, zoom index.Zoom) ([]float32, error)
}

// zoomFor is the finest zoom whose blocks still take a pixel each, so that none goes unseen.
func (m Matrix) zoomFor(width, height int) index.Zoom {
	level := func(cells int64, pixels int) int {
		fitting := int(max(math.Ceil(math.Log2(float64(cells)/float64(pixels))), 0))
		if m.OnlyIndexed {
			return max(fitting, m.IndexLevel)
		}
		return fitting
	}
	return index.Zoom{RowLevel: level(m.Cells.Rows, height), ColLevel: level(m.Cells.Cols, width)}
}

// grid is one figure for each block of a matrix.
type grid struct {
	cells  tensor.Box
	zoom   index.Zoom
	window tensor.Box // counted in blocks
	// figures holds the NaN or Inf itself for a block of one such value.
	figures []float64
	// nonFinite is each block's share of NaN and Inf.
	nonFinite []float32
	// masked is each block's share of masked cells, if there is a mask.
	masked []float32
	// leans is each block's direction, for the size of a change.
	leans    []float32
	marks    []mark
	hasZeros bool
}

// read asks for a strip at a time, since a block takes much more memory than its figure.
func (m Matrix) read(zoom index.Zoom, shading Shading) (*grid, error) {
	g := &grid{cells: m.Cells, zoom: zoom}
	g.window.Row, g.window.Rows = blockRun(m.Cells.Row, m.Cells.Rows, zoom.RowLevel)
	g.window.Col, g.window.Cols = blockRun(m.Cells.Col, m.Cells.Cols, zoom.ColLevel)
	g.figures, g.nonFinite = make([]float64, 0, g.window.Count()), make([]float32, 0, g.window.Count())
	const blocksPerStrip = 1 << 17
	stripRows := max(blocksPerStrip/g.window.Cols, 1)
	for first := g.window.Row; first < g.window.Row+g.window.Rows; first += stripRows {
		strip := m.Cells
		strip.Row = max(first<<zoom.RowLevel, m.Cells.Row)
		strip.Rows = min((first+stripRows)<<zoom.RowLevel, m.Cells.Row+m.Cells.Rows) - strip.Row
		blocks, err := m.Blocks(strip, zoom)
		if err != nil {
			return nil, err
		}
		if m.Masked != nil {
			shares, err := m.Masked(strip, zoom)
			if err != nil {
				return nil, err
			}
			g.masked = append(g.masked, shares...)
		}
		for i := range blocks.Blocks {
			g.add(&blocks.Blocks[i], blocks.Scale, shading, m.Outliers)
		}
	}
	return g, nil
}

func blockRun(firstCell, cells int64, level int) (first, count int64) {
	first = firstCell >> level
	return first, (firstCell+cells-1)>>level - first + 1
}

func (g *grid) add(block *index.Block, scale float64, shading Shading, outliers float64) {
	figure := shading.Figure(block) * scale
	if block.Finite == 0 {
		figure = block.LoneNonFinite
	} else if figure == 0 && g.veil(len(g.figures)) < 1 {
		g.hasZeros = true
	}
	if block.NonFinite > 0 && !g.isAmidNonFinite(len(g.figures)) {
		g.marks = append(g.marks, mark{block: len(g.figures), nonFinite: true, weight: float64(block.NonFinite)})
	}
	if peak := math.Abs(block.Extreme()) * scale; outliers > 0 && peak > outliers {
		g.marks = append(g.marks, mark{block: len(g.figures), weight: peak / outliers})
	}
	if shading.Ramp == ChangeSize {
		g.leans = append(g.leans, leanOf(block))
	}
	g.figures = append(g.figures, figure)
	g.nonFinite = append(g.nonFinite, float32(float64(block.NonFinite)/float64(block.Finite+block.NonFinite)))
}

// isAmidNonFinite spares most blocks of a stretch of NaN their marks, which could be tens of millions.
func (g *grid) isAmidNonFinite(block int) bool {
	const markSpacing = 8
	width := int(g.window.Cols)
	row, col := block/width, block%width
	return row%markSpacing > 0 && col > 0 && g.nonFinite[block-1] > 0 && g.nonFinite[block-width] > 0
}

// blockSides are those of a block, which the matrix may cut short.
func (g *grid) blockSides() (rows, cols int64) {
	return min(1<<g.zoom.RowLevel, g.cells.Rows), min(1<<g.zoom.ColLevel, g.cells.Cols)
}

// boxOf is where a block lies when the grid fills a frame.
func (g *grid) boxOf(block int, frame rect) rect {
	row, col := g.window.Row+int64(block)/g.window.Cols, g.window.Col+int64(block)%g.window.Cols
	rows, cols := tracksOf(g.cells, frame)
	return rect{
		left: cols.at(col << g.zoom.ColLevel), right: cols.at((col + 1) << g.zoom.ColLevel),
		top: rows.at(row << g.zoom.RowLevel), bottom: rows.at((row + 1) << g.zoom.RowLevel),
	}
}

// track places the cells of one axis.
type track struct {
	first, cells  int64
	start, length float64
}

func tracksOf(cells tensor.Box, frame rect) (rows, cols track) {
	return track{cells.Row, cells.Rows, frame.top, frame.height()}, track{cells.Col, cells.Cols, frame.left, frame.width()}
}

// at is where a cell begins, or the track's nearer end.
func (t track) at(cell int64) float64 {
	return t.start + t.step()*float64(min(max(cell-t.first, 0), t.cells))
}

func (t track) step() float64 { return t.length / float64(t.cells) }

// blend is the two blocks under a pixel, and the second's share of it.
type blend struct {
	first, second int
	share         float64
}

// blends mix by area, or else blocks of 1.3 pixels would show as false stripes.
func blends(firstCell, cells int64, level, pixels int) []blend {
	_, blocks := blockRun(firstCell, cells, level)
	side := float64(int64(1) << level)
	offset, step := float64(firstCell%(1<<level))/side, float64(cells)/side/float64(pixels)
	all := make([]blend, pixels)
	for pixel := range all {
		from := offset + float64(pixel)*step
		first := min(int(from), int(blocks)-1)
		all[pixel] = blend{first, min(first+1, int(blocks)-1), clamp((from+step-float64(first)-1)/step, 0, 1)}
	}
	return all
}

// paint fills a frame, which lies on the edges of pixels.
func (g *grid) paint(p *pen, frame rect, colors *colouring) {
	pixels := image.NewRGBA(image.Rect(0, 0, p.pixels(frame.width()), p.pixels(frame.height())))
	shades := make([]color.NRGBA, len(g.figures))
	for block := range shades {
		shades[block] = colors.colorOf(g, block)
	}
	across := blends(g.cells.Col, g.cells.Cols, g.zoom.ColLevel, pixels.Rect.Dx())
	for y, row := range blends(g.cells.Row, g.cells.Rows, g.zoom.RowLevel, pixels.Rect.Dy()) {
		upper, lower := shades[row.first*int(g.window.Cols):], shades[row.second*int(g.window.Cols):]
		for x, col := range across {
			above := mix(upper[col.first], upper[col.second], col.share)
			below := mix(lower[col.first], lower[col.second], col.share)
			shade := mix(above, below, row.share)
			if g.masked != nil {
				shade = mix(shade, p.hatchAt(x, y), g.veilAt(row, col))
			}
			pixels.SetRGBA(x, y, color.RGBA(shade))
		}
	}
	p.image(frame, pixels)
}
