package model

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tensormorph/internal/text"
)

// Finish returns the graph. The Builder must not be used again.
func (b *Builder) Finish(architecture Architecture, ties []Tie, warnings []string) *Graph {
	graph, root := b.graph, b.graph.Root
	graph.Architecture, graph.Warnings = architecture, warnings
	b.crowds = nil

	// Whoever claims a reference first keeps it: stored names, then the root, tensors, parts, planes,
	// original names, aliases and groups.
	var sorting sync.WaitGroup
	ordered := make([]*Node, 0, len(b.added))
	sorting.Go(func() {
		root.Walk(func(node *Node) bool {
			if node.Kind == KindTensor {
				ordered = append(ordered, node)
			}
			return sortChildren(node)
		})
	})
	graph.makeRoom(len(b.added))
	for _, node := range b.added {
		graph.index.set(node.Name, node)
	}
	sorting.Wait()
	b.claimBoth(root)
	for _, node := range ordered {
		b.claimBoth(node)
	}
	if b.hasViews {
		b.claimFor(KindPart)
		b.claimFor(KindPlane)
	}
	if b.hasViews || b.hasOtherNames {
		root.Walk(b.offerOtherNames)
	}
	for _, tie := range ties {
		b.tie(tie)
	}
	b.settleGroups(root, false)
	b.total(root)
	return graph
}

func (g *Graph) makeRoom(tensors int) {
	// A tensor has three references, and so has the expert that holds three of them.
	g.index = references{text.NewTable[*Node](4*tensors + tensors/16)}
	g.nodes, g.tensors = make([]*Node, 0, tensors+tensors/2), make([]*Node, 0, tensors)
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
			b.claimBoth(node)
		}
		return true
	})
}

func (b *Builder) claimBoth(node *Node) {
	node.Address, node.Path = b.claim(node.Address, node), b.claim(node.Path, node)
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
	holder, _ := b.graph.index.At(reference)
	if *holder == nil {
		*holder = node
	}
	return *holder == node
}

func (b *Builder) stored(name string) *Node {
	if node := b.graph.index.get(name); node != nil && node.Kind == KindTensor && node.Name == name {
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
	parent.Children = b.lists.Make(len(children))[:0]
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
	if lonely || b.graph.index.get(node.Address) != nil || !b.offer(node.Path, node) {
		b.dissolve(node, parent, inLayer)
		return
	}
	b.graph.index.set(node.Address, node)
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
		child.Label = joinLabels(group.Label, child)
		b.settle(child, parent, inLayer)
	}
	heir := parent.Children[first]
	b.bequeath(group.Address, heir, heir.Address, "/weight")
	b.bequeath(group.Path, heir, heir.Path, ".weight")
	b.bequeath(group.Name, heir, heir.Name, ".weight")
}

// joinLabels puts a group's label before its child's. That is mostly how the child's path ends, which spares a string.
func joinLabels(group string, child *Node) string {
	end := child.Path[max(0, len(child.Path)-len(group)-1-len(child.Label)):]
	if end == group+"."+child.Label {
		return end
	}
	return group + "." + child.Label
}

// bequeath makes a reference find the heir, unless it finds something already. Most heirs are a module's weight,
// which Find reaches unaided; seeing that from their own reference spares a large index two look-ups.
func (b *Builder) bequeath(reference string, heir *Node, own, weightSuffix string) {
	if module, isWeight := strings.CutSuffix(own, weightSuffix); isWeight && module == reference {
		return
	}
	if _, found := b.graph.Find(reference); !found {
		b.graph.index.set(reference, heir)
	}
}

// total links the nodes to their parents, lists the tensors and adds up what they hold.
func (b *Builder) total(node *Node) {
	node.place, b.graph.nodes = int32(len(b.graph.nodes)), append(b.graph.nodes, node)
	if node.Kind == KindTensor {
		node.Tensors = 1
		b.graph.tensors = append(b.graph.tensors, node)
	}
	if node.Values != nil {
		if !node.Weightless {
			node.Bytes = node.Tensor.Cost().Bytes
		}
		counted := node.IsWeight() && node.Kind != KindPlane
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
