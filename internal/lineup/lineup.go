package lineup

import (
	"cmp"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
)

// The axes of a profile.
const (
	OverLayers  = "layers"
	OverExperts = "experts"
)

// The tensors that a profile may keep to.
const (
	OnlyMatrices = "matrices"
	OnlyVectors  = "vectors"
	EveryTensor  = "all"
	onlyCaptures = "captures"
)

// Lineup is the tensors of a profile, with the choices that its request left open.
type Lineup struct {
	members       []Member
	over, tensors string
	within        *model.Node
	hasExperts    bool
	// own is the tensors at or under the profile's node.
	own *model.ByNode[bool]
}

// Check finds the mistakes in the words of a request.
func Check(request api.ProfileRequest) error {
	switch {
	case !slices.Contains([]string{"", OverLayers, OverExperts}, request.Over):
		return fault.New(request.Over, "a profile cannot run over that").WithCure("use layers or experts")
	case !slices.Contains([]string{"", OnlyMatrices, OnlyVectors, EveryTensor}, request.Tensors):
		return fault.New(request.Tensors, "no such kind of tensor").WithCure("use matrices, vectors or all")
	}
	return nil
}

// OfCaptures lines up the admitted captures of a run over its layers. The profile is that of own.
func OfCaptures(graph *model.Graph, captures []Member, own *model.Node, admits func(*model.Node) bool) Lineup {
	l := Lineup{over: OverLayers, tensors: onlyCaptures, within: graph.Root, own: model.NewByNode[bool](graph)}
	l.members = slices.DeleteFunc(captures, func(m Member) bool { return !admits(m.Node) })
	*l.own.At(own) = true
	return l
}

// Around lines up the admitted weights that a node is seen among.
func Around(graph *model.Graph, node *model.Node, request api.ProfileRequest, admits func(*model.Node) bool) Lineup {
	own := membersUnder(node)
	l := Lineup{over: request.Over, tensors: request.Tensors, within: graph.Root, own: model.NewByNode[bool](graph)}
	for _, member := range own {
		*l.own.At(member.Node) = true
	}
	if len(own) > 0 && node.Kind == model.KindArchitecture {
		l.within = node
	}
	if l.members = own; l.within != node {
		l.members = membersUnder(l.within)
	}
	l.hasExperts = slices.ContainsFunc(l.members, Member.isExpert)
	if l.over == "" {
		l.over = OverLayers
		if len(own) > 0 && !slices.ContainsFunc(own, func(m Member) bool { return !m.isExpert() }) {
			l.over = OverExperts
		}
	}
	if !l.hasExperts {
		l.over = OverLayers
	}
	if l.over == OverExperts {
		l.keepToLayerOf(node)
	}
	if l.tensors == "" {
		l.tensors = OnlyMatrices
		if len(own) > 0 && !slices.ContainsFunc(own, func(m Member) bool { return !m.isVector() }) {
			l.tensors = OnlyVectors
		}
	}
	l.members = slices.DeleteFunc(l.members, func(m Member) bool {
		isWanted := l.tensors == EveryTensor || m.isVector() == (l.tensors == OnlyVectors)
		return !isWanted || l.placeOf(m.Seat).Number == model.Unnumbered || !admits(m.Node)
	})
	return l
}

// Nodes lists the members.
func (l *Lineup) Nodes() []*model.Node {
	nodes := make([]*model.Node, len(l.members))
	for i, member := range l.members {
		nodes[i] = member.Node
	}
	return nodes
}

// keepToLayerOf narrows the lineup to the node's layer, if it lies in one that has experts.
func (l *Lineup) keepToLayerOf(node *model.Node) {
	for ; node != nil; node = node.Parent {
		if node.Kind != model.KindLayer {
			continue
		}
		if members := membersUnder(node); slices.ContainsFunc(members, Member.isExpert) {
			l.within, l.members = node, members
		}
		return
	}
}

func (l *Lineup) placeOf(at Seat) api.ProfilePlace {
	if l.over == OverExperts {
		return api.ProfilePlace{Number: at.Expert}
	}
	return api.ProfilePlace{Stack: Dotted(at.Stack), Number: at.Layer}
}

// places has the stacks in the order of the tree, and rising numbers within each.
func (l *Lineup) places() (list []api.ProfilePlace, indices map[api.ProfilePlace]int) {
	list, indices = []api.ProfilePlace{}, map[api.ProfilePlace]int{}
	stacks := map[string]int{}
	for _, member := range l.members {
		place := l.placeOf(member.Seat)
		if _, seen := stacks[place.Stack]; !seen {
			stacks[place.Stack] = len(stacks)
		}
		if _, seen := indices[place]; !seen {
			list, indices[place] = append(list, place), 0
		}
	}
	slices.SortFunc(list, func(a, b api.ProfilePlace) int {
		return cmp.Or(cmp.Compare(stacks[a.Stack], stacks[b.Stack]), cmp.Compare(a.Number, b.Number))
	})
	for i, place := range list {
		indices[place] = i
	}
	return list, indices
}

// roles groups the members by role, in the order of their first appearance.
func (l *Lineup) roles() [][]Member {
	var roles [][]Member
	indices := map[string]int{}
	for _, member := range l.members {
		if _, seen := indices[member.Seat.Role]; !seen {
			indices[member.Seat.Role], roles = len(roles), append(roles, nil)
		}
		roles[indices[member.Seat.Role]] = append(roles[indices[member.Seat.Role]], member)
	}
	return roles
}
