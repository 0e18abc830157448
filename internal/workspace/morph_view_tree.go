package workspace

import (
	"slices"
	"sync"

	"tensormorph/internal/model"
	"tensormorph/internal/morph"
	"tensormorph/internal/morph/lineage"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/stats"
)

// ancestry is what is known of where a morph's tensors lie among their parents. Its zero value is ready for use.
type ancestry struct {
	once sync.Once
	tree *lineage.Tree

	mu    sync.Mutex
	found map[*model.Node]descent
}

// descent is the sums of one tensor, over all its values or estimated from a sample.
type descent struct {
	*stats.Descent
	isExact bool
}

// familyTree is nil unless the model is a morph.
func (m *Model) familyTree() *lineage.Tree {
	m.ancestry.once.Do(func() {
		if made := m.Morph(); made != nil {
			inputs, hasBase := baseFirst(made.Recipe)
			m.ancestry.tree = lineage.NewTree(m.Graph, inputs, hasBase, originsIn(made))
			m.ancestry.found = map[*model.Node]descent{}
		}
	})
	return m.ancestry.tree
}

// baseFirst lists the inputs that the result needs. The base is the input that leads the last node that has one.
func baseFirst(r *recipe.Recipe) (inputs []string, hasBase bool) {
	inputs = morph.Used(r)
	for _, name := range slices.Backward(morph.Order(r)) {
		base := r.Nodes[name].Base
		if base == "" {
			continue
		}
		for len(r.Nodes[base].Sources()) > 0 {
			base = r.Nodes[base].Sources()[0]
		}
		return slices.Concat([]string{base}, slices.DeleteFunc(inputs, func(input string) bool { return input == base })), true
	}
	return inputs, false
}

func originsIn(made *morph.Morph) func(*model.Node) []lineage.Origin {
	named := made.Exact.ByName()
	return func(node *model.Node) (origins []lineage.Origin) {
		for _, origin := range named[node.Name].Origins {
			source, _ := made.Inputs[origin.Input].Graph().Find(origin.Name)
			origins = append(origins, lineage.Origin{Input: origin.Input, Values: origin.Values, Layer: layerAbove(source)})
		}
		return origins
	}
}

func layerAbove(node *model.Node) int64 {
	if layer := node.Enclosing(model.KindLayer); layer != nil {
		return layer.Number
	}
	return model.Unnumbered
}

// kinUnder lists the tensors that a node's place among the parents is taken of. Buffers and tied copies count only
// where there is nothing else.
func (m *Model) kinUnder(node *model.Node) []*model.Node {
	var weights, others []*model.Node
	for _, member := range node.ValuesUnder() {
		switch _, found := m.familyTree().FamilyOf(member); {
		case !found:
		case member.IsWeight():
			weights = append(weights, member)
		default:
			others = append(others, member)
		}
	}
	if len(weights) == 0 {
		return others
	}
	return weights
}

func (m *Model) familyOf(member *model.Node) lineage.Family {
	family, _ := m.familyTree().FamilyOf(member)
	return family
}

// of has no sums until the node is sampled or measured.
func (a *ancestry) of(node *model.Node) descent {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.found[node]
}

// learn lets no estimate replace exact sums.
func (a *ancestry) learn(node *model.Node, found descent) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.found[node].isExact {
		a.found[node] = found
	}
}
