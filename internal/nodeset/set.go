// Package nodeset holds sets of a model's nodes, such as those that are selected or hidden, and spells them as text.
// A set that holds a node holds all under it, and one that holds all under a node holds the node.
package nodeset

import (
	"slices"

	"tensormorph/internal/model"
)

// Share is how much of a node is in a set.
type Share int

// The shares, from the least.
const (
	None Share = iota
	Some
	All
)

func (s Share) String() string { return [...]string{"none", "some", "all"}[s] }

// Set does not change once it is made.
type Set struct {
	root *model.Node
	// outermost is in the order of the tree.
	outermost []*model.Node
	// shares has All for the outermost nodes, and Some for those above them.
	shares map[*model.Node]Share
}

// Of is the set of some nodes of the tree under root.
func Of(root *model.Node, nodes ...*model.Node) *Set {
	given := make(map[*model.Node]Share, len(nodes))
	for _, node := range nodes {
		given[node] = All
		for above := node.Parent; above != nil && given[above] == None; above = above.Parent {
			given[above] = Some
		}
	}
	return build(root, func(node *model.Node) Share { return given[node] })
}

// build descends for as long as judge answers Some.
func build(root *model.Node, judge func(*model.Node) Share) *Set {
	s := &Set{root: root, shares: map[*model.Node]Share{}}
	s.gather(root, judge)
	for _, node := range s.outermost {
		s.shares[node] = All
		for above := node.Parent; above != nil && s.shares[above] == None; above = above.Parent {
			s.shares[above] = Some
		}
	}
	return s
}

// gather reports whether all of the node is in the set.
func (s *Set) gather(node *model.Node, judge func(*model.Node) Share) bool {
	share := judge(node)
	before := len(s.outermost)
	if share == Some {
		lacksChild := false
		for _, child := range node.Children {
			if !s.gather(child, judge) && child.Kind != model.KindPlane {
				lacksChild = true
			}
		}
		if !lacksChild && isMadeOfChildren(node) {
			share = All
		}
	}
	if share == All {
		s.outermost = append(s.outermost[:before], node)
	}
	return share == All
}

// isMadeOfChildren is false for a tensor that has only planes, or values that lie in none of its parts.
func isMadeOfChildren(node *model.Node) bool {
	if node.Values == nil {
		return len(node.Children) > 0
	}
	var inParts int64
	for _, child := range node.Children {
		if child.Kind == model.KindPart {
			inParts += child.Tensor.Shape().Count()
		}
	}
	return inParts > 0 && inParts == node.Tensor.Shape().Count()
}

// Outermost lists the nodes that are in the set while their parents are not. The caller must not change the list.
func (s *Set) Outermost() []*model.Node { return s.outermost }

// Size is the number of entries that the set keeps in memory.
func (s *Set) Size() int { return len(s.shares) }

// Share says how much of a node is in the set.
func (s *Set) Share(node *model.Node) Share {
	if share := s.shares[node]; share != None {
		return share
	}
	for above := node.Parent; above != nil; above = above.Parent {
		if s.shares[above] == All {
			return All
		}
	}
	return None
}

// ShareOfSet says how much of another set is in this one. None of an empty set is.
func (s *Set) ShareOfSet(other *Set) Share {
	if len(other.outermost) == 0 {
		return None
	}
	first := s.Share(other.outermost[0])
	if slices.ContainsFunc(other.outermost, func(node *model.Node) bool { return s.Share(node) != first }) {
		return Some
	}
	return first
}

// Union holds what either set does.
func (s *Set) Union(other *Set) *Set {
	return Of(s.root, slices.Concat(s.outermost, other.outermost)...)
}

// Minus holds what this set does and the other does not. A tensor's planes cannot be taken from it.
func (s *Set) Minus(other *Set) *Set {
	return build(s.root, func(node *model.Node) Share {
		kept, taken := s.Share(node), other.Share(node)
		switch {
		case kept == None || taken == All:
			return None
		case node.Kind == model.KindPlane && s.Share(node.Parent) == All:
			return None
		case taken == None || (kept == All && node.Values != nil && !other.touchesPartOf(node)):
			return kept
		}
		return Some
	})
}

func (s *Set) touchesPartOf(node *model.Node) bool {
	return slices.ContainsFunc(node.Children, func(child *model.Node) bool {
		return child.Kind == model.KindPart && s.Share(child) != None
	})
}
