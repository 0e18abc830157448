package render

import (
	"math"
	"slices"

	"tensormorph/internal/index"
	"tensormorph/internal/tensor"
)

// Heatmap draws one matrix. A single row or column is a band of colour above a chart of its values.
type Heatmap struct {
	Matrix
	Style
	Keys       Keys
	Rows, Cols Side
}

const (
	largestCell = 110
	// visibleCell is the area in pixels from which a cell can be made out.
	visibleCell = 6
	// printedCell is the width from which a cell prints its value.
	printedCell    = 45
	leastFrameSide = 20
)

func (h Heatmap) isVector() bool { return min(h.Cells.Rows, h.Cells.Cols) == 1 && h.Cells.Count() > 1 }

func (h Heatmap) size() Size {
	switch aspect := float64(h.Cells.Cols) / float64(h.Cells.Rows); {
	case !h.isVector() && max(h.Cells.Rows, h.Cells.Cols) <= 3:
		return Size{Width: 640, Height: 480}
	case h.isVector() || h.Cells.Rows <= 3:
		return Size{Width: 1600, Height: 800}
	case aspect < 0.7:
		return Size{Width: 1300, Height: 1500}
	case aspect < 1.3:
		return Size{Width: 1400, Height: 1320}
	}
	return usualSize
}

func (h Heatmap) draw(p *pen, room rect) error {
	room = h.Keys.draw(p, room)
	room.right -= colorBarRoom
	if h.isVector() {
		return h.drawVector(p, room)
	}
	frame := h.frameIn(p, room)
	g, shading, err := h.look(p, frame)
	if err != nil {
		return err
	}
	colors := h.colouring(p.theme, shading, []*grid{g})
	h.show(p, frame, g, &colors, true)
	colors.explain(p, frame.tallEnoughIn(room), g)
	return nil
}

// look reads the blocks that fill a frame, in the shading that suits their size.
func (h Heatmap) look(p *pen, frame rect) (*grid, Shading, error) {
	zoom := h.zoomFor(p.pixels(frame.width()), p.pixels(frame.height()))
	shading := h.Far
	if zoom == (index.Zoom{}) && p.showsCells(frame, h.Cells) {
		shading = h.Near
	} else {
		zoom = index.Zoom{RowLevel: max(zoom.RowLevel, h.FarLevel), ColLevel: max(zoom.ColLevel, h.FarLevel)}
	}
	g, err := h.read(zoom, shading)
	return g, shading, err
}

func (h Heatmap) show(p *pen, frame rect, g *grid, colors *colouring, withRowRuler bool) {
	g.paint(p, frame, colors)
	p.outline(frame, p.theme.Axis)
	rows, cols := h.rulers(frame)
	for _, r := range []ruler{rows, cols} {
		if withRowRuler || !r.isRows {
			r.draw(p, frame)
		}
		r.drawBoundaries(p, frame)
	}
	if cols.step() >= printedCell && rows.step() >= lineHeight {
		g.print(p, frame, colors)
	}
	g.drawMarks(p, frame)
}

// tallEnoughIn lengthens a flat frame for the colour bar beside it.
func (r rect) tallEnoughIn(room rect) rect {
	r.bottom = max(r.bottom, min(room.bottom, r.top+2*largestCell))
	return r
}

// showsCells reports whether single cells can be made out when they fill a frame.
func (p *pen) showsCells(frame rect, cells tensor.Box) bool {
	return frame.width()*frame.height()*p.density*p.density >= visibleCell*float64(cells.Count())
}

// explain draws the colour bar, unless no value is finite.
func (c *colouring) explain(p *pen, beside rect, grids ...*grid) {
	if slices.ContainsFunc(grids, func(g *grid) bool { return slices.Min(g.nonFinite) < 1 }) {
		c.drawBar(p, beside, grids)
	}
}

func (h Heatmap) rulers(frame rect) (rows, cols ruler) {
	rowTrack, colTrack := tracksOf(h.Cells, frame)
	return ruler{Side: h.Rows, track: rowTrack, isRows: true}, ruler{Side: h.Cols, track: colTrack}
}

// frameIn leaves room for the rulers. Cells are square where that wastes little, and are otherwise stretched.
func (h Heatmap) frameIn(p *pen, room rect) rect {
	rows, cols := h.rulers(room)
	room.left += rows.depth(p)
	room.bottom -= cols.depth(p)
	rows, cols = h.rulers(room)
	height, width := min(rows.step(), largestCell), min(cols.step(), largestCell)
	const mostStretchAvoided = 1.2
	if side := min(height, width); max(height, width) < mostStretchAvoided*side {
		height, width = side, side
	}
	room.right = room.left + max(width*float64(h.Cells.Cols), leastFrameSide)
	room.bottom = room.top + max(height*float64(h.Cells.Rows), leastFrameSide)
	return p.snap(room)
}

// print writes each cell's figure, with as many digits as fit.
func (g *grid) print(p *pen, frame rect, colors *colouring) {
	for block, figure := range g.figures {
		if g.veil(block) == 1 {
			continue
		}
		box := g.boxOf(block, frame)
		style := textStyle{size: 10.5, color: inkOn(colors.colorOf(g, block)), anchor: middle}
		for digits := int(math.Min(box.width()/15, 6)); digits > 0; digits-- {
			if written := spell(figure, digits); style.width(written)+4 <= box.width() {
				p.text(box.middle(), written, style)
				break
			}
		}
	}
}
