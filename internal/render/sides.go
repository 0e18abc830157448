package render

// Sides draws two matrices on one scale, and their change on its own.
type Sides struct {
	A, B, Change Heatmap
	// Captions stand above the three.
	Captions [3]string
	Keys     Keys
}

func (s Sides) size() Size {
	if s.Change.isVector() {
		return Size{Width: 1600, Height: 1500}
	}
	return Size{Width: 1900, Height: 720}
}

func (s Sides) draw(p *pen, room rect) error {
	room = s.Keys.draw(p, room)
	if s.Change.isVector() {
		return s.drawVectors(p, room)
	}
	const gap = 14
	rows, _ := s.Change.rulers(room)
	room.top += captionRoom
	frame := s.Change.frameIn(p, rect{room.left, room.top, room.left + (room.width()+2*rows.depth(p)-2*colorBarRoom-2*gap)/3, room.bottom})
	frames := []rect{frame, p.snap(frame.moved(frame.width() + gap)), p.snap(frame.moved(2*(frame.width()+gap) + colorBarRoom))}
	heatmaps := []Heatmap{s.A, s.B, s.Change}
	grids, shadings := make([]*grid, len(heatmaps)), make([]Shading, len(heatmaps))
	for i, h := range heatmaps {
		var err error
		if grids[i], shadings[i], err = h.look(p, frame); err != nil {
			return err
		}
	}
	ofValues, ofChange := s.A.colouring(p.theme, shadings[0], grids[:2]), s.Change.colouring(p.theme, shadings[2], grids[2:])
	for i, colors := range []*colouring{&ofValues, &ofValues, &ofChange} {
		s.caption(p, i, point{frames[i].left, frames[i].top - captionRoom/2}, max(frame.width(), colorBarRoom))
		heatmaps[i].show(p, frames[i], grids[i], colors, i == 0)
	}
	ofValues.explain(p, frames[1].tallEnoughIn(room), grids[:2]...)
	ofChange.explain(p, frames[2].tallEnoughIn(room), grids[2])
	return nil
}

func (s Sides) drawVectors(p *pen, room rect) error {
	height := room.height() / 3
	for i, h := range []Heatmap{s.A, s.B, s.Change} {
		top := room.top + float64(i)*height
		s.caption(p, i, point{room.left, top + captionRoom/2}, room.width())
		if err := h.draw(p, rect{room.left, top + captionRoom + 4, room.right, top + height}); err != nil {
			return err
		}
	}
	return nil
}

func (s Sides) caption(p *pen, number int, at point, width float64) {
	style := textStyle{size: 12.5, color: p.theme.Text, bold: true}
	p.text(at, style.fit(s.Captions[number], width), style)
}

func (r rect) moved(x float64) rect { return rect{r.left + x, r.top, r.right + x, r.bottom} }
