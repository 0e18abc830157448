package render

import "slices"

const (
	longestSheetName = 90
	// sheetNamePitch is the room that each name needs along its edge.
	sheetNamePitch = 11
)

// withoutNames is the room that the names of rows and columns leave.
func (s Sheet) withoutNames(p *pen, room rect) rect {
	room.left += min(p.label().widest(s.Down.Names), longestSheetName)
	room.bottom -= min(p.label().widest(s.Across.Names), longestSheetName)
	return room
}

// drawNames writes as many names as fit along the sheet's left and lower edges.
func (s Sheet) drawNames(p *pen, panels []panel) {
	style := p.label().anchored(end)
	each := func(names []string, t track, write func(along float64, name string)) {
		stride := int(roundStep(max(sheetNamePitch/t.step(), 1)))
		for i := 0; i < len(names); i += stride {
			write(t.at(t.first+int64(i))+t.step()/2, style.fit(names[i], longestSheetName))
		}
	}
	for i, one := range panels {
		rows, cols := tracksOf(one.Cells, one.frame)
		if one.frame.left == panels[0].frame.left {
			each(s.Down.Names, rows, func(y float64, name string) { p.text(point{one.frame.left - tickLength, y}, name, style) })
		}
		isBelow := func(other panel) bool { return other.frame.left == one.frame.left }
		if !slices.ContainsFunc(panels[i+1:], isBelow) {
			turned := style
			turned.upwards = true
			each(s.Across.Names, cols, func(x float64, name string) { p.text(point{x, one.frame.bottom + tickLength}, name, turned) })
		}
	}
}
