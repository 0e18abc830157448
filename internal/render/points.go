package render

import (
	"image/color"
	"slices"
)

const (
	pointRadius = 3.5
	// More points than fewPoints are drawn small and translucent, so that their density shows.
	fewPoints = 300
)

// placeOf is where a point of a series lies, if that is within the frame.
func (c Chart) placeOf(f plot, series Series, i int) (at point, isInside bool) {
	x, y := series.X[i], series.Y[i]
	if !c.X.holds(x) || !c.Y.holds(y) || x < f.x.Low || x > f.x.High || y < f.y.Low || y > f.y.High {
		return point{}, false
	}
	return f.at(x, y), true
}

func (c Chart) drawPoints(p *pen, f plot, series Series, paint color.NRGBA) {
	radius := pointRadius
	if len(series.X) > fewPoints {
		radius, paint = 1.3, faded(paint, 0.5)
	}
	// Further points in one spot would add to the file and not to the picture.
	const spot, mostInSpot = 2, 2
	drawn := map[[2]int]int{}
	for i := range series.X {
		at, isInside := c.placeOf(f, series, i)
		key := [2]int{int(at.x / spot), int(at.y / spot)}
		if isInside && drawn[key] < mostInSpot {
			drawn[key]++
			p.polygon(circle(at, radius), paint)
		}
	}
}

// drawNames writes each to the right or the left of its point, unless it would cover a named point or an earlier name.
func (c Chart) drawNames(p *pen, f plot) {
	const halfHeight, gap = 5, pointRadius + 3
	style := textStyle{size: 9.5, color: p.theme.Muted}
	var places []point
	var names []string
	var taken []rect
	for _, series := range c.Series {
		for i, name := range series.Names {
			if at, isInside := c.placeOf(f, series, i); isInside {
				places, names = append(places, at), append(names, name)
				taken = append(taken, rect{at.x, at.y, at.x, at.y}.inset(-pointRadius))
			}
		}
	}
	for i, at := range places {
		width := style.width(names[i])
		for _, left := range []float64{at.x + gap, at.x - gap - width} {
			box := rect{left, at.y - halfHeight, left + width, at.y + halfHeight}
			touches := func(other rect) bool {
				return box.left < other.right && box.right > other.left && box.top < other.bottom && box.bottom > other.top
			}
			if box.left >= f.left && box.right <= f.right && !slices.ContainsFunc(taken, touches) {
				taken = append(taken, box)
				p.text(point{left, at.y}, names[i], style)
				break
			}
		}
	}
}
