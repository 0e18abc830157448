package render

import "slices"

const (
	longestSheetName = 90
	// Names shrink to this size before any are left out.
	leastSheetName = 7.5
)

// withoutNames is the room that the names of rows and columns leave.
func (s Sheet) withoutNames(p *pen, room rect) rect {
	room.left += min(p.label().widest(s.Down.Names), longestSheetName)
	room.bottom -= min(p.label().widest(s.Across.Names), longestSheetName)
	return room
}

// drawNames writes as many names as fit along the sheet's left and lower edges.
func (s Sheet) drawNames(p *pen, panels []panel) {
	each := func(names []string, t track, upwards bool, place func(along float64) point) {
		stride := int(roundStep(max(leastSheetName/t.step(), 1)))
		style := p.label().anchored(end)
		style.size, style.upwards = min(style.size, float64(stride)*t.step()), upwards
		for i := 0; i < len(names); i += stride {
			p.text(place(t.at(t.first+int64(i))+t.step()/2), style.fit(names[i], longestSheetName), style)
		}
	}
	for i, one := range panels {
		rows, cols := tracksOf(one.Cells, one.frame)
		if one.frame.left == panels[0].frame.left {
			each(s.Down.Names, rows, false, func(y float64) point { return point{one.frame.left - tickLength, y} })
		}
		isBelow := func(other panel) bool { return other.frame.left == one.frame.left }
		if !slices.ContainsFunc(panels[i+1:], isBelow) {
			each(s.Across.Names, cols, true, func(x float64) point { return point{x, one.frame.bottom + tickLength} })
		}
	}
}
