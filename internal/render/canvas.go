package render

import (
	"image"
	"image/color"
	"math"
)

// canvas is all that a format must be able to draw. Places are in layout units from the top left corner.
type canvas interface {
	fill(box rect, paint color.NRGBA)
	polygon(corners []point, paint color.NRGBA)
	// stroke has round joins and ends.
	stroke(path []point, width float64, paint color.NRGBA)
	// text stands with the middle of its digits' height at the point.
	text(at point, words string, style textStyle)
	// image takes a box on the edges of pixels, and a pixel for each of the box's.
	image(box rect, pixels *image.RGBA)
	encode() ([]byte, error)
}

type point struct{ x, y float64 }

func (p point) moved(x, y float64) point { return point{p.x + x, p.y + y} }

func (p point) distance(to point) float64 { return math.Hypot(to.x-p.x, to.y-p.y) }

type rect struct{ left, top, right, bottom float64 }

func (r rect) width() float64 { return r.right - r.left }

func (r rect) height() float64 { return r.bottom - r.top }

func (r rect) middle() point { return point{(r.left + r.right) / 2, (r.top + r.bottom) / 2} }

func (r rect) inset(by float64) rect {
	return rect{r.left + by, r.top + by, r.right - by, r.bottom - by}
}

// pen is a canvas with its colours and its pixels.
type pen struct {
	canvas
	theme *Theme
	// density is the pixels in a layout unit.
	density float64
}

// label is the style of tick numbers and other small text.
func (p *pen) label() textStyle { return textStyle{size: 11.5, color: p.theme.Muted} }

// caption is the style of an axis's title.
func (p *pen) caption() textStyle { return textStyle{size: 12.5, color: p.theme.Text, anchor: middle} }

func (p *pen) pixels(length float64) int { return int(math.Round(length * p.density)) }

// snap moves a box onto the edges of pixels, and leaves it at least one.
func (p *pen) snap(box rect) rect {
	left, top := p.pixels(box.left), p.pixels(box.top)
	right, bottom := max(p.pixels(box.right), left+1), max(p.pixels(box.bottom), top+1)
	return rect{float64(left) / p.density, float64(top) / p.density, float64(right) / p.density, float64(bottom) / p.density}
}

func (p *pen) hairline() float64 { return math.Floor(p.density) / p.density }

// across draws a crisp horizontal line.
func (p *pen) across(left, right, y float64, paint color.NRGBA) {
	p.fill(p.snap(rect{left, y - p.hairline()/2, right, y + p.hairline()/2}), paint)
}

// down draws a crisp vertical line.
func (p *pen) down(x, top, bottom float64, paint color.NRGBA) {
	p.fill(p.snap(rect{x - p.hairline()/2, top, x + p.hairline()/2, bottom}), paint)
}

// outline draws just outside a box, so that it covers no data.
func (p *pen) outline(box rect, paint color.NRGBA) {
	inner := p.snap(box)
	outer := inner.inset(-p.hairline())
	p.fill(rect{outer.left, outer.top, outer.right, inner.top}, paint)
	p.fill(rect{outer.left, inner.bottom, outer.right, outer.bottom}, paint)
	p.fill(rect{outer.left, inner.top, inner.left, inner.bottom}, paint)
	p.fill(rect{inner.right, inner.top, outer.right, inner.bottom}, paint)
}

// dashed strokes a path in dashes.
func (p *pen) dashed(path []point, width float64, paint color.NRGBA) {
	const dash = 4
	var piece []point
	inked, left := true, float64(dash)
	for i := 1; i < len(path); i++ {
		from, to := path[i-1], path[i]
		piece = append(piece, from)
		for length := from.distance(to); length > left; length = from.distance(to) {
			from = from.moved((to.x-from.x)*left/length, (to.y-from.y)*left/length)
			if inked {
				p.stroke(append(piece, from), width, paint)
			}
			piece, inked, left = []point{from}, !inked, dash
		}
		left -= from.distance(to)
	}
	if inked && len(piece) > 0 {
		p.stroke(append(piece, path[len(path)-1]), width, paint)
	}
}

// regular is the corners of a polygon, clockwise from the top, which it ends with again.
func regular(centre point, radius float64, sides int) []point {
	corners := make([]point, sides+1)
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(sides))
		corners[i] = centre.moved(radius*sin, -radius*cos)
	}
	return corners
}

func circle(centre point, radius float64) []point {
	return regular(centre, radius, 12+4*int(radius))
}
