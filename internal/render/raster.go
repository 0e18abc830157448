package render

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// raster is the canvas of a PNG.
type raster struct {
	pixels  *image.RGBA
	density float64
	shape   vector.Rasterizer
}

func newRaster(size Size, density float64) *raster {
	return &raster{pixels: image.NewRGBA(image.Rect(0, 0, size.Width, size.Height)), density: density}
}

func (r *raster) pixelsOf(box rect) image.Rectangle {
	pixel := func(place float64) int { return int(math.Round(place * r.density)) }
	return image.Rect(pixel(box.left), pixel(box.top), pixel(box.right), pixel(box.bottom))
}

func (r *raster) fill(box rect, paint color.NRGBA) {
	draw.Draw(r.pixels, r.pixelsOf(box), image.NewUniform(paint), image.Point{}, draw.Over)
}

func (r *raster) image(box rect, pixels *image.RGBA) {
	draw.Draw(r.pixels, r.pixelsOf(box), pixels, image.Point{}, draw.Src)
}

func (r *raster) polygon(corners []point, paint color.NRGBA) { r.paint([][]point{corners}, paint) }

// stroke is the union of a disc for each point and a rectangle for each step, all wound the same way.
func (r *raster) stroke(path []point, width float64, paint color.NRGBA) {
	var pieces [][]point
	for i, to := range path {
		pieces = append(pieces, circle(to, width/2))
		if i == 0 || path[i-1] == to {
			continue
		}
		from := path[i-1]
		reach := width / 2 / from.distance(to)
		x, y := (to.y-from.y)*reach, (from.x-to.x)*reach
		pieces = append(pieces, []point{from.moved(x, y), to.moved(x, y), to.moved(-x, -y), from.moved(-x, -y)})
	}
	r.paint(pieces, paint)
}

func (r *raster) text(at point, words string, style textStyle) {
	glyphs, ems := style.set(words)
	var buffer sfnt.Buffer
	var contours [][]point
	for _, one := range glyphs {
		segments, _ := style.font().LoadGlyph(&buffer, one.index, outlineSize, nil) // the index is the font's own
		contours = append(contours, flatten(segments, func(p fixed.Point26_6) point {
			along := (one.offset + float64(p.X)/float64(outlineSize) - ems*float64(style.anchor)) * style.size
			below := (float64(p.Y)/float64(outlineSize) + baselineDrop) * style.size
			if style.upwards {
				return at.moved(below, -along)
			}
			return at.moved(along, below)
		})...)
	}
	r.paint(contours, style.color)
}

// flatten turns a TrueType outline, whose curves are quadratic, into polygons.
func flatten(segments sfnt.Segments, place func(fixed.Point26_6) point) [][]point {
	const stepsPerCurve = 6
	var contours [][]point
	for _, segment := range segments {
		if segment.Op == sfnt.SegmentOpMoveTo {
			contours = append(contours, nil)
		}
		contour := &contours[len(contours)-1]
		if segment.Op != sfnt.SegmentOpQuadTo {
			*contour = append(*contour, place(segment.Args[0]))
			continue
		}
		from, control, to := (*contour)[len(*contour)-1], place(segment.Args[0]), place(segment.Args[1])
		for step := 1; step <= stepsPerCurve; step++ {
			t := float64(step) / stepsPerCurve
			a, b, c := (1-t)*(1-t), 2*t*(1-t), t*t
			*contour = append(*contour, point{a*from.x + b*control.x + c*to.x, a*from.y + b*control.y + c*to.y})
		}
	}
	return contours
}

// paint fills contours with smooth edges, working on no more pixels than they span.
func (r *raster) paint(contours [][]point, paint color.NRGBA) {
	var bounds image.Rectangle
	for _, contour := range contours {
		for _, p := range contour {
			bounds = bounds.Union(r.pixelsOf(rect{p.x, p.y, p.x, p.y}.inset(-1)))
		}
	}
	if bounds = bounds.Intersect(r.pixels.Rect); bounds.Empty() {
		return
	}
	within := func(p point) (x, y float32) {
		return float32(p.x*r.density - float64(bounds.Min.X)), float32(p.y*r.density - float64(bounds.Min.Y))
	}
	r.shape.Reset(bounds.Dx(), bounds.Dy())
	for _, contour := range contours {
		r.shape.MoveTo(within(contour[0]))
		for _, p := range contour[1:] {
			r.shape.LineTo(within(p))
		}
		r.shape.ClosePath()
	}
	r.shape.Draw(r.pixels, bounds, image.NewUniform(paint), image.Point{})
}

func (r *raster) encode() ([]byte, error) {
	var file bytes.Buffer
	err := png.Encode(&file, r.pixels)
	return file.Bytes(), err
}
