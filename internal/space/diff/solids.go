package diff

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/space"
	"tensormorph/internal/space/gauge"
)

const (
	mostInside = 512
	// gapShare of a rectangle's shorter side stays free on each side of its slab.
	gapShare = 0.08
	// rimShare is the same for the top of a change around its heatmap.
	rimShare  = 0.16
	thickness = 0.06
)

// slab is one side of some weights. Its id is its side, its plot and its place in each slab that it lies in.
type slab struct {
	id    string
	side  side
	rect  rect
	nodes []*model.Node
	// aspect is the depth ÷ the width of the change's slab. All sides are divided by it, so their experts lie alike.
	aspect float64
	// These are its plot's, and false for a slab inside another.
	isNamed, isSigned bool
}

func (r rect) inset(share float64) rect {
	gap := share * min(r.right-r.left, r.front-r.back)
	return rect{r.left + gap, r.back + gap, r.right - gap, r.front - gap}
}

func (l *Layout) slabOf(s side, number int) slab {
	p := l.floor.plots[number]
	return slab{
		id: fmt.Sprintf("%d.%d", s, number), side: s, rect: l.floor.rectOf(p, s).inset(gapShare), nodes: p.nodes,
		aspect: l.floor.lines[p.line].depth / (p.right - p.left), isNamed: p.isNamed, isSigned: p.isSigned,
	}
}

// runs divides the weights of a slab among those inside it.
func (s slab) runs() [][]*model.Node {
	if len(s.nodes) < 2 {
		return nil
	}
	return slices.Collect(slices.Chunk(s.nodes, (len(s.nodes)+mostInside-1)/mostInside))
}

// inside fills a slab with its weights, in reading order.
func (s slab) inside() []slab {
	runs := s.runs()
	width, depth := s.rect.right-s.rect.left, s.rect.front-s.rect.back
	rows := max(1, int(math.Round(math.Sqrt(float64(len(runs))*s.aspect))))
	columns := (len(runs) + rows - 1) / rows
	width, depth = width/float64(columns), depth/float64(rows)
	slabs := make([]slab, len(runs))
	for i, run := range runs {
		left, back := s.rect.left+width*float64(i%columns), s.rect.back+depth*float64(i/columns)
		within := rect{left, back, left + width, back + depth}
		slabs[i] = slab{id: s.id + "." + strconv.Itoa(i), side: s.side, rect: within.inset(gapShare), nodes: run, aspect: 1}
	}
	return slabs
}

// Open implements space.Layout.
func (l *Layout) Open(id string) (api.Contents, bool) {
	if id == space.Top {
		contents := api.Contents{Links: l.floor.links, Signs: l.floor.signs}
		for _, s := range sides {
			for number := range l.floor.plots {
				contents.Solids = append(contents.Solids, l.solidOf(l.slabOf(s, number)))
			}
		}
		return contents, true
	}
	opened, found := l.find(id)
	var contents api.Contents
	for _, inner := range opened.inside() {
		contents.Solids = append(contents.Solids, l.solidOf(inner))
	}
	return contents, found
}

func (l *Layout) find(id string) (slab, bool) {
	var steps []int
	for word := range strings.SplitSeq(id, ".") {
		step, err := strconv.Atoi(word)
		if err != nil || step < 0 {
			return slab{}, false
		}
		steps = append(steps, step)
	}
	if len(steps) < 2 || steps[0] >= len(sides) || steps[1] >= len(l.floor.plots) {
		return slab{}, false
	}
	found := l.slabOf(side(steps[0]), steps[1])
	for _, step := range steps[2:] {
		inside := found.inside()
		if step >= len(inside) {
			return slab{}, false
		}
		found = inside[step]
	}
	return found, true
}

// Locate shows a plane on its own side, and a group or a fused tensor by the first change that lies in it.
func (l *Layout) Locate(node *model.Node) []api.Solid {
	wanted := sideChange
	for ; node.Kind == model.KindPlane; node = node.Parent {
		switch a, b := l.source.Sides(node.Parent); node {
		case a:
			wanted = sideA
		case b:
			wanted = sideB
		}
	}
	var first *model.Node
	node.Walk(func(under *model.Node) bool {
		if first == nil && l.weights[under] != nil {
			first = under
		}
		return first == nil
	})
	number := slices.IndexFunc(l.floor.plots, func(p plot) bool { return slices.Contains(p.nodes, first) })
	if number < 0 || node.Parent == nil {
		return nil
	}
	here := l.slabOf(wanted, number)
	path := []api.Solid{l.solidOf(here)}
	for len(here.nodes) > 1 && (first == node || node.Kind == model.KindExpert) {
		inside := here.inside()
		here = inside[slices.IndexFunc(inside, func(s slab) bool { return slices.Contains(s.nodes, first) })]
		path = append(path, l.solidOf(here))
	}
	return path
}

func (l *Layout) solidOf(s slab) api.Solid {
	g := l.groupOf(s.nodes)
	solid := api.Solid{
		ID: s.id, Form: "block", Block: g.shown.node.Block, Inside: len(s.runs()),
		Min: api.Point{X: s.rect.left, Z: s.rect.back}, Max: api.Point{X: s.rect.right, Y: thickness, Z: s.rect.front},
	}
	values := g.shown.node
	if s.side == sideChange {
		l.showChange(&solid, g)
	} else {
		values = l.showSide(&solid, g, s.side)
	}
	if s.isSigned || g.gravest.mark == corrupted {
		solid.Label = "" // the stage tags a NaN by itself
	}
	if s.isNamed && s.side == sideChange {
		name := strings.TrimSuffix(nameOf(g.shown.node), ".weight")
		solid.Label = strings.TrimSuffix(name+": "+solid.Label, ": ")
	}
	if len(s.nodes) > 1 {
		solid.Members = g.members()
		for _, node := range s.nodes {
			gauge.AddHealth(&solid.Health, l.source.Health(node))
		}
		return solid
	}
	solid.Address = cmp.Or(values, g.shown.node).Address
	switch {
	case solid.Form != "block":
	case s.side != sideChange:
		solid.Face = faceOf(values, s.rect, solid.Max.Y)
	case g.shown.state != unchanged || g.shown.mark != "":
		// Each heatmap has a range of its own, so a rim keeps the figure in sight.
		solid.Face = faceOf(values, s.rect.inset(rimShare), solid.Max.Y)
	}
	return solid
}

// showChange raises a slab by its figure. What has no change to show is an outline, and says why.
func (l *Layout) showChange(solid *api.Solid, g group) {
	solid.Label, solid.Caption = g.markText(), strings.Join(l.notesOn(g), " · ")
	switch w := g.shown; w.state {
	case incomparable:
		solid.Form = "frame"
	case unchanged:
		solid.Figure = &api.Figure{ID: unchanged.String(), Text: "unchanged"}
	case changed:
		solid.Figure = &api.Figure{ID: l.metric.ID, Value: new(l.scale.Shade(w.distance)), Text: l.briefText(w)}
	}
	// A corrupted weight is shown in place of one that may be taller, and the slab must hold both.
	for _, node := range g.nodes {
		if w := l.weights[node]; w.state == changed {
			solid.Max.Y = max(solid.Max.Y, thickness+l.scale.Rise(w.distance)*l.floor.height)
		}
	}
}

// showSide returns the node with that side's values. It is nil, and the slab an outline, where the side has none.
func (l *Layout) showSide(solid *api.Solid, g group, s side) *model.Node {
	for _, node := range g.nodes {
		values, b := l.source.Sides(node)
		if s == sideB {
			values = b
		}
		if values != nil {
			solid.Caption = "values in " + s.String()
			return values
		}
	}
	solid.Form, solid.Caption = "frame", "not in "+s.String()
	return nil
}

// faceOf is nil for a tensor without values. Of a stack, it shows the first matrix.
func faceOf(node *model.Node, top rect, height float64) *api.Face {
	layout := node.Layout
	if layout.Matrices == 0 || layout.Rows == 0 || layout.Cols == 0 {
		return nil
	}
	return &api.Face{
		Address: node.Address, Rows: layout.Rows, Cols: layout.Cols,
		Origin: api.Point{X: top.left, Y: height, Z: top.back},
		Down:   api.Point{Z: top.front - top.back}, Across: api.Point{X: top.right - top.left},
	}
}
