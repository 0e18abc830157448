package workspace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
)

// The axes of a profile, and the tensors that it may keep to.
const (
	overLayers, overExperts                = "layers", "experts"
	onlyMatrices, onlyVectors, everyTensor = "matrices", "vectors", "all"
	onlyCaptures                           = "captures"
)

// seat is where in a model's repeating structure a node lies.
type seat struct {
	stack         string
	layer, expert int64 // or model.Unnumbered
	role          string
}

// seatOf reads the address, not the tree, since the parts of a stack have no expert above them.
func seatOf(node *model.Node) seat { return seatAt(node.Address, map[[2]string]string{}) }

// seatAt keeps the roles that it has worded, by what comes before and after their expert.
func seatAt(address string, roles map[[2]string]string) seat {
	found := seat{layer: model.Unnumbered, expert: model.Unnumbered}
	within := address
	if before, number, after := cutAtStep(address, "/layer/"); number != model.Unnumbered && (after == "" || after[0] == '/') {
		found.stack, found.layer, within = before, number, after
	}
	var around [2]string
	around[0], found.expert, around[1] = cutAtStep(within, "/expert/")
	if found.expert == model.Unnumbered {
		found.role = roleOf(within)
	} else if found.role = roles[around]; found.role == "" {
		found.role = roleOf(around[0] + "/expert" + around[1])
		roles[around] = found.role
	}
	return found
}

func roleOf(within string) string {
	return dotted(cmp.Or(strings.TrimSuffix(within, "/weight"), "weight"))
}

// cutAtStep cuts an address around the first step of a kind that has a number.
func cutAtStep(address, step string) (before string, number int64, after string) {
	for start := 0; ; start++ {
		skipped, rest, found := strings.Cut(address[start:], step)
		if !found {
			return address, model.Unnumbered, ""
		}
		start += len(skipped)
		digits := 0
		for digits < len(rest) && '0' <= rest[digits] && rest[digits] <= '9' {
			digits++
		}
		if digits > 0 {
			number, _ = strconv.ParseInt(rest[:digits], 10, 64)
			return address[:start], number, rest[digits:]
		}
	}
}

func dotted(address string) string {
	return strings.ReplaceAll(strings.TrimPrefix(address, "/"), "/", ".")
}

type seated struct {
	*model.Node
	seat
}

// seatedUnder lists the learned tensors in layers or experts. One that has parts is replaced by them.
func seatedUnder(node *model.Node) []seated {
	found, roles := make([]seated, 0, node.Tensors), map[[2]string]string{}
	isPart := func(child *model.Node) bool { return child.Kind == model.KindPart }
	node.Walk(func(under *model.Node) bool {
		if under.Values == nil {
			return true
		}
		if under.Kind == model.KindPlane || under.Buffer {
			return false
		}
		if slices.ContainsFunc(under.Children, isPart) {
			return true
		}
		if at := seatAt(under.Address, roles); at.layer != model.Unnumbered || at.expert != model.Unnumbered {
			found = append(found, seated{under, at})
		}
		return false
	})
	return found
}

func (s seated) isVector() bool { return len(s.Tensor.Shape()) < 2 }

func (s seated) isExpert() bool { return s.expert != model.Unnumbered }

// lineup is the tensors of a profile, with the choices that its request left open.
type lineup struct {
	members       []seated
	over, tensors string
	within        *model.Node
	hasExperts    bool
	// own is the tensors at or under the profile's node.
	own *model.ByNode[bool]
}

func (m *Model) lineupOf(node *model.Node, request api.ProfileRequest, filter *Filter) lineup {
	if members, capture := m.capturesBeside(node); len(members) > 0 {
		members = slices.DeleteFunc(members, func(s seated) bool { return !filter.holds(s.Node) })
		own := model.NewByNode[bool](m.Graph)
		*own.At(capture) = true
		return lineup{members: members, over: overLayers, tensors: onlyCaptures, within: m.Graph.Root, own: own}
	}
	own := seatedUnder(node)
	l := lineup{over: request.Over, tensors: request.Tensors, within: m.Graph.Root, own: model.NewByNode[bool](m.Graph)}
	for _, member := range own {
		*l.own.At(member.Node) = true
	}
	if len(own) > 0 && node.Kind == model.KindArchitecture {
		l.within = node
	}
	if l.members = own; l.within != node {
		l.members = seatedUnder(l.within)
	}
	l.hasExperts = slices.ContainsFunc(l.members, seated.isExpert)
	if l.over == "" {
		l.over = overLayers
		if len(own) > 0 && !slices.ContainsFunc(own, func(s seated) bool { return !s.isExpert() }) {
			l.over = overExperts
		}
	}
	if !l.hasExperts {
		l.over = overLayers
	}
	if l.over == overExperts {
		l.keepToLayerOf(node)
	}
	if l.tensors == "" {
		l.tensors = onlyMatrices
		if len(own) > 0 && !slices.ContainsFunc(own, func(s seated) bool { return !s.isVector() }) {
			l.tensors = onlyVectors
		}
	}
	l.members = slices.DeleteFunc(l.members, func(s seated) bool {
		isWanted := l.tensors == everyTensor || s.isVector() == (l.tensors == onlyVectors)
		return !isWanted || l.placeOf(s.seat).Number == model.Unnumbered || !filter.holds(s.Node)
	})
	return l
}

func (l *lineup) nodes() []*model.Node {
	nodes := make([]*model.Node, len(l.members))
	for i, member := range l.members {
		nodes[i] = member.Node
	}
	return nodes
}

// keepToLayerOf narrows the lineup to the node's layer, if it lies in one that has experts.
func (l *lineup) keepToLayerOf(node *model.Node) {
	for ; node != nil; node = node.Parent {
		if node.Kind != model.KindLayer {
			continue
		}
		if members := seatedUnder(node); slices.ContainsFunc(members, seated.isExpert) {
			l.within, l.members = node, members
		}
		return
	}
}

func (l *lineup) placeOf(at seat) api.ProfilePlace {
	if l.over == overExperts {
		return api.ProfilePlace{Number: at.expert}
	}
	return api.ProfilePlace{Stack: dotted(at.stack), Number: at.layer}
}

// places has the stacks in the order of the tree, and rising numbers within each.
func (l *lineup) places() (list []api.ProfilePlace, indices map[api.ProfilePlace]int) {
	list, indices = []api.ProfilePlace{}, map[api.ProfilePlace]int{}
	stacks := map[string]int{}
	for _, member := range l.members {
		place := l.placeOf(member.seat)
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
func (l *lineup) roles() [][]seated {
	var roles [][]seated
	indices := map[string]int{}
	for _, member := range l.members {
		if _, seen := indices[member.role]; !seen {
			indices[member.role], roles = len(roles), append(roles, nil)
		}
		roles[indices[member.role]] = append(roles[indices[member.role]], member)
	}
	return roles
}
