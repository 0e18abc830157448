package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"tensormorph/internal/tensor"
)

// Builder makes a Graph from placements. The order in which they are added has no effect on it, provided that captures
// come last.
type Builder struct {
	graph    *Graph
	lastMark map[string]int // per contested reference, the last number given to a rival
	// hasViews says that there are parts or planes, and hasOtherNames that some tensor is read under another name.
	hasViews, hasOtherNames bool

	// added has the stored tensors, and way the groups that hold the last.
	added, way []*Node
	// crowds has, for a parent of many, the groups beyond its first few children.
	crowds map[*Node]map[groupKey]*Node

	// Most of the innermost groups are dissolved, so they have a slab of their own, which is then freed.
	nodes, innermost Slab[Node]
	lists            Slab[*Node]
	spelling         []byte
}

// fewChildren are quicker to look through than to look up.
const fewChildren = 8

type groupKey struct {
	address, path string
	kind          Kind
}

func (k *groupKey) fits(node *Node) bool {
	return node.Path == k.path && node.Address == k.address && node.Kind == k.kind && node.Values == nil
}

// NewBuilder starts the graph of a model that has about the given number of tensors.
func NewBuilder(label string, tensors int) *Builder {
	return &Builder{
		graph: &Graph{Root: &Node{Kind: KindModel, Label: label, Address: "/", Number: Unnumbered}},
		added: make([]*Node, 0, tensors), crowds: map[*Node]map[groupKey]*Node{}, lastMark: map[string]int{},
	}
}

// Add places one stored tensor. It keeps no reference to the slice of levels.
func (b *Builder) Add(name string, placement Placement) {
	levels := placement.Levels
	b.spelling = appendAddress(b.spelling[:0], levels)
	addressLength := len(b.spelling)
	b.spelling = appendPath(b.spelling, levels)
	both := string(b.spelling)
	address, path := both[:addressLength], both[addressLength:]

	parent := b.graph.Root
	addressEnd, pathEnd := 0, -1
	for depth := range len(levels) - 1 {
		level := &levels[depth]
		addressEnd += 1 + len(level.Address)
		pathEnd += 1 + len(level.Path)
		key := groupKey{address[:addressEnd], path[:pathEnd], level.Kind}
		if depth >= len(b.way) || !key.fits(b.way[depth]) {
			b.way = append(b.way[:depth], b.groupFor(parent, key, level, depth == len(levels)-2))
		}
		group := b.way[depth]
		// A capture leaves a group as the weights have it, though the runtime may name it otherwise.
		if placement.Values.Capture == nil {
			group.merge(level)
		}
		parent = group
	}
	node := b.nodes.New().describe(&levels[len(levels)-1], address, path)
	node.Kind, node.Name, node.Values, node.Children = KindTensor, name, placement.Values, placement.Parts
	b.attach(parent, node)
	if placement.Derived {
		node.Kind = KindPart
	} else {
		addPlanes(node, nil)
	}
	b.hasViews = b.hasViews || placement.Derived || len(node.Children) > 0
	b.hasOtherNames = b.hasOtherNames || node.ReadAs != ""
	b.added = append(b.added, node)
}

// Absorb takes over all that was added to another Builder, which must not be used again. So several can share the work.
func (b *Builder) Absorb(other *Builder) {
	maps.Copy(b.crowds, other.crowds)
	b.absorb(b.graph.Root, other.graph.Root)
	b.added = append(b.added, other.added...)
	b.hasViews, b.hasOtherNames = b.hasViews || other.hasViews, b.hasOtherNames || other.hasOtherNames
}

func (b *Builder) absorb(group, twin *Node) {
	for _, child := range twin.Children {
		own := b.findGroup(group, groupKey{child.Address, child.Path, child.Kind})
		if own == nil {
			b.attach(group, child)
			continue
		}
		own.merge(&Level{Name: child.Name, Rank: int(child.rank), Role: child.Role, Block: child.Block})
		b.absorb(own, child)
	}
}

func (b *Builder) findGroup(parent *Node, key groupKey) *Node {
	for i, child := range parent.Children {
		if i == fewChildren {
			return b.crowds[parent][key]
		}
		if key.fits(child) {
			return child
		}
	}
	return nil
}

// groupFor finds a parent's group for a level, or makes it.
func (b *Builder) groupFor(parent *Node, key groupKey, level *Level, isInnermost bool) *Node {
	if group := b.findGroup(parent, key); group != nil {
		return group
	}
	slab := &b.nodes
	if isInnermost {
		slab = &b.innermost
	}
	group := slab.New().describe(level, key.address, key.path)
	b.attach(parent, group)
	return group
}

func (b *Builder) attach(parent, child *Node) {
	switch count := len(parent.Children); {
	case count < fewChildren && count == cap(parent.Children):
		parent.Children = append(b.lists.Make(2*count + 1)[:0], parent.Children...)
	case count >= fewChildren && child.Values == nil:
		if b.crowds[parent] == nil {
			b.crowds[parent] = map[groupKey]*Node{}
		}
		b.crowds[parent][groupKey{child.Address, child.Path, child.Kind}] = child
	}
	parent.Children = append(parent.Children, child)
}

// addPlanes leaves out the planes that stand beside the node, since an aspect is made from its own siblings.
func addPlanes(node *Node, beside []tensor.Plane) {
	planes := tensor.PlanesOf(node.Tensor)
	for _, plane := range planes {
		if slices.ContainsFunc(beside, func(other tensor.Plane) bool { return other.Tensor == plane.Tensor }) {
			continue
		}
		word := Escape(plane.Role)
		level := Level{Kind: KindPlane, Label: plane.Role, Name: plane.Name, Block: node.Block, Number: Unnumbered}
		child := node.addChild(level, node.Address+"/"+word, node.Path+"."+word)
		child.Values = &Values{Tensor: plane.Tensor, Layout: tensor.LayoutOf(plane.Tensor.Shape()), Weightless: plane.IsAspect}
		if slices.Equal(plane.Tensor.Shape(), node.Tensor.Shape()) {
			child.Layout, child.Axes = node.Layout, node.Axes
		}
		addPlanes(child, planes)
	}
}

func (n *Node) addChild(level Level, address, path string) *Node {
	child := new(Node).describe(&level, address, path)
	n.Children = append(n.Children, child)
	return child
}

func (n *Node) describe(level *Level, address, path string) *Node {
	n.Kind, n.Label, n.Name, n.Path, n.Address = level.Kind, level.Label, level.Name, path, address
	n.Block, n.Role, n.Number = level.Block, level.Role, level.Number
	n.rank, n.turn = int32(level.Rank), int32(level.Turn)
	return n
}

// merge takes in one more tensor's account of the group. Where accounts differ, the least wins, whichever came first.
func (n *Node) merge(level *Level) {
	n.Name = SharedPrefix(n.Name, level.Name)
	if level.Rank == int(n.rank) && level.Role == n.Role && level.Block == n.Block {
		return
	}
	order := cmp.Or(
		cmp.Compare(level.Rank, int(n.rank)),
		strings.Compare(level.Role, n.Role),
		strings.Compare(level.Block, n.Block),
	)
	if order < 0 {
		n.rank, n.Role, n.Block = int32(level.Rank), level.Role, level.Block
	}
}

// SharedPrefix is the longest run of whole words with which both stored names begin.
func SharedPrefix(a, b string) string {
	for a != b {
		if len(a) < len(b) {
			a, b = b, a
		}
		a = a[:max(0, strings.LastIndexAny(a, "./"))]
	}
	return a
}
