package render

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"strconv"
	"strings"

	"tensormorph/internal/text"
)

// svg is the canvas of an SVG file, in which text stays text and only a heatmap's cells are pixels.
type svg struct {
	file    bytes.Buffer
	density float64
	err     error
}

func newSVG(size Size, density float64, title string) *svg {
	s := &svg{density: density}
	// Text is measured in the Go font. Helvetica and Arial are about as wide.
	s.add(`<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" `+
		`width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="Go, Helvetica, Arial, sans-serif" `+
		`stroke-linecap="round" stroke-linejoin="round" xml:space="preserve">`, size.Width, size.Height)
	s.add(`<title>%s</title>`, escaped(title))
	return s
}

func (s *svg) add(format string, args ...any) { fmt.Fprintf(&s.file, format+"\n", args...) }

func escaped(words string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text.Printable(words))) // a Builder cannot fail
	return out.String()
}

// length is in pixels.
func (s *svg) length(units float64) string {
	return strconv.FormatFloat(math.Round(units*s.density*100)/100, 'f', -1, 64)
}

func (s *svg) box(box rect) string {
	return fmt.Sprintf(`x="%s" y="%s" width="%s" height="%s"`,
		s.length(box.left), s.length(box.top), s.length(box.width()), s.length(box.height()))
}

func (s *svg) points(points []point) string {
	pairs := make([]string, len(points))
	for i, p := range points {
		pairs[i] = s.length(p.x) + "," + s.length(p.y)
	}
	return strings.Join(pairs, " ")
}

func painted(attribute string, paint color.NRGBA) string {
	solid := fmt.Sprintf(`%s="#%02x%02x%02x"`, attribute, paint.R, paint.G, paint.B)
	if paint.A == opaque {
		return solid
	}
	return fmt.Sprintf(`%s %s-opacity="%.2f"`, solid, attribute, float64(paint.A)/opaque)
}

func (s *svg) fill(box rect, paint color.NRGBA) {
	s.add(`<rect %s %s/>`, s.box(box), painted("fill", paint))
}

func (s *svg) polygon(corners []point, paint color.NRGBA) {
	s.add(`<polygon points="%s" %s/>`, s.points(corners), painted("fill", paint))
}

func (s *svg) stroke(path []point, width float64, paint color.NRGBA) {
	s.add(`<polyline points="%s" fill="none" stroke-width="%s" %s/>`, s.points(path), s.length(width), painted("stroke", paint))
}

var anchorNames = map[anchor]string{start: "start", middle: "middle", end: "end"}

func (s *svg) text(at point, words string, style textStyle) {
	if words == "" {
		return
	}
	x, y := s.length(at.x), s.length(at.y)
	attributes := painted("fill", style.color)
	if style.bold {
		attributes += ` font-weight="bold"`
	}
	if style.upwards {
		attributes += fmt.Sprintf(` transform="rotate(-90 %s %s)"`, x, y)
	}
	s.add(`<text x="%s" y="%s" font-size="%s" text-anchor="%s" %s>%s</text>`,
		x, s.length(at.y+baselineDrop*style.size), s.length(style.size), anchorNames[style.anchor], attributes, escaped(words))
}

func (s *svg) image(box rect, pixels *image.RGBA) {
	var file bytes.Buffer
	if err := png.Encode(&file, pixels); err != nil {
		s.err = err
	}
	s.add(`<image %s preserveAspectRatio="none" style="image-rendering:pixelated" xlink:href="data:image/png;base64,%s"/>`,
		s.box(box), base64.StdEncoding.EncodeToString(file.Bytes()))
}

func (s *svg) encode() ([]byte, error) {
	s.add(`</svg>`)
	return s.file.Bytes(), s.err
}
