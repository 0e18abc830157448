package units

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/model"
)

// Mixture is the experts of one layer.
type Mixture struct {
	// Node is the layer, or the model for experts that lie in none.
	Node  *model.Node
	Label string
	// Tensors are the stored ones that hold the experts.
	Tensors []*model.Node
	// Experts are in the order of their numbers.
	Experts []Member
}

// Member is an expert of a Mixture.
type Member struct {
	Number int64
	// Address is its node's. An expert of a stack has none, and the address then names the set of its parts.
	Address   string
	IsStacked bool
	// Values are its tensors or its parts.
	Values []*model.Node
}

// Mixtures lists the layers that have two experts or more.
func Mixtures(graph *model.Graph) []*Mixture {
	var mixtures []*Mixture
	byNode := map[*model.Node]*Mixture{}
	for _, node := range graph.Tensors() {
		if node.Enclosing(model.KindExpert) == nil && !slices.ContainsFunc(node.Children, isStackedExpert) {
			continue
		}
		layer := node.Enclosing(model.KindLayer)
		if byNode[layer] == nil {
			byNode[layer] = &Mixture{Node: cmp.Or(layer, graph.Root), Label: cmp.Or(layerLabel(layer), "no layer")}
			mixtures = append(mixtures, byNode[layer])
		}
		byNode[layer].Tensors = append(byNode[layer].Tensors, node)
	}
	for _, mixture := range mixtures {
		mixture.Experts = membersOf(mixture.Tensors)
	}
	return slices.DeleteFunc(mixtures, func(mixture *Mixture) bool { return len(mixture.Experts) < 2 })
}

func isStackedExpert(node *model.Node) bool {
	return node.Kind == model.KindPart && node.Number != model.Unnumbered
}

func membersOf(tensors []*model.Node) []Member {
	var members []Member
	places := map[int64]int{}
	add := func(owner, values *model.Node) {
		if _, known := places[owner.Number]; !known {
			places[owner.Number], members = len(members), append(members, memberOf(owner))
		}
		member := &members[places[owner.Number]]
		member.Values = append(member.Values, values)
	}
	for _, node := range tensors {
		if expert := node.Enclosing(model.KindExpert); expert != nil {
			add(expert, node)
			continue
		}
		for _, child := range node.Children {
			if isStackedExpert(child) {
				add(child, child)
			}
		}
	}
	slices.SortFunc(members, func(a, b Member) int { return cmp.Compare(a.Number, b.Number) })
	return members
}

func memberOf(owner *model.Node) Member {
	if owner.Kind == model.KindExpert {
		return Member{Number: owner.Number, Address: owner.Address}
	}
	step := fmt.Sprint("/expert/", owner.Number)
	block, _, _ := strings.Cut(owner.Address, step+"/")
	return Member{Number: owner.Number, Address: block + step, IsStacked: true}
}
