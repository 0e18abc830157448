package model

import (
	"strconv"
	"strings"
	"unicode"

	"tensormorph/internal/fault"
	"tensormorph/internal/text"
)

// Graph is a model's tree, with an index of everything that its nodes can be called. It does not change.
type Graph struct {
	Root         *Node
	Architecture Architecture
	Warnings     []string // such as a config that disagrees with the shapes

	nodes, tensors []*Node // in the tree's order
	// Names, paths and addresses share one index, so that no reference can mean two nodes.
	index references
}

// references holds nil for one that was withdrawn.
type references struct{ *text.Table[*Node] }

func (r references) get(reference string) *Node {
	node, _ := r.Get(reference)
	return node
}

func (r references) set(reference string, node *Node) {
	holder, _ := r.At(reference)
	*holder = node
}

// Tensors lists the stored tensors in tree order, one per Entry. The caller must not change the list.
func (g *Graph) Tensors() []*Node { return g.tensors }

// Find returns the node with the given stored name, alias, path or address. "" and "/" are the root,
// unless a tensor is stored under that name.
// A module that has no node of its own, such as the q of a fused qkv, is found as its weight.
func (g *Graph) Find(reference string) (*Node, bool) {
	if node := g.index.get(reference); node != nil {
		return node, true
	}
	separator := "."
	if strings.HasPrefix(reference, "/") {
		separator = "/"
	}
	node := g.index.get(reference + separator + "weight")
	return node, node != nil
}

// Resolve is Find for a reference that may end in coordinates, as in "wte.weight[3, 7]". The index is nil if it
// does not. Otherwise it lies inside the shape, with negative coordinates counted from the end; it may be shorter
// than the shape, to mean a row.
func (g *Graph) Resolve(reference string) (node *Node, index []int64, err error) {
	// Brackets may belong to a stored name. They are coordinates only where that reading finds nothing.
	node, found := g.findPadded(reference)
	if found {
		return node, nil, nil
	}
	base, coordinates, indexed := cutCoordinates(reference)
	if node, found = g.findPadded(base); !found || !indexed {
		return nil, nil, g.notFound(base)
	}
	if index, err = parseIndex(reference, coordinates, node); err != nil {
		return nil, nil, err
	}
	return node, index, nil
}

// findPadded forgives the spaces that come with a pasted reference, unless they are part of a stored name.
func (g *Graph) findPadded(reference string) (*Node, bool) {
	if node, ok := g.Find(reference); ok {
		return node, true
	}
	return g.Find(strings.TrimSpace(reference))
}

func cutCoordinates(reference string) (base, coordinates string, found bool) {
	reference = strings.TrimRightFunc(reference, unicode.IsSpace)
	open := strings.LastIndexByte(reference, '[')
	if open < 0 || !strings.HasSuffix(reference, "]") {
		return reference, "", false
	}
	return reference[:open], reference[open+1 : len(reference)-1], true
}

func parseIndex(reference, coordinates string, node *Node) ([]int64, error) {
	if node.Values == nil {
		return nil, fault.New(reference, "only a tensor has coordinates, and this is a whole %s", node.Kind).
			WithCure("name one of its tensors")
	}
	var fields []string
	if strings.TrimSpace(coordinates) != "" {
		fields = strings.Split(coordinates, ",")
	}
	shape := node.Tensor.Shape()
	if len(fields) > len(shape) {
		return nil, fault.New(reference, "too many coordinates for the shape %v", shape).
			WithCure("give at most %d", len(shape))
	}
	index := make([]int64, len(fields))
	for axis, field := range fields {
		field = strings.TrimSpace(field)
		coordinate, err := strconv.ParseInt(field, 10, 64)
		if err != nil {
			return nil, fault.New(reference, "%q is not a coordinate", field).
				WithCure("write whole numbers, as in [3, 7]")
		}
		if coordinate < -shape[axis] || coordinate >= shape[axis] {
			return nil, fault.New(reference, "%d lies outside the shape %v", coordinate, shape).
				WithCure("keep axis %d below %d", axis, shape[axis])
		}
		if coordinate < 0 {
			coordinate += shape[axis]
		}
		index[axis] = coordinate
	}
	return index, nil
}
