package architecture

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
)

const (
	tile       = 128
	mostStrips = 64
	// A slab is folded only if it is this many times as long as it is broad.
	leastFolded = 12
	// Of a longer stack of matrices, only the first are drawn.
	mostMatrices = 4096
)

// surface says how a matrix lies on top of a box.
type surface struct {
	matrix     int64
	rowsAlongX bool
	// from and length are the stretch that the box shows of the axis along z, if it is one strip of a folded slab.
	from, length int64
}

func (f surface) face(node *model.Node, solid api.Solid) *api.Face {
	rows, cols := node.Layout.Rows, node.Layout.Cols
	face := &api.Face{
		Address: node.Address, Matrix: f.matrix, Rows: rows, Cols: cols,
		Origin: api.Point{X: solid.Min.X, Y: solid.Max.Y, Z: solid.Min.Z},
	}
	alongX, alongZ := api.Point{X: solid.Max.X - solid.Min.X}, api.Point{Z: solid.Max.Z - solid.Min.Z}
	if f.length > 0 {
		whole := rows
		face.Window = &api.Window{Row: f.from, Rows: f.length, Cols: cols}
		if f.rowsAlongX {
			whole, face.Window = cols, &api.Window{Col: f.from, Rows: rows, Cols: f.length}
		}
		cell := alongZ.Z / float64(f.length)
		alongZ.Z, face.Origin.Z = cell*float64(whole), face.Origin.Z-cell*float64(f.from)
	}
	face.Down, face.Across = alongZ, alongX
	if f.rowsAlongX {
		face.Down, face.Across = alongX, alongZ
	}
	return face
}

// tensor draws a stored tensor: as one slab, or as the parts or matrices that it holds.
func (s scope) tensor(node *model.Node, label string) piece {
	whole := box{node: node, label: label}
	parts := partsOf(node)
	switch {
	case node.TiedTo != nil && node.HasMatrices():
		return s.standIn(box{node: node, label: label, caption: "a tied copy of " + nameOf(node.TiedTo)})
	case len(parts) > 0 && parts[0].Number == model.Unnumbered:
		return s.enclose(whole, func() piece { return s.parallel(s.each(parts)...) })
	case len(parts) > 0:
		return s.enclose(whole, func() piece { return s.gather(parts) })
	case node.Layout.Matrices > 1 && node.HasMatrices():
		if node.Layout.Matrices > mostMatrices {
			whole.caption = captionOf(node) + ", of which the first " + humanize.Comma(mostMatrices) + " are drawn"
		}
		return s.enclose(whole, func() piece { return s.matrices(node, 0, min(node.Layout.Matrices, mostMatrices)) })
	}
	return s.slab(whole, 0)
}

// partsOf leaves a fused bias in one piece.
func partsOf(node *model.Node) (parts []*model.Node) {
	for _, child := range node.Children {
		if child.Kind == model.KindPart && child.HasMatrices() {
			parts = append(parts, child)
		}
	}
	return parts
}

// matrices draws a stretch of a stack that has no parts.
func (s scope) matrices(node *model.Node, from, to int64) piece {
	var pieces []piece
	size := int64(rangeSize(int(to - from)))
	for first := from; first < to; first += size {
		b := box{node: node, echo: true, label: strconv.FormatInt(first, 10)}
		if size == 1 {
			b.caption = shapeText(node.Layout.Rows, node.Layout.Cols)
			pieces = append(pieces, s.slab(b, first))
			continue
		}
		end := min(first+size, to)
		b.label = "matrices " + spanText(first, end-1)
		pieces = append(pieces, s.enclose(b, func() piece { return s.matrices(node, first, end) }))
	}
	return s.shelf(pieces, shelfAspect)
}

// slab draws one matrix with a unit of length for each value. Only a vector is broader than that, so as to be seen.
func (s scope) slab(b box, matrix int64) piece {
	layout := b.node.Layout
	on := surface{matrix: matrix, rowsAlongX: s.rowsAlongX(b.node)}
	across, along := layout.Cols, layout.Rows
	if on.rowsAlongX {
		across, along = along, across
	}
	b.form, b.width, b.depth = formBlock, float64(across), float64(along)
	if !b.node.HasMatrices() {
		least := s.unit * vectorWidth
		b.width, b.depth = max(b.width, least), max(b.depth, least)
	}
	if layout.Matrices == 0 || layout.Rows == 0 || layout.Cols == 0 {
		b.form, b.width, b.depth = formFrame, s.gap(), s.gap()
	} else {
		b.surface = &on
	}
	b.above = min(s.unit*slabThickness, max(b.width, b.depth)/2) / 2
	b.below = b.above
	strips := min(math.Ceil(b.depth/max(s.reach, math.Sqrt(1.6*b.width*b.depth))), mostStrips)
	if b.surface != nil && strips > 1 && b.depth > leastFolded*b.width && along > tile {
		return s.folded(b, along, int64(strips))
	}
	return single(b)
}

// rowsAlongX turns a matrix so that its side on the residual stream lies along the flow, however it is stored.
// One with no such side lies with its shorter side that way.
func (s scope) rowsAlongX(node *model.Node) bool {
	rows, cols := float64(node.Layout.Rows), float64(node.Layout.Cols)
	switch {
	case !node.HasMatrices():
		return rows <= cols
	case rows == cols:
		return writesToStream(node) != node.StoredInOut()
	case rows == s.hidden || cols == s.hidden:
		return rows == s.hidden
	}
	return rows < cols
}

func writesToStream(node *model.Node) bool {
	return strings.HasSuffix(node.Address, "/o/weight") || strings.HasSuffix(node.Address, "/down/weight")
}

// folded cuts a long slab at the edges of tiles, and lays the strips side by side.
func (s scope) folded(whole box, along, strips int64) piece {
	length := (along/strips/tile + 1) * tile
	frame := box{node: whole.node, label: whole.label, echo: whole.echo, caption: whole.caption}
	return s.enclose(frame, func() piece {
		var p piece
		x := 0.0
		for from := int64(0); from < along; from += length {
			strip, on := whole, *whole.surface
			on.from, on.length = from, min(length, along-from)
			strip.label, strip.caption, strip.echo, strip.surface = "", "", true, &on
			strip.depth = whole.depth * float64(on.length) / float64(along)
			p.put(single(strip), spot{x, 0})
			x = p.width + whole.width*0.22
		}
		p.in, p.out = spot{0, p.depth / 2}, spot{p.width, p.depth / 2}
		return p
	})
}

// standIn is an outline where weights are used a second time. They are drawn once, as they are counted once.
func (s scope) standIn(b box) piece {
	half := s.unit * slabThickness / 2
	b.form, b.extent = formFrame, extent{1.6 * s.unit, 2 * s.unit, half, half}
	return single(b)
}

// module draws a weight under its module's name, with its bias along the side of its outputs and the rest beside it.
func (s scope) module(node, weight *model.Node) piece {
	p := s.tensor(weight, nameOf(node))
	var rest []piece
	for _, child := range node.Children {
		switch {
		case child == weight:
		case child.Values == nil || child.HasMatrices():
			rest = append(rest, s.node(child))
		case s.outputsAlongX(weight) && len(p.boxes) == 1 && nearly(float64(child.Layout.Cols), p.width):
			p = ahead(p, turned(s.node(child)), s.gap()/6)
		default:
			p = beside(p, s.node(child), s.gap()/6)
		}
	}
	return beside(p, s.shelf(rest, 0.5), s.gap()/2)
}

func (s scope) outputsAlongX(weight *model.Node) bool {
	return weight.HasMatrices() && s.rowsAlongX(weight) != weight.StoredInOut()
}

// turned lays a vector along the flow.
func turned(vector piece) piece {
	b := vector.boxes[0]
	if b.surface == nil {
		return vector
	}
	b.width, b.depth = b.depth, b.width
	b.surface = &surface{rowsAlongX: !b.surface.rowsAlongX}
	return single(b)
}
