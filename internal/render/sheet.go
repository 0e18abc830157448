package render

import (
	"math"
	"slices"

	"tensormorph/internal/index"
)

// Sheet draws many small heatmaps on one scale, such as a model's layers by its roles.
type Sheet struct {
	Style
	Keys Keys
	Rows []Row
	// Columns is the places in a row. A row with wider tiles says so itself.
	Columns int
	// Groups, if there are any, divide those places from the left.
	Groups []Group
	// Down and Across, where they have names, label the first matrix of each row and the last of each column.
	Down, Across Side
}

// Group is neighbouring columns, such as the layers of an encoder.
type Group struct {
	Label   string
	Columns int
}

// Row is a line of tiles.
type Row struct {
	Label string
	// Heading stands before the captions, and says what they count.
	Heading string
	Tiles   []Tile
	// Columns, if not 0, replaces the Sheet's.
	Columns int
	// Aside keeps the row from setting the range, which one table of positions would stretch until all layers look alike.
	Aside bool
}

// Tile holds one matrix, or several side by side, such as a layer's experts. Without any it is a gap.
type Tile struct {
	Caption  string
	Matrices []Matrix
	// Change is what a ChangeMap draws in their place.
	Change *CellChange
}

func (r Row) hasCaptions() bool {
	return slices.ContainsFunc(r.Tiles, func(tile Tile) bool { return tile.Caption != "" })
}

const (
	captionRoom = 22
	tileGap     = 3
)

// size makes the tiles about square.
func (s Sheet) size() Size {
	const width, roomForTiles, heading = 1800, 1400, 330
	side := clamp(roomForTiles/float64(max(s.Columns, len(s.Rows))), 60, 340)
	height := heading + side*float64(len(s.Rows))
	return Size{Width: width, Height: int(clamp(height, 700, MostSide/2))}
}

// panel is a matrix with its place.
type panel struct {
	Matrix
	frame rect
	zoom  index.Zoom
	aside bool
}

func (s Sheet) draw(p *pen, room rect) error {
	room = s.Keys.draw(p, room)
	room.right -= colorBarRoom
	panels := s.arrange(p, s.withoutNames(p, room))
	s.drawNames(p, panels)
	shading := s.Near
	if slices.ContainsFunc(panels, func(one panel) bool {
		return one.zoom != index.Zoom{} || !p.showsCells(one.frame, one.Cells)
	}) {
		shading = s.Far
	}
	grids := make([]*grid, len(panels))
	for i, one := range panels {
		var err error
		if grids[i], err = one.read(one.zoom, shading); err != nil {
			return err
		}
	}
	if len(grids) == 0 {
		return nil
	}
	colors := s.colouring(p.theme, shading, rangeSetters(panels, grids))
	for i, one := range panels {
		grids[i].paint(p, one.frame, &colors)
	}
	for i, one := range panels {
		grids[i].drawMarks(p, one.frame)
	}
	room.top = panels[0].frame.top
	colors.explain(p, room, grids...)
	return nil
}

// arrange places the matrices.
func (s Sheet) arrange(p *pen, room rect) (panels []panel) {
	s.layOut(p, room, func(row Row, tile Tile, box rect) {
		for _, one := range tile.panels(p, box) {
			one.aside = row.Aside
			panels = append(panels, one)
		}
	})
	return panels
}

// layOut writes the labels and the captions, and gives each tile its box.
func (s Sheet) layOut(p *pen, room rect, place func(Row, Tile, rect)) {
	var labels []string
	if len(s.Groups) > 0 {
		room.top += strip
	}
	free := room.height()
	for _, row := range s.Rows {
		labels = append(labels, row.Label, row.Heading)
		if row.hasCaptions() {
			free -= captionRoom
		}
	}
	height := max(free, room.height()/2) / float64(len(s.Rows))
	captions := captionRoom * min(1, room.height()/2/max(room.height()-free, 1))
	label := p.label().anchored(end)
	label.size = min(label.size, height)
	gutter := min(label.widest(labels)+1, room.width()/4)
	left, top := room.left+gutter+8, room.top
	s.drawGroups(p, point{left, top}, (room.right-left)/float64(s.Columns))

	for _, row := range s.Rows {
		columns := s.Columns
		if row.Columns > 0 {
			columns = row.Columns
		}
		width := (room.right - left) / float64(columns)
		if row.hasCaptions() {
			top += captions
			heading := textStyle{size: label.size, color: p.theme.Text, anchor: end}
			p.text(point{left - 8, top - 9}, heading.fit(row.Heading, gutter), heading)
			row.drawCaptions(p, point{left, top - 9}, width)
		}
		p.text(point{left - 8, top + height/2}, label.fit(row.Label, gutter), label)
		gap := min(tileGap, width/8, height/8)
		for i, tile := range row.Tiles {
			place(row, tile, rect{left + float64(i)*width, top, left + float64(i+1)*width - gap, top + height - gap})
		}
		top += height
	}
}

func (s Sheet) drawGroups(p *pen, at point, columnWidth float64) {
	style := textStyle{size: 11.5, color: p.theme.Text, anchor: middle, bold: true}
	for _, group := range s.Groups {
		width := float64(group.Columns)*columnWidth - tileGap
		p.text(at.moved(width/2, -strip/2), style.fit(group.Label, width), style)
		p.across(at.x, at.x+width, at.y+2, p.theme.Axis)
		at.x += width + tileGap
	}
}

// drawCaptions shrinks and shortens long names. Of numbers that are too close, it writes only some.
func (r Row) drawCaptions(p *pen, at point, width float64) {
	style := textStyle{size: 11, color: p.theme.Text, anchor: middle}
	var widest float64
	for _, tile := range r.Tiles {
		widest = max(widest, style.width(tile.Caption)+2*tileGap)
	}
	stride := 1
	if r.Heading != "" {
		stride = int(roundStep(max(widest/width, 1)))
	} else {
		const leastSize = 8
		style.size = clamp(style.size*width/widest, leastSize, style.size)
	}
	for i := 0; i < len(r.Tiles); i += stride {
		p.text(at.moved((float64(i)+0.5)*width-tileGap/2, 0), style.fit(r.Tiles[i].Caption, float64(stride)*width-tileGap), style)
	}
}

// ColumnsFor sets so many things in a grid of about that width over height, with no gap if it can.
func ColumnsFor(count int, aspect float64) int {
	fewest := max(min(int(math.Round(math.Sqrt(float64(count)*max(aspect, 0)))), count), 1)
	for columns := fewest; 2*columns <= 3*fewest+1; columns++ {
		if count%columns == 0 {
			return columns
		}
	}
	return fewest
}

func (t Tile) panels(p *pen, box rect) []panel {
	count := float64(len(t.Matrices))
	columns := float64(ColumnsFor(len(t.Matrices), box.width()/box.height()))
	rows := math.Ceil(count / columns)
	width, height := box.width()/columns, box.height()/rows
	var gap float64
	if count > 1 && min(width, height) > 6 {
		gap = p.hairline()
	}
	panels := make([]panel, len(t.Matrices))
	for i, matrix := range t.Matrices {
		left, top := box.left+float64(i%int(columns))*width, box.top+float64(i/int(columns))*height
		frame := p.snap(rect{left, top, left + width - gap, top + height - gap})
		panels[i] = panel{Matrix: matrix, frame: frame, zoom: matrix.thumbnailZoom(p.pixels(frame.width()), p.pixels(frame.height()))}
	}
	return panels
}

// thumbnailZoom gives up a little sharpness where that lets the index answer, so that a large model is not read again.
func (m Matrix) thumbnailZoom(width, height int) index.Zoom {
	const mostLevelsLost = 2
	zoom := m.zoomFor(width, height)
	if min(zoom.RowLevel, zoom.ColLevel)+mostLevelsLost < m.IndexLevel {
		return zoom
	}
	return index.Zoom{RowLevel: max(zoom.RowLevel, m.IndexLevel), ColLevel: max(zoom.ColLevel, m.IndexLevel)}
}

func rangeSetters(panels []panel, grids []*grid) []*grid {
	var setters []*grid
	for i, one := range panels {
		if !one.aside {
			setters = append(setters, grids[i])
		}
	}
	if len(setters) == 0 {
		return grids
	}
	return setters
}
