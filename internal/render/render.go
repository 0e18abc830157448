// Package render draws pictures of tensors as PNG or SVG, with no browser and in the workbench's colours.
package render

import (
	"math"
	"strings"
)

// Format is a kind of picture file, named by its extension.
type Format string

// The formats.
const (
	PNG Format = "png"
	SVG Format = "svg"
)

// The shortest and the longest side of a picture, in pixels.
const (
	LeastSide = 320
	MostSide  = 6000
)

// Size is a picture's, in pixels.
type Size struct{ Width, Height int }

// Options say how a picture is written. The zero Size is the one that suits the picture.
type Options struct {
	Format Format
	Theme  *Theme
	Size   Size
}

// Picture is a drawing under a heading.
type Picture struct {
	Title, Subtitle string
	// Notes stand beneath the drawing.
	Notes   []string
	Drawing Drawing
}

// Drawing is a Heatmap, a Sheet, Charts or a Sentence.
type Drawing interface {
	// size is the one that suits it, heading and notes included.
	size() Size
	draw(p *pen, room rect) error
}

const (
	margin     = 20
	lineHeight = 17
	// usualArea is that of a picture in layout units. One with more pixels is sharper, and its text keeps its proportion.
	usualArea = 1000 * 625
)

var usualSize = Size{Width: 1600, Height: 1000}

// Encode draws the picture, and returns the bytes of its file.
func (picture Picture) Encode(options Options) ([]byte, error) {
	size := options.Size
	if size == (Size{}) {
		size = picture.Drawing.size()
	}
	width, height := float64(size.Width), float64(size.Height)
	density := max(1, min(math.Sqrt(width*height/usualArea), min(width, height)/LeastSide))
	p := &pen{theme: options.Theme, density: density}
	if options.Format == SVG {
		p.canvas = newSVG(size, density, picture.Title)
	} else {
		p.canvas = newRaster(size, density)
	}
	page := rect{right: width / density, bottom: height / density}
	p.fill(page, p.theme.Background)
	if err := picture.Drawing.draw(p, picture.frame(p, page.inset(margin))); err != nil {
		return nil, err
	}
	return p.encode()
}

// frame writes the heading and the notes, and returns the room between them.
func (picture Picture) frame(p *pen, room rect) rect {
	title := textStyle{size: 17, bold: true, color: p.theme.Text}
	p.text(point{room.left, room.top + 7}, title.fit(picture.Title, room.width()), title)
	plain := p.label()
	p.text(point{room.left, room.top + 29}, plain.fit(picture.Subtitle, room.width()), plain)
	room.top += 50

	lines := plain.wrap(strings.Join(picture.Notes, " "), room.width(), int(room.height()/4/lineHeight))
	room.bottom -= float64(len(lines)) * lineHeight
	for i, line := range lines {
		p.text(point{room.left, room.bottom + float64(i+1)*lineHeight - 2}, line, plain)
	}
	return room
}

// Sentence stands where there is nothing to draw, and says why.
type Sentence string

func (Sentence) size() Size { return Size{Width: 1000, Height: 400} }

func (s Sentence) draw(p *pen, room rect) error { //nolint:unparam // other Drawings read values, which can fail
	p.outline(room, p.theme.Border)
	style := textStyle{size: 14, color: p.theme.Text, anchor: middle}
	lines := style.wrap(string(s), room.width()-2*margin, 4)
	for i, line := range lines {
		below := (float64(i) - float64(len(lines)-1)/2) * lineHeight * 1.2
		p.text(room.middle().moved(0, below), line, style)
	}
	return nil
}
