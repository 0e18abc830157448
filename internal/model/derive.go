package model

import (
	"cmp"
	"slices"

	"tensormorph/internal/tensor"
)

// Derivation makes a Graph that has the tree and the references of another, and values of its own.
type Derivation struct {
	builder *Builder
	copies  map[*Node]*Node
}

// Derive copies a graph, but for its planes. Each tensor and part gets a copy of its Values, which may be changed
// until Finish.
func Derive(from *Graph, label string) *Derivation {
	d := &Derivation{builder: NewBuilder(label, 0), copies: make(map[*Node]*Node, 2*len(from.tensors))}
	graph := d.builder.graph
	graph.makeRoom(len(from.tensors))
	graph.Architecture = from.Architecture
	d.copies[from.Root] = graph.Root
	d.copyChildren(from.Root)
	for reference, node := range from.index.All() {
		if copied := d.copies[node]; copied != nil {
			graph.index.set(reference, copied)
		}
	}
	return d
}

// CopyOf is the node that stands for one of the first graph, or for one that was grafted. It is nil for any other.
func (d *Derivation) CopyOf(node *Node) *Node { return d.copies[node] }

func (d *Derivation) copyOne(node, parent *Node) *Node {
	copied := *node
	copied.Parent, copied.Children = parent, nil
	copied.Tensors, copied.Parameters, copied.Bytes = 0, 0, 0
	if node.Values != nil {
		copied.Values = new(*node.Values)
	}
	parent.Children = append(parent.Children, &copied)
	d.copies[node] = &copied
	return &copied
}

func (d *Derivation) copyChildren(node *Node) {
	for _, child := range node.Children {
		if child.Kind != KindPlane {
			d.copyOne(child, d.copies[node])
			d.copyChildren(child)
		}
	}
}

// AddPlane puts values under a copied node. They have parameters of their own, which no total counts.
func (d *Derivation) AddPlane(node *Node, role string, values *Values) *Node {
	word := Escape(role)
	level := Level{Kind: KindPlane, Label: role, Block: node.Block, Number: Unnumbered}
	plane := node.addChild(level, node.Address+"/"+word, node.Path+"."+word)
	if plane.Values = values; !values.Buffer {
		plane.Parameters = values.Tensor.Shape().Count()
	}
	d.claim(plane)
	return plane
}

// Offer makes one more reference find a node, unless it finds another.
func (d *Derivation) Offer(reference string, node *Node) { d.builder.offer(reference, node) }

func (d *Derivation) claim(node *Node) {
	node.Address, node.Path = d.builder.claim(node.Address, node), d.builder.claim(node.Path, node)
	if node.Name != "" && !d.builder.offer(node.Name, node) && node.Values == nil {
		node.Name = ""
	}
}

// Graft copies some tensors and parts of another graph, with the groups that they need, to where their addresses put them.
func (d *Derivation) Graft(other *Graph, tensors []*Node) {
	g := grafting{
		Derivation: d, wanted: map[*Node]bool{}, holding: map[*Node]bool{}, places: map[*Node]int{}, grown: map[*Node]bool{},
	}
	for _, node := range tensors {
		g.wanted[node] = true
		d.withdrawAliases(node.Name, node.Path, node.Address)
		for above := node.Parent; above != nil && !g.holding[above]; above = above.Parent {
			g.holding[above] = true
		}
	}
	g.graft(other.Root, d.builder.graph.Root, "")
	for group := range g.grown {
		slices.SortStableFunc(group.Children, func(a, b *Node) int { return cmp.Compare(g.places[a], g.places[b]) })
	}
}

// withdrawAliases frees those of the references that only stand in for a tensor which the first graph lacks, as a tied
// head's do.
func (d *Derivation) withdrawAliases(references ...string) {
	index := d.builder.graph.index
	for _, reference := range references {
		holder := index.get(reference)
		if holder == nil || holder.Values == nil || slices.Contains([]string{holder.Name, holder.Path, holder.Address}, reference) {
			continue
		}
		index.set(reference, nil)
		holder.Aliases = slices.DeleteFunc(slices.Clone(holder.Aliases), func(alias string) bool { return alias == reference })
	}
}

type grafting struct {
	*Derivation
	wanted, holding map[*Node]bool
	// places orders siblings. A grafted node shares the place of the one that it follows.
	places map[*Node]int
	grown  map[*Node]bool
}

// graft puts what is wanted of a group's children into parent, with a prefix before their labels.
func (g grafting) graft(group, parent *Node, prefix string) {
	if !g.grown[parent] {
		g.grown[parent] = true
		for place, child := range parent.Children {
			g.places[child] = place
		}
	}
	place := len(parent.Children)
	for _, child := range group.Children {
		twin, found := g.builder.graph.Find(child.Address)
		if found && twin.Parent == parent {
			place = g.places[twin]
		}
		switch {
		case !g.wanted[child] && !g.holding[child]:
		case !g.wanted[child] && child.Values != nil:
			g.graft(child, parent, prefix)
		case g.wanted[child] || !found:
			copied := g.copyOne(child, parent)
			copied.Label, g.places[copied] = prefix+child.Label, place
			g.claim(copied)
			g.graftUnder(child, copied)
		case twin.Values == nil && twin.Address == child.Address:
			g.graft(child, twin, "")
		default:
			// The first graph has no row for this group, as for a module that holds only a weight there.
			g.graft(child, parent, prefix+child.Label+".")
		}
	}
}

func (g grafting) graftUnder(node, copied *Node) {
	if node.Values == nil {
		g.graft(node, copied, "")
		return
	}
	g.copyChildren(node)
	for _, part := range copied.Children {
		g.claim(part)
	}
}

// Finish adds up the totals, and returns the graph. The Derivation must not be changed again.
func (d *Derivation) Finish() *Graph {
	graph := d.builder.graph
	graph.Root.Walk(func(node *Node) bool {
		if node.Values != nil && node.TiedTo != nil {
			node.TiedTo = d.copies[node.TiedTo]
		}
		return true
	})
	d.builder.total(graph.Root)
	return graph
}

// With is the Values of another tensor in the same coordinates, or in their first rows.
func (v *Values) With(other tensor.Tensor) *Values {
	values := &Values{Tensor: other, Layout: tensor.LayoutOf(other.Shape()), Buffer: v.Buffer, GainFromOne: v.GainFromOne}
	values.Capture = v.Capture
	if len(other.Shape()) == len(v.Tensor.Shape()) {
		values.Layout, values.Axes = v.Layout.Reshaped(other.Shape()), v.Axes
	}
	return values
}
