package render

import (
	"image/color"
	"math"
	"slices"

	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// ChangeMap has a cell for each tensor or group of them, such as a model's layers by its roles.
type ChangeMap struct {
	// Sheet places the cells, which are its tiles' Changes.
	Sheet
}

// CellState is what is known of a cell.
type CellState int

// The states.
const (
	Changed CellState = iota
	Unchanged
	Corrupted
	// Worded has no figures, and Words that say why.
	Worded
)

// CellChange is what became of the tensors of a cell.
type CellChange struct {
	State CellState
	// RelF is +Inf for a change from all zeros.
	RelF, Participation float64
	// Words go from the fullest to the shortest.
	Words []string
}

func (m ChangeMap) size() Size {
	const width, heading, rowHeight = 1700, 300, 56
	captioned := 0
	for _, row := range m.Rows {
		if row.hasCaptions() {
			captioned++
		}
	}
	return Size{Width: width, Height: int(clamp(float64(heading+rowHeight*len(m.Rows)+36*captioned), 520, MostSide/2))}
}

func (m ChangeMap) draw(p *pen, room rect) error { //nolint:unparam // other Drawings read values, which can fail
	room = m.Keys.draw(p, room)
	room.right -= colorBarRoom
	colors, figures := m.colouring(p.theme)
	top := math.Inf(1)
	m.layOut(p, room, func(_ Row, tile Tile, box rect) {
		if tile.Change != nil {
			top = min(top, box.top)
			tile.Change.draw(p, p.snap(box), &colors)
		}
	})
	if len(figures.figures) > 0 {
		room.top = top
		colors.drawBar(p, room, []*grid{figures})
	}
	return nil
}

// colouring spans the cells that changed, within three decades of the largest.
func (m ChangeMap) colouring(theme *Theme) (colouring, *grid) {
	figures := &grid{cells: tensor.Box{Rows: 1, Cols: 1}}
	for _, row := range m.Rows {
		for _, tile := range row.Tiles {
			switch cell := tile.Change; {
			case cell == nil:
			case cell.State == Unchanged:
				figures.hasZeros = true
			case cell.State == Changed && cell.RelF > 0 && stats.IsFinite(cell.RelF):
				figures.figures = append(figures.figures, cell.RelF)
			}
		}
	}
	style := m.Style
	if style.Range == nil {
		const leastSpan, mostSpan = 2, 1000
		style.Range = &Range{1.0 / mostSpan, 1}
		if len(figures.figures) > 0 {
			high := slices.Max(figures.figures)
			style.Range = &Range{rounded(clamp(slices.Min(figures.figures), high/mostSpan, high/leastSpan), 2), rounded(high, 2)}
		}
		if style.Spacing == Linear {
			style.Range.Low = 0
		}
	}
	colors := style.colouring(theme, Shading{OfCell: "relf", InPercent: true}, nil)
	colors.zero = unchangedColor
	return colors, figures
}

func (c *CellChange) draw(p *pen, box rect, colors *colouring) {
	ground, lines := p.theme.Background, c.Words
	switch c.State {
	case Changed:
		ground = colors.ramp.at(colors.share(c.RelF))
		lines = []string{"from 0"}
		if stats.IsFinite(c.RelF) {
			lines = []string{spell(100*c.RelF, 2)}
		}
		// The sign is in every cell or in none.
		if stats.IsFinite(c.RelF) && box.width() >= printedCell {
			lines = []string{lines[0] + "%", lines[0]}
		}
	case Unchanged:
		ground, lines = unchangedColor, []string{"0"}
	case Corrupted:
		ground, lines = nonFiniteColor, []string{"NaN or Inf", "NaN", "!"}
	case Worded:
	}
	p.fill(box, ground)
	style := textStyle{size: min(11, box.height()*0.6), color: inkOn(ground), anchor: middle}
	if c.State == Worded || c.State == Unchanged {
		p.outline(box.inset(p.hairline()), p.theme.Border)
		style.color = mix(ground, style.color, 0.6)
	}
	if c.State == Changed && stats.IsFinite(c.Participation) {
		box = c.drawParticipation(p, box, style.color)
	}
	const leastSize = 6
	if fits := slices.IndexFunc(lines, func(words string) bool { return style.width(words)+2 <= box.width() }); fits >= 0 && style.size >= leastSize {
		p.text(box.middle(), lines[fits], style)
	}
}

// drawParticipation puts a bar along the foot of a cell, and returns the room above it.
func (c *CellChange) drawParticipation(p *pen, box rect, ink color.NRGBA) rect {
	pad := min(3, box.width()/8, box.height()/8)
	track := rect{box.left + pad, box.bottom - 2*pad, box.right - pad, box.bottom - pad}
	p.fill(p.snap(track), faded(ink, 0.2))
	track.right = track.left + track.width()*clamp(c.Participation, 0, 1)
	p.fill(p.snap(track), faded(ink, 0.85))
	box.bottom -= pad
	return box
}
