package model

import (
	"cmp"
	"slices"
)

// ByNode holds a value for any node, at first the zero one. Those of one graph lie in a slice in the tree's order, which
// a walk reads many times quicker than a map.
type ByNode[T any] struct {
	graph  *Graph
	own    []T // made by the first At
	others map[*Node]*T
}

// NewByNode is quick for the nodes of the given graph.
func NewByNode[T any](graph *Graph) *ByNode[T] {
	return &ByNode[T]{graph: graph, others: map[*Node]*T{}}
}

// Get changes nothing, so several goroutines may call it at once.
func (b *ByNode[T]) Get(node *Node) (value T) {
	if b.own != nil && b.graph.has(node) {
		return b.own[node.place]
	}
	if held := b.others[node]; held != nil {
		return *held
	}
	return value
}

// At is where a node's value is kept.
func (b *ByNode[T]) At(node *Node) *T {
	if !b.graph.has(node) {
		if b.others[node] == nil {
			b.others[node] = new(T)
		}
		return b.others[node]
	}
	if b.own == nil {
		b.own = make([]T, len(b.graph.nodes))
	}
	return &b.own[node.place]
}

func (g *Graph) has(node *Node) bool {
	return int(node.place) < len(g.nodes) && g.nodes[node.place] == node
}

// Size counts all the nodes, groups included.
func (g *Graph) Size() int { return len(g.nodes) }

// TensorsUnder lists the stored tensors under a group, without a walk. A node with values stands for itself. The caller
// must not change the list.
func (g *Graph) TensorsUnder(node *Node) []*Node {
	if node.Values != nil {
		return []*Node{node}
	}
	if !g.has(node) {
		var found []*Node
		for _, child := range node.Children {
			if child.Values == nil || child.Kind == KindTensor {
				found = append(found, g.TensorsUnder(child)...)
			}
		}
		return found
	}
	first, _ := slices.BinarySearchFunc(g.tensors, node.place, func(tensor *Node, place int32) int {
		return cmp.Compare(tensor.place, place)
	})
	return slices.Clip(g.tensors[first : first+node.Tensors])
}
