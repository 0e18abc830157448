// Package architecture lays a model out as a circuit: slabs in the proportions of their tensors, wired as data flows.
//
// Everything lies on one floor, where a unit of length is one value. Data runs along x, and blocks branch off to −z.
// A layout is put together from pieces, which know their size and where data enters and leaves them.
package architecture

import (
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/space"
)

// Source is what a layout is made from.
type Source struct {
	Graph  *model.Graph
	Config map[string]any
	// Straight puts each stack's layers in one line, and not in rows that fit a screen.
	Straight bool
	// HealthOf is what is known of a node now. The layout adds it up for solids that stand for several nodes.
	HealthOf func(*model.Node) api.Health
}

// Layout is a space.Layout. A solid's id is its position among its siblings, after its parent's id and a dot.
type Layout struct {
	source Source
	top    piece
}

// New lays a model out. It reads no values.
func New(source Source) *Layout {
	root := source.Graph.Root
	s := scope{plan: planOf(source), aspect: screenAspect}.within(root)
	return &Layout{source: source, top: s.contents(root)}
}

// opened is the inside of a solid, in its place in the scene.
type opened struct {
	piece
	id string
	at spot
}

func (o opened) idOf(index int) string {
	if o.id == space.Top {
		return strconv.Itoa(index)
	}
	return o.id + "." + strconv.Itoa(index)
}

func (o opened) open(index int) opened {
	b := o.boxes[index]
	return opened{piece: b.inside(), id: o.idOf(index), at: o.at.plus(b.at)}
}

// Open implements space.Layout.
func (l *Layout) Open(id string) (api.Contents, bool) {
	here := opened{piece: l.top}
	if id == space.Top {
		return l.contentsOf(here), true
	}
	for step := range strings.SplitSeq(id, ".") {
		index, err := strconv.Atoi(step)
		if err != nil || index < 0 || index >= len(here.boxes) || here.boxes[index].inside == nil {
			return api.Contents{}, false
		}
		here = here.open(index)
	}
	return l.contentsOf(here), true
}

// Locate implements space.Layout. A module that is drawn as its tensors side by side is found at the first of them.
func (l *Layout) Locate(node *model.Node) []api.Solid {
	lineage := append(node.Ancestors(), node)
	holds := func(b box) bool { return !b.echo && b.standsForAny(lineage) }
	liesUnder := func(b box) bool { return !b.echo && b.node != nil && slices.Contains(b.node.Ancestors(), node) }
	if node.Parent == nil {
		return nil
	}
	var path []api.Solid
	for here := (opened{piece: l.top}); ; {
		index := slices.IndexFunc(here.boxes, holds)
		if index < 0 {
			if index = slices.IndexFunc(here.boxes, liesUnder); index >= 0 {
				path = append(path, l.solidOf(here, index))
			}
			return path
		}
		path = append(path, l.solidOf(here, index))
		if b := here.boxes[index]; b.node == node || b.inside == nil {
			return path
		}
		here = here.open(index)
	}
}

func (l *Layout) contentsOf(o opened) api.Contents {
	var contents api.Contents
	for index := range o.boxes {
		contents.Solids = append(contents.Solids, l.solidOf(o, index))
	}
	for _, w := range o.wires {
		link := api.Link{Form: w.form}
		for _, corner := range w.corners {
			link.Points = append(link.Points, o.at.plus(corner).point(0))
		}
		contents.Links = append(contents.Links, link)
	}
	for _, s := range o.signs {
		contents.Signs = append(contents.Signs, api.Sign{At: o.at.plus(s.at).point(0), Text: s.text, Rank: 1})
	}
	return contents
}

func (l *Layout) solidOf(o opened, index int) api.Solid {
	b := o.boxes[index]
	corner := o.at.plus(b.at)
	solid := api.Solid{
		ID: o.idOf(index), Form: b.form, Label: b.label, Inside: b.count, Headroom: b.headroom,
		Min: corner.point(-b.below), Max: corner.plus(spot{b.width, b.depth}).point(b.above),
	}
	if b.node != nil {
		solid.Address, solid.Block, solid.Caption = b.node.Address, b.node.Block, b.caption
		if b.caption == "" && b.label != "" {
			solid.Caption = captionOf(b.node)
		}
	}
	if len(b.members) > 0 {
		solid.Members, solid.Block, solid.Caption = filterFor(b.members), b.members[0].Block, weightOf(b.members...)
		solid.Health = l.healthOf(b.members)
	}
	if b.surface != nil {
		solid.Face = b.surface.face(b.node, solid)
	}
	return solid
}

func (l *Layout) healthOf(members []*model.Node) (sum api.Health) {
	for _, member := range members {
		health := l.source.HealthOf(member)
		sum.Indexed += health.Indexed
		sum.Unreadable += health.Unreadable
		sum.NonFinite += health.NonFinite
	}
	return sum
}
