package render

import (
	"image/color"
	"slices"
)

// Stroke is how a series is drawn.
type Stroke int

// The strokes.
const (
	// Line joins its points, and dots them if they are few.
	Line Stroke = iota
	// Reference is a dashed line that the data is compared with. It does not widen the axes.
	Reference
	// Bars take one more X than Y: their edges.
	Bars
	// Points are not joined.
	Points
)

// Series is one line of a chart. A point that its axes cannot hold, such as NaN, leaves a gap.
type Series struct {
	// Label is what the legend calls it. Without one it is left out of the legend.
	Label  string
	Stroke Stroke
	X, Y   []float64
	// Names, if there are any, stand beside those Points that have room for theirs.
	Names []string
	// Color, if nil, gives each series the next of the theme's.
	Color func(*Theme) color.NRGBA
	// Faint puts it in the background.
	Faint bool
	// Others lie off the line, each at the end of a whisker.
	Others []Dot
	// Ringed are the points that stand out.
	Ringed []Dot
}

// Dot is a point in the units of a chart's axes.
type Dot struct{ X, Y float64 }

// Rule is a labelled upright line, such as a quantile.
type Rule struct {
	X     float64
	Label string
}

// Chart plots series on two axes.
type Chart struct {
	X, Y   Axis
	Series []Series
	Rules  []Rule
}

// Charts stand side by side.
type Charts []Chart

func (c Charts) size() Size {
	if len(c) > 1 {
		return Size{Width: 1800, Height: 860}
	}
	return usualSize
}

func (c Charts) draw(p *pen, room rect) error {
	const gap = 28
	width := (room.width() + gap) / float64(len(c))
	for i, chart := range c {
		left := room.left + float64(i)*width
		chart.draw(p, rect{left, room.top, left + width - gap, room.bottom})
	}
	return nil
}

// plot is a chart's frame, with the scales that place points in it.
type plot struct {
	rect
	x, y scale
}

func (f plot) at(x, y float64) point {
	return point{f.left + f.x.share(x)*f.width(), f.bottom - f.y.share(y)*f.height()}
}

func (c Chart) draw(p *pen, room rect) {
	var xs, ys []float64
	for _, series := range c.Series {
		if series.Stroke != Reference {
			xs, ys = append(xs, series.X...), append(ys, series.Y...)
		}
		for _, dot := range series.Others {
			ys = append(ys, dot.Y)
		}
	}
	f := plot{x: c.X.scaleFor(xs), y: c.Y.scaleFor(ys)}
	f.rect = c.drawLegend(p, room)
	f.bottom -= levelDepth
	f.right -= margin / 2
	if len(c.Rules) > 0 {
		f.top += strip
	}
	f.left += c.Y.uprightDepth(p, f.rect, f.y)
	c.Y.drawUpright(p, f.rect, f.y)
	c.X.drawLevel(p, f.rect, f.x)
	for i, series := range c.Series {
		switch series.Stroke {
		case Bars:
			c.drawBars(p, f, series, c.inkOf(p, i).color)
		case Points:
			c.drawPoints(p, f, series, c.inkOf(p, i).color)
		case Line, Reference:
			c.drawLine(p, f, series, c.inkOf(p, i))
			c.drawDots(p, f, series, c.inkOf(p, i))
		}
	}
	c.drawNames(p, f)
	c.drawRules(p, f)
}

// ink tells a series from the others. Once the colours are used up, they come again dashed, and then thin.
type ink struct {
	color  color.NRGBA
	width  float64
	dashed bool
}

func (c Chart) inkOf(p *pen, number int) ink {
	colors := p.theme.series
	round := number / len(colors)
	chosen := ink{color: rgb(colors[number%len(colors)]), width: 1.6 / float64(1+round/2), dashed: round%2 == 1}
	switch series := c.Series[number]; {
	case series.Stroke == Reference:
		chosen = ink{color: p.theme.Text, width: 1.1, dashed: true}
	case series.Color != nil:
		chosen = ink{color: series.Color(p.theme), width: 1.6}
	case series.Faint:
		chosen.color = faded(chosen.color, 0.35)
	}
	return chosen
}

func (i ink) stroke(p *pen, path []point) {
	if i.dashed {
		p.dashed(path, i.width, i.color)
	} else {
		p.stroke(path, i.width, i.color)
	}
}

func (c Chart) drawLine(p *pen, f plot, series Series, ink ink) {
	const roomPerDot = 7
	isDotted := series.Stroke == Line && float64(len(series.X))*roomPerDot <= f.width()
	var path []point
	finish := func() {
		if len(path) > 1 {
			ink.stroke(p, path)
		}
		for _, dot := range path {
			if isDotted || (len(path) == 1 && series.Stroke == Line) {
				p.polygon(circle(dot, 2.3), ink.color)
			}
		}
		path = nil
	}
	for i, x := range series.X {
		y := series.Y[i]
		if c.X.holds(x) && c.Y.holds(y) && x >= f.x.Low && x <= f.x.High && y >= f.y.Low && y <= f.y.High {
			path = append(path, f.at(x, y))
		} else {
			finish()
		}
	}
	finish()
}

func (c Chart) drawDots(p *pen, f plot, series Series, ink ink) {
	for _, dot := range series.Others {
		if i := slices.Index(series.X, dot.X); i >= 0 && c.Y.holds(dot.Y) && c.Y.holds(series.Y[i]) {
			tip := f.at(dot.X, dot.Y)
			p.stroke([]point{f.at(dot.X, series.Y[i]), tip}, 1, ink.color)
			p.stroke([]point{tip.moved(-3, 0), tip.moved(3, 0)}, 1, ink.color)
		}
	}
	for _, dot := range series.Ringed {
		if c.Y.holds(dot.Y) && dot.Y >= f.y.Low && dot.Y <= f.y.High {
			p.stroke(circle(f.at(dot.X, dot.Y), 5.5), 1.2, faded(p.theme.Text, float64(ink.color.A)/opaque))
		}
	}
}

// drawBars makes one outline of all the bars, which leaves no seams between them.
func (c Chart) drawBars(p *pen, f plot, series Series, paint color.NRGBA) {
	outline := []point{f.at(series.X[0], f.y.Low)}
	for i, height := range series.Y {
		left, right := f.at(series.X[i], height), f.at(series.X[i+1], height)
		if height > 0 {
			// A bin that holds anything stays in sight.
			left.y = min(left.y, f.bottom-1)
			right.y = left.y
		}
		outline = append(outline, left, right)
	}
	p.polygon(append(outline, point{outline[len(outline)-1].x, f.bottom}), faded(paint, 0.85))
}

// drawRules leaves out those whose labels would touch an earlier one's.
func (c Chart) drawRules(p *pen, f plot) {
	style := textStyle{size: 10.5, color: p.theme.Muted, anchor: middle}
	var taken []Range
	for _, rule := range c.Rules {
		x, half := f.at(rule.X, f.y.Low).x, style.width(rule.Label)/2+3
		touches := func(other Range) bool { return x-half < other.High && x+half > other.Low }
		if rule.X < f.x.Low || rule.X > f.x.High || slices.ContainsFunc(taken, touches) {
			continue
		}
		taken = append(taken, Range{x - half, x + half})
		p.down(x, f.top-2, f.bottom, faded(p.theme.Text, 0.3))
		p.text(point{x, f.top - strip/2 - 2}, rule.Label, style)
	}
}

const (
	sampleLength = 20
	// A legend with more entries than this stands in a column at the right.
	mostInRow = 3
)

// drawLegend returns the room that is left.
func (c Chart) drawLegend(p *pen, room rect) rect {
	var numbers []int
	var labels []string
	for i, series := range c.Series {
		if series.Label != "" {
			numbers, labels = append(numbers, i), append(labels, series.Label)
		}
	}
	if len(labels) <= mostInRow {
		at := point{room.left, room.top + 3}
		for _, number := range numbers {
			at.x += c.drawKey(p, at, number, room.right-at.x) + 18
		}
		room.top += strip + 8
		return room
	}
	width := min(p.label().widest(labels)+sampleLength+7, room.width()*0.4)
	at := point{room.right - width, room.top + 6}
	step := clamp(room.height()/float64(len(labels)), 12, lineHeight+1)
	for i, number := range numbers {
		if rest := len(numbers) - i; rest > 1 && at.y+step > room.bottom {
			p.text(at, "and "+Number(float64(rest))+" more", p.label())
			break
		}
		c.drawKey(p, at, number, width)
		at.y += step
	}
	room.right -= width + 8
	return room
}

// drawKey draws a sample of a series and its label, and returns their width.
func (c Chart) drawKey(p *pen, at point, number int, room float64) float64 {
	ink := c.inkOf(p, number)
	switch c.Series[number].Stroke {
	case Points:
		p.polygon(circle(at.moved(sampleLength/2, 0), pointRadius), ink.color)
	case Bars:
		p.fill(p.snap(rect{at.x, at.y - 4, at.x + sampleLength, at.y + 4}), faded(ink.color, 0.85))
	case Line, Reference:
		ink.stroke(p, []point{at, at.moved(sampleLength, 0)})
	}
	label := p.label().fit(c.Series[number].Label, room-sampleLength-6)
	p.text(at.moved(sampleLength+6, 0), label, p.label())
	return sampleLength + 6 + p.label().width(label)
}
