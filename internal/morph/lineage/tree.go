package lineage

import (
	"cmp"
	"slices"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// Origin is what one input has in a tensor's place.
type Origin struct {
	Input  string
	Values tensor.Tensor
	// Layer is the input's own layer that holds it, or model.Unnumbered.
	Layer int64
}

// Tree has the family of each of a morph's tensors. It does not change.
type Tree struct {
	parents  []string
	families map[*model.Node]Family
}

// NewTree takes the inputs in the order that they are to be numbered in, and leaves out those that no tensor comes from.
// If hasBase, the first is the base.
func NewTree(graph *model.Graph, inputs []string, hasBase bool, originsOf func(*model.Node) []Origin) *Tree {
	origins, isParent := map[*model.Node][]Origin{}, map[string]bool{}
	for _, node := range graph.Tensors() {
		for _, origin := range originsOf(node) {
			if canCompare(node.Tensor, origin.Values) {
				origins[node], isParent[origin.Input] = append(origins[node], origin), true
			}
		}
	}
	tree := &Tree{families: map[*model.Node]Family{}}
	tree.parents = slices.DeleteFunc(slices.Clone(inputs), func(input string) bool { return !isParent[input] })
	number := func(origin Origin) int { return slices.Index(tree.parents, origin.Input) }
	for node, own := range origins {
		slices.SortStableFunc(own, func(a, b Origin) int { return cmp.Compare(number(a), number(b)) })
		family := Family{Result: node.Tensor, FirstIsBase: hasBase && own[0].Input == inputs[0]}
		for _, origin := range own {
			family.Parents = append(family.Parents, origin.Values)
			family.Numbers = append(family.Numbers, number(origin))
			family.Layers = append(family.Layers, origin.Layer)
		}
		tree.families[node] = family
	}
	return tree
}

func canCompare(result, parent tensor.Tensor) bool {
	return tensor.WhyUnreadable(result) == nil && tensor.WhyUnreadable(parent) == nil &&
		result.Shape().Count() > 0 && slices.Equal(result.Shape(), parent.Shape())
}

// Parents names the inputs that the values come from. The caller must not change the list.
func (t *Tree) Parents() []string { return t.parents }

// FamilyOf takes a stored tensor or a part of one. It is false for any other node, and for one that cannot be read.
func (t *Tree) FamilyOf(node *model.Node) (Family, bool) {
	if node.Kind != model.KindPart {
		family, found := t.families[node]
		return family, found
	}
	view, isView := node.Tensor.(*tensor.View)
	whole, found := t.families[node.Parent]
	if !isView || !found {
		return Family{}, false
	}
	return whole.Part(view), true
}
