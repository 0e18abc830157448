package architecture

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
)

// The forms of boxes and of wires.
const (
	formBlock  = "block"
	formFrame  = "frame"
	formSphere = "sphere"

	formStream = "stream"
	formFlow   = "flow"
	formGuess  = "guide"
)

// spot is a place on the floor.
type spot struct{ x, z float64 }

func (s spot) plus(other spot) spot { return spot{s.x + other.x, s.z + other.z} }

func (s spot) point(y float64) api.Point { return api.Point{X: s.x, Y: y, Z: s.z} }

// extent is a size. Wires run at height 0, and things reach above and below them.
type extent struct{ width, depth, above, below float64 }

// box is a solid that does not yet know its place in the scene.
type box struct {
	at spot
	extent
	form, label string
	caption     string // if it is not the node's usual one

	node    *model.Node
	members []*model.Node // of a range
	echo    bool          // it shows a node whose own place is elsewhere
	surface *surface

	inside   func() piece // measured from the box's corner; nil if it does not open
	count    int          // of the boxes inside
	headroom float64      // the depth of the strip behind them that is kept for its label
}

func (b box) standsForAny(nodes []*model.Node) bool {
	return slices.ContainsFunc(nodes, func(node *model.Node) bool {
		return node == b.node || slices.Contains(b.members, node)
	})
}

type wire struct {
	form    string
	corners []spot
}

type sign struct {
	at   spot
	text string
}

// piece is a part of the picture, measured from its back left corner.
type piece struct {
	extent
	boxes []box
	wires []wire
	signs []sign

	in, out spot  // where data enters and leaves
	unfed   bool  // nothing enters, as with an embedding table
	memory  *spot // where the encoder's output enters, if it does
	joint   *spot // where a tower's output would join the stream
}

// single is a piece of one box, with data passing through its middle.
func single(b box) piece {
	return piece{extent: b.extent, boxes: []box{b}, in: spot{0, b.depth / 2}, out: spot{b.width, b.depth / 2}}
}

func (p piece) empty() bool { return len(p.boxes) == 0 && p.width == 0 }

func present(pieces []piece) []piece {
	return slices.DeleteFunc(slices.Clone(pieces), piece.empty)
}

// put copies another piece into this one, which grows to hold it, and returns where data enters and leaves the copy.
func (p *piece) put(other piece, at spot) (in, out spot) {
	for _, b := range other.boxes {
		b.at = b.at.plus(at)
		p.boxes = append(p.boxes, b)
	}
	for _, w := range other.wires {
		corners := make([]spot, len(w.corners))
		for i, corner := range w.corners {
			corners[i] = corner.plus(at)
		}
		p.wires = append(p.wires, wire{w.form, corners})
	}
	for _, s := range other.signs {
		p.signs = append(p.signs, sign{s.at.plus(at), s.text})
	}
	p.memory, p.joint = cmp.Or(moved(other.memory, at), p.memory), cmp.Or(moved(other.joint, at), p.joint)
	p.width, p.depth = max(p.width, at.x+other.width), max(p.depth, at.z+other.depth)
	p.above, p.below = max(p.above, other.above), max(p.below, other.below)
	return other.in.plus(at), other.out.plus(at)
}

func moved(port *spot, by spot) *spot {
	if port == nil {
		return nil
	}
	there := port.plus(by)
	return &there
}

// connect draws a wire, leaving out corners that coincide.
func (p *piece) connect(form string, corners ...spot) {
	corners = slices.CompactFunc(corners, func(a, b spot) bool { return nearly(a.x, b.x) && nearly(a.z, b.z) })
	if len(corners) > 1 {
		p.wires = append(p.wires, wire{form, corners})
	}
}

// bridge draws a wire that changes lanes at x, if it must.
func (p *piece) bridge(form string, from, to spot, x float64) {
	if nearly(from.z, to.z) {
		p.connect(form, from, to)
		return
	}
	p.connect(form, from, spot{x, from.z}, spot{x, to.z}, to)
}

func nearly(a, b float64) bool { return math.Abs(a-b) < 1e-6 }

// enclose makes a box that opens into what build returns.
func (s scope) enclose(b box, build func() piece) piece {
	node := b.node
	inner, headroom := s.pad(build(), node)
	// Tensors are nearly all of a large model, so their boxes are made again when asked for, and not kept.
	b.inside = func() piece {
		again, _ := s.pad(build(), node)
		return again
	}
	if slices.ContainsFunc(inner.boxes, func(b box) bool { return b.inside != nil }) {
		kept := inner
		b.inside = func() piece { return kept }
	}
	b.form, b.count, b.extent, b.headroom = formBlock, len(inner.boxes), inner.extent, headroom
	b.above += s.unit * step
	b.below += s.unit * step
	return piece{extent: b.extent, boxes: []box{b}, in: inner.in, out: inner.out, unfed: inner.unfed, memory: inner.memory}
}

// encloseLike is enclose for what is known to take the same room as a twin does. It builds nothing until it is opened.
func (s scope) encloseLike(twin piece, b box, build func() piece) piece {
	like := twin.boxes[0]
	b.form, b.count, b.extent, b.headroom = like.form, like.count, like.extent, like.headroom
	b.inside = sync.OnceValue(func() piece {
		inner, _ := s.pad(build(), b.node)
		return inner
	})
	twin.boxes = []box{b}
	return twin
}

// pad leaves a margin round a piece, and a wider one behind it for the label of its node.
func (s scope) pad(inner piece, node *model.Node) (padded piece, headroom float64) {
	margin := s.gapFor(inner.width*inner.depth) * marginShare
	headroom = margin * headroomShare
	if node != nil && (node.Kind == model.KindExpert || node.Values != nil && len(inner.wires) > 0) {
		// These are many and small, and are named only from nearby.
		headroom *= 0.7
	}
	padded.in, padded.out = padded.put(inner, spot{margin, headroom})
	padded.width, padded.depth, padded.unfed = padded.width+margin, padded.depth+margin, inner.unfed
	return padded, headroom
}
