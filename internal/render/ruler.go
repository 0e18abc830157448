package render

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/model"
)

// Side says what the rows or the columns of a matrix mean. One without a title stands for no axis, and has no ruler.
type Side struct {
	Title string
	// Bands are measured in cells.
	Bands []model.Band
	// Names, if there are any, are those of the cells that are drawn, such as tokens.
	Names []string
}

// SideOf describes a tensor's axes from first to before end, which its layout runs together.
func SideOf(values *model.Values, first, end int) Side {
	if first == end {
		return Side{}
	}
	axes := make([]model.Axis, end)
	copy(axes, values.Axes)
	var names, units []string
	for number := first; number < end; number++ {
		names = append(names, cmp.Or(axes[number].Meaning, "axis "+strconv.Itoa(number)))
	}
	side := Side{Title: strings.Join(names, " × ")}
	shape := values.Tensor.Shape()
	stride := shape[first+1 : end].Count()
	for _, band := range axes[first].Bands {
		band.Start, band.Length, band.UnitLength = band.Start*stride, band.Length*stride, band.UnitLength*stride
		side.Bands = append(side.Bands, band)
		if band.UnitLength > 0 && !slices.Contains(units, band.Unit) {
			units = append(units, band.Unit)
		}
	}
	// Narrow units show only their numbers, so the title says what they count.
	if len(units) > 0 {
		side.Title += ", by " + strings.Join(units, " and ")
	}
	if len(side.Bands) == 0 && stride > 1 {
		unit := cmp.Or(axes[first].Meaning, names[0]+" =")
		side.Bands = []model.Band{{Length: shape[first] * stride, Unit: unit, UnitLength: stride}}
	}
	return side
}

// segment is a stretch of an axis, with labels from the fullest to the shortest.
type segment struct {
	start, end int64
	labels     []string
}

// units are those in view, such as heads, if each has room to be told from the next.
func (s Side) units(t track) []segment {
	const leastUnit = 10
	var units []segment
	for _, band := range s.Bands {
		if float64(band.UnitLength)*t.step() < leastUnit {
			continue
		}
		end := min(band.Start+band.Length, t.first+t.cells)
		for k := max((t.first-band.Start)/band.UnitLength, 0); band.Start+k*band.UnitLength < end; k++ {
			start := band.Start + k*band.UnitLength
			labels := []string{fmt.Sprintf("%s %d", band.Unit, k), strconv.FormatInt(k, 10)}
			units = append(units, segment{start, start + band.UnitLength, labels})
		}
	}
	return units
}

// parts are those of a fused axis, such as q, k and v.
func (s Side) parts() []segment {
	var parts []segment
	for _, band := range s.Bands {
		if band.Label != "" && len(s.Bands) > 1 {
			parts = append(parts, segment{band.Start, band.Start + band.Length, []string{band.Label}})
		}
	}
	return parts
}

// ruler is a Side along an edge of a frame: the left one for rows, and the bottom one for columns.
type ruler struct {
	Side
	track
	isRows bool
}

const (
	strip        = 17
	longestLabel = 150
)

func (r ruler) isNamed() bool { return len(r.Names) > 0 && r.step() >= 11 }

func (r ruler) labelOf(p *pen, cell int64) string {
	if r.isNamed() {
		return p.label().fit(r.Names[cell-r.first]+"  "+humanize.Comma(cell), longestLabel)
	}
	return humanize.Comma(cell)
}

// labelled lists the cells that get a tick, and the width of the widest label.
func (r ruler) labelled(p *pen) (cells []int64, widest float64) {
	widest = p.label().width(humanize.Comma(r.first + r.cells - 1))
	spacing := widest + 30
	if r.isRows {
		spacing = 36
	}
	step := int64(roundStep(max(spacing/r.step(), 1)))
	if r.isNamed() {
		step = 1
	}
	for cell := (r.first + step - 1) / step * step; cell < r.first+r.cells; cell += step {
		cells = append(cells, cell)
		widest = max(widest, p.label().width(r.labelOf(p, cell)))
	}
	if len(cells) == 0 {
		cells = []int64{r.first}
	}
	return cells, widest
}

// numberDepth is how far the numbers reach from the frame.
func (r ruler) numberDepth(p *pen) float64 {
	if _, widest := r.labelled(p); r.isRows || r.isNamed() {
		return 2*tickLength + widest + 4
	}
	return tickLength + strip
}

// depth is how far the whole ruler reaches from the frame.
func (r ruler) depth(p *pen) float64 {
	if r.Title == "" {
		return 0
	}
	strips := 1 + min(len(r.units(r.track)), 1) + min(len(r.parts()), 1)
	return r.numberDepth(p) + float64(strips)*strip + 2
}

// place turns a position along the ruler and a distance from the frame into a point.
func (r ruler) place(frame rect, along, away float64) point {
	if r.isRows {
		return point{frame.left - away, along}
	}
	return point{along, frame.bottom + away}
}

// line joins two points that are level or plumb.
func (p *pen) line(a, b point, paint color.NRGBA) {
	if a.y == b.y {
		p.across(min(a.x, b.x), max(a.x, b.x), a.y, paint)
	} else {
		p.down(a.x, min(a.y, b.y), max(a.y, b.y), paint)
	}
}

func (r ruler) draw(p *pen, frame rect) {
	if r.Title == "" {
		return
	}
	number, away := p.label().anchored(middle), float64(tickLength+strip/2)
	if r.isRows || r.isNamed() {
		number, away = p.label().anchored(end), tickLength+3
		number.upwards = !r.isRows
	}
	cells, _ := r.labelled(p)
	for _, cell := range cells {
		along := r.at(cell) + r.step()/2
		p.line(r.place(frame, along, 0), r.place(frame, along, tickLength), p.theme.Muted)
		p.text(r.place(frame, along, away), r.labelOf(p, cell), number)
	}

	away = r.numberDepth(p)
	unit := textStyle{size: 10, color: p.theme.Muted, anchor: middle, upwards: r.isRows}
	part := textStyle{size: 11.5, color: p.theme.Text, anchor: middle, upwards: r.isRows, bold: true}
	away = r.drawStrip(p, frame, away, r.units(r.track), unit)
	away = r.drawStrip(p, frame, away, r.parts(), part)
	title := p.caption()
	title.upwards = r.isRows
	p.text(r.place(frame, r.start+r.length/2, away+strip/2+2), title.fit(r.Title, max(r.length, longestLabel)), title)
}

// drawStrip labels segments at a distance from the frame, and returns the distance of what follows.
func (r ruler) drawStrip(p *pen, frame rect, away float64, segments []segment, style textStyle) float64 {
	if len(segments) == 0 {
		return away
	}
	// The same spelling throughout reads better than the longest that fits each.
	spelling := 0
	for _, one := range segments {
		if style.width(one.labels[0])+4 > float64(one.end-one.start)*r.step() {
			spelling = len(one.labels) - 1
		}
	}
	for _, one := range segments {
		from, to := r.at(one.start), r.at(one.end)
		if to-from > 3 {
			p.line(r.place(frame, from+1.5, away+1), r.place(frame, to-1.5, away+1), p.theme.Axis)
		}
		if label := one.labels[spelling]; style.width(label) <= to-from {
			p.text(r.place(frame, (from+to)/2, away+strip/2+1), label, style)
		}
	}
	return away + strip
}

// drawBoundaries rules the frame at the edges of units, lightly, and of parts.
func (r ruler) drawBoundaries(p *pen, frame rect) {
	depth := frame.height()
	if r.isRows {
		depth = frame.width()
	}
	rule := func(segments []segment, opacity float64) {
		for _, one := range segments {
			if one.start > r.first && one.start < r.first+r.cells {
				along := r.at(one.start)
				p.line(r.place(frame, along, 0), r.place(frame, along, -depth), faded(p.theme.Text, opacity))
			}
		}
	}
	rule(r.units(r.track), 0.25)
	rule(r.parts(), 0.8)
}
