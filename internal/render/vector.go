package render

import (
	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/index"
	"tensormorph/internal/tensor"
)

const bandHeight = 44

// lyingDown turns a column into a row. The blocks of either come in the same order.
func (h Heatmap) lyingDown() Heatmap {
	if h.Cells.Rows == 1 {
		return h
	}
	upright := h.Blocks
	h.Blocks = func(cells tensor.Box, zoom index.Zoom) (*index.Blocks, error) {
		return upright(cells.Transposed(), index.Zoom{RowLevel: zoom.ColLevel, ColLevel: zoom.RowLevel})
	}
	if masked := h.Masked; masked != nil {
		h.Masked = func(cells tensor.Box, zoom index.Zoom) ([]float32, error) {
			return masked(cells.Transposed(), index.Zoom{RowLevel: zoom.ColLevel, ColLevel: zoom.RowLevel})
		}
	}
	h.Cells, h.Rows, h.Cols = h.Cells.Transposed(), h.Cols, h.Rows
	return h
}

func (h Heatmap) drawVector(p *pen, room rect) error {
	h = h.lyingDown()
	const numberRoom = 64
	room.left += numberRoom
	_, cols := h.rulers(room)
	room.bottom -= cols.depth(p)
	room = p.snap(room)
	band := p.snap(rect{room.left, room.top, room.right, room.top + min(bandHeight, room.height()/4)})
	zoom := h.zoomFor(p.pixels(band.width()), 1)
	shading := h.Far
	if zoom.ColLevel == 0 {
		shading = h.Near
	}
	g, err := h.read(zoom, shading)
	if err != nil {
		return err
	}
	// The chart shows the largest and the smallest of each block, so that no spike is lost.
	blocks, err := h.Blocks(h.Cells, zoom)
	if err != nil {
		return err
	}
	colors := h.colouring(p.theme, shading, []*grid{g})
	g.paint(p, band, &colors)
	p.outline(band, p.theme.Axis)
	g.drawMarks(p, band)
	colors.explain(p, room, g)

	chart := rect{room.left, band.bottom + 14, room.right, room.bottom}
	g.drawValues(p, chart, blocks, shading)
	_, cols = h.rulers(chart)
	cols.draw(p, chart)
	cols.drawBoundaries(p, band)
	return nil
}

// drawValues gives each block a faint bar from zero, with a dot at its end.
func (g *grid) drawValues(p *pen, frame rect, blocks *index.Blocks, shading Shading) {
	y := Axis{Title: "Value", FromZero: true}
	if shading.IsShare || shading.Ramp == Change {
		y.Title = shading.OfCell
	}
	if g.zoom.ColLevel > 0 {
		y.Title = "Extremes of every " + english.Plural(1<<g.zoom.ColLevel, "value", "")
	}
	var ends []float64
	for _, block := range blocks.Blocks {
		ends = append(ends, block.Min*blocks.Scale, block.Max*blocks.Scale)
	}
	heights := y.scaleFor(ends)
	y.drawUpright(p, frame, heights)
	heightOf := func(value float64) float64 { return frame.bottom - heights.share(value)*frame.height() }
	down, up := p.theme.Negative, p.theme.Positive
	if shading.Ramp.isOfChange() {
		down, up = p.theme.Down, p.theme.Up
	}
	for i, block := range blocks.Blocks {
		box := g.boxOf(i, frame)
		half := box.width() * 0.4
		x, dot := box.middle().x, max(half, 0.9)
		for _, value := range []float64{block.Min, block.Max} {
			if block.Finite == 0 || (value == 0 && block.Min != block.Max) {
				continue
			}
			paint, tip := up, heightOf(value*blocks.Scale)
			if value < 0 {
				paint = down
			}
			p.fill(p.snap(rect{x - half, min(tip, heightOf(0)), x + half, max(tip, heightOf(0))}), faded(paint, 0.25))
			p.fill(p.snap(rect{x - dot, tip - 0.9, x + dot, tip + 0.9}), paint)
		}
	}
}
