package model

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/tensor"
	"tensormorph/internal/text"
)

// Builder makes a Graph from placements. The order in which they are added has no effect on it, provided that captures
// come last.
type Builder struct {
	graph    *Graph
	groups   map[groupKey]*Node
	lastMark map[string]int // per contested reference, the last number given to a rival
}

type groupKey struct {
	parent        *Node
	address, path string
	kind          Kind
}

// NewBuilder starts the graph of a model that has about the given number of tensors.
func NewBuilder(label string, tensors int) *Builder {
	root := &Node{Kind: KindModel, Label: label, Address: "/", Number: Unnumbered}
	graph := &Graph{Root: root, tensors: make([]*Node, 0, tensors), index: make(map[string]*Node, 4*tensors)}
	return &Builder{graph: graph, groups: make(map[groupKey]*Node, tensors), lastMark: map[string]int{}}
}

// Add places one stored tensor. It keeps no reference to the slice of levels.
func (b *Builder) Add(name string, placement Placement) {
	levels := placement.Levels
	address, path := AddressOf(levels), PathOf(levels)
	parent := b.graph.Root
	addressEnd, pathEnd := 0, -1
	for _, level := range levels[:len(levels)-1] {
		addressEnd += 1 + len(level.Address)
		pathEnd += 1 + len(level.Path)
		key := groupKey{parent, level.Address, level.Path, level.Kind}
		group, ok := b.groups[key]
		if !ok {
			group = parent.addChild(level, address[:addressEnd], path[:pathEnd])
			b.groups[key] = group
		}
		// A capture leaves a group as the weights have it, though the runtime may name it otherwise.
		if placement.Values.Capture == nil {
			group.merge(level)
		}
		parent = group
	}
	node := parent.addChild(levels[len(levels)-1], address, path)
	node.Kind, node.Name, node.Values, node.Children = KindTensor, name, placement.Values, placement.Parts
	if placement.Derived {
		node.Kind = KindPart
	} else {
		addPlanes(node, nil)
	}
	b.graph.index[name] = node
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
	child := &Node{
		Kind: level.Kind, Label: level.Label, Name: level.Name, Path: path, Address: address,
		Block: level.Block, Role: level.Role, Number: level.Number, rank: level.Rank, turn: level.Turn,
	}
	n.Children = append(n.Children, child)
	return child
}

// merge takes in one more tensor's account of the group. Where accounts differ, the least wins, whichever came first.
func (n *Node) merge(level Level) {
	n.Name = SharedPrefix(n.Name, level.Name)
	order := cmp.Or(
		cmp.Compare(level.Rank, n.rank),
		strings.Compare(level.Role, n.Role),
		strings.Compare(level.Block, n.Block),
	)
	if order < 0 {
		n.rank, n.Role, n.Block = level.Rank, level.Role, level.Block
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

// Finish returns the graph. The Builder must not be used again.
func (b *Builder) Finish(architecture Architecture, ties []Tie, warnings []string) *Graph {
	graph, root := b.graph, b.graph.Root
	graph.Architecture, graph.Warnings = architecture, warnings
	b.groups = nil

	// Whoever claims a reference first keeps it: stored names, then the root, tensors, parts, planes,
	// original names, aliases and groups.
	b.claimFor(KindModel)
	root.Walk(sortChildren)
	b.claimFor(KindTensor)
	b.claimFor(KindPart)
	b.claimFor(KindPlane)
	root.Walk(b.offerOtherNames)
	for _, tie := range ties {
		b.tie(tie)
	}
	b.settleGroups(root, false)
	b.total(root)
	return graph
}

func sortChildren(node *Node) bool {
	if node.Values != nil {
		return false
	}
	slices.SortFunc(node.Children, func(a, b *Node) int {
		if order := cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.turn, b.turn), cmp.Compare(a.Number, b.Number)); order != 0 {
			return order
		}
		return cmp.Or(
			text.CompareNaturally(a.Label, b.Label),
			strings.Compare(string(b.Kind), string(a.Kind)), // a tensor before a module of the same name
			strings.Compare(a.Address, b.Address),
			cmp.Compare(len(a.Name), len(b.Name)),
			strings.Compare(a.Name, b.Name),
		)
	})
	return true
}

func (b *Builder) claimFor(kind Kind) {
	b.graph.Root.Walk(func(node *Node) bool {
		if node.Kind == kind {
			node.Address, node.Path = b.claim(node.Address, node), b.claim(node.Path, node)
		}
		return true
	})
}

// offerOtherNames covers the names that yield to any other reference. A plane's may be that of its own tensor.
func (b *Builder) offerOtherNames(node *Node) bool {
	switch {
	case node.Kind == KindPlane && node.Name != "":
		b.offer(node.Name, node)
	case node.Values != nil && node.ReadAs != "":
		b.offer(node.ReadAs, node)
	}
	return true
}

// claim gives the node the reference that it wants or, if that is taken, the same with ~2, ~3… added.
func (b *Builder) claim(wanted string, node *Node) string {
	reference := wanted
	for !b.offer(reference, node) {
		b.lastMark[wanted] = max(2, b.lastMark[wanted]+1)
		reference = wanted + "~" + strconv.Itoa(b.lastMark[wanted])
	}
	return reference
}

// offer makes the reference find the node, unless it finds another.
func (b *Builder) offer(reference string, node *Node) bool {
	holder, taken := b.graph.index[reference]
	if !taken {
		b.graph.index[reference] = node
	}
	return !taken || holder == node
}

func (b *Builder) stored(name string) *Node {
	if node := b.graph.index[name]; node != nil && node.Kind == KindTensor && node.Name == name {
		return node
	}
	return nil
}

func (b *Builder) tie(tie Tie) {
	original, duplicate := b.stored(tie.Original), b.stored(tie.Copy)
	for original != nil && original.TiedTo != nil {
		original = original.TiedTo
	}
	switch {
	case original == nil || original == duplicate:
	case duplicate != nil:
		if slices.Equal(original.UsualShape(), duplicate.UsualShape()) {
			duplicate.TiedTo = original
		}
	case b.offer(tie.Copy, original) && !slices.Contains(original.Aliases, tie.Copy):
		original.Aliases = append(original.Aliases, tie.Copy)
		b.offer(AddressOf(tie.Levels), original)
		b.offer(PathOf(tie.Levels), original)
	}
}

// settleGroups indexes the groups under parent, and replaces by its children each one that should have no row.
func (b *Builder) settleGroups(parent *Node, inLayer bool) {
	children := parent.Children
	parent.Children = make([]*Node, 0, len(children))
	for _, child := range children {
		b.settle(child, parent, inLayer)
	}
}

func (b *Builder) settle(node, parent *Node, inLayer bool) {
	if node.Values != nil {
		parent.Children = append(parent.Children, node)
		return
	}
	isLayer := func(child *Node) bool { return child.Kind == KindLayer }
	if node.Kind == KindModule && !inLayer && slices.ContainsFunc(node.Children, isLayer) {
		node.Kind = KindArchitecture
	}
	lonely := node.Kind == KindModule && len(node.Children) == 1
	if lonely || b.graph.index[node.Address] != nil || b.graph.index[node.Path] != nil {
		b.dissolve(node, parent, inLayer)
		return
	}
	b.graph.index[node.Address], b.graph.index[node.Path] = node, node
	if !b.offer(node.Name, node) {
		node.Name = ""
	}
	parent.Children = append(parent.Children, node)
	b.settleGroups(node, inLayer || isLayer(node))
}

// dissolve hands a group's children to its parent. What the group was called then finds the first of them.
func (b *Builder) dissolve(group, parent *Node, inLayer bool) {
	first := len(parent.Children)
	for _, child := range group.Children {
		child.Label = group.Label + "." + child.Label
		b.settle(child, parent, inLayer)
	}
	heir := parent.Children[first]
	b.bequeath(group.Address, heir, heir.Address, "/weight")
	b.bequeath(group.Path, heir, heir.Path, ".weight")
	b.bequeath(group.Name, heir, heir.Name, ".weight")
}

// bequeath makes a reference find the heir, unless it finds something already. Most heirs are a module's weight,
// which Find reaches unaided; seeing that from their own reference spares a large index two look-ups.
func (b *Builder) bequeath(reference string, heir *Node, own, weightSuffix string) {
	if module, isWeight := strings.CutSuffix(own, weightSuffix); isWeight && module == reference {
		return
	}
	if _, found := b.graph.Find(reference); !found {
		b.graph.index[reference] = heir
	}
}

// total links the nodes to their parents, lists the tensors and adds up what they hold.
func (b *Builder) total(node *Node) {
	if node.Kind == KindTensor {
		node.Tensors = 1
		b.graph.tensors = append(b.graph.tensors, node)
	}
	if node.Values != nil {
		if !node.Weightless {
			node.Bytes = node.Tensor.Cost().Bytes
		}
		counted := !node.Buffer && node.TiedTo == nil && node.Kind != KindPlane
		if counted {
			node.Parameters = node.Tensor.Shape().Count()
		}
	}
	for _, child := range node.Children {
		child.Parent = node
		b.total(child)
		if node.Values == nil && child.Kind != KindPart {
			node.Tensors += child.Tensors
			node.Parameters += child.Parameters
			node.Bytes += child.Bytes
		}
	}
}
