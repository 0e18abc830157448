package treemap

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/grid"
	"tensormorph/internal/model"
)

const (
	// More items than mostInside are put in bundles of at least leastBundled.
	mostInside, leastBundled = 512, 64
	// A bundle among more than this many items does not list them as its members.
	mostListed = 8192
)

// item is a tensor, a part of one, or a group.
type item struct {
	label string
	// node is nil for a group that is none, which has a filter for its members instead.
	node    *model.Node
	members string
	amount  float64
	// children are sorted by amount, the largest first.
	children []*item
	parent   *item
	look
}

// builder makes the items of one measure of size. Whatever has none of it gets no item.
type builder struct {
	amountOf func(*model.Node) int64
	byNode   *model.ByNode[*item]
}

func (b *builder) byTree(node *model.Node) *item {
	made := group(node.Label, "", b.itemsUnder(node, ""))
	made.node, *b.byNode.At(node) = node, made
	return made
}

func (b *builder) itemsUnder(node *model.Node, prefix string) []*item {
	var items []*item
	for _, child := range node.Children {
		switch {
		case child.Kind == model.KindPart || b.amountOf(child) <= 0:
		case child.Values != nil:
			items = append(items, b.tensor(child, prefix+child.Label))
		case isOneWeight(child):
			items = append(items, b.itemsUnder(child, child.Label+".")...)
		default:
			items = append(items, b.byTree(child))
		}
	}
	return items
}

// isOneWeight tells a module such as a weight with its bias. As a level of its own it would only repeat that weight.
func isOneWeight(node *model.Node) bool {
	isGroup := func(child *model.Node) bool { return child.Values == nil }
	isWeight := func(child *model.Node) bool { return child.Label == "weight" }
	return node.Kind == model.KindModule && slices.ContainsFunc(node.Children, isWeight) && !slices.ContainsFunc(node.Children, isGroup)
}

// tensor opens into its parts, if they divide it.
func (b *builder) tensor(node *model.Node, label string) *item {
	made := &item{label: shortened(label), node: node, amount: float64(b.amountOf(node))}
	*b.byNode.At(node) = made
	var parts []*item
	left, whole := node.Tensor.Shape().Count(), float64(node.Tensor.Shape().Count())
	for _, child := range node.Children {
		if child.Kind == model.KindPart && child.Tensor.Shape().Count() > 0 {
			count := child.Tensor.Shape().Count()
			parts = append(parts, &item{label: shortened(child.Label), node: child, amount: made.amount * float64(count) / whole})
			left -= count
		}
	}
	if len(parts) > 1 && left == 0 {
		for _, part := range parts {
			*b.byNode.At(part.node) = part
		}
		made.adopt(parts)
	}
	return made
}

// shortened makes "up" of "up_proj.weight", since room on a rectangle is scarce.
func shortened(label string) string {
	if word, isProjection := strings.CutSuffix(label, "_proj.weight"); isProjection {
		label = word
	}
	return strings.TrimSuffix(strings.ReplaceAll(label, "_proj.", "."), ".weight")
}

// placed is a stored tensor on the address grid.
type placed struct {
	node *model.Node
	grid.Place
}

func (b *builder) placed(graph *model.Graph) []placed {
	var tensors []placed
	for _, node := range graph.Tensors() {
		if b.amountOf(node) > 0 {
			tensors = append(tensors, placed{node, grid.Of(node)})
		}
	}
	return tensors
}

// byRole groups tensors that differ only in their layers and experts. selecting turns a pattern into members.
func (b *builder) byRole(tensors []placed, selecting func(pattern string) string) []*item {
	var roles []*item
	patternOf := func(t placed) string { return t.Pattern(grid.Any, grid.Any) }
	for _, role := range groupBy(tensors, patternOf) {
		label := strings.TrimSpace(role[0].StackName() + " " + role[0].RoleName())
		if len(role) == 1 {
			roles = append(roles, b.tensor(role[0].node, cmp.Or(label, role[0].node.Label)))
			continue
		}
		var layers []*item
		for _, layer := range groupBy(role, func(t placed) int64 { return t.Layer.Number }) {
			layers = append(layers, b.layerOfRole(layer, selecting))
		}
		roles = append(roles, group(label, selecting(patternOf(role[0])), layers))
	}
	return roles
}

func (b *builder) layerOfRole(tensors []placed, selecting func(pattern string) string) *item {
	first := tensors[0]
	number, label := strconv.FormatInt(first.Layer.Number, 10), "experts"
	if first.Layer.Number != grid.None {
		label = "layer " + number
	}
	if len(tensors) == 1 {
		return b.tensor(first.node, label)
	}
	experts := make([]*item, len(tensors))
	for i, t := range tensors {
		experts[i] = b.tensor(t.node, fmt.Sprintf("expert %d", t.Expert.Number))
	}
	return group(label, selecting(first.Pattern(number, grid.Any)), experts)
}

func (b *builder) byDType(tensors []placed) []*item {
	var types []*item
	dtypeOf := func(t placed) string { return string(t.node.Tensor.DType()) }
	for _, same := range groupBy(tensors, dtypeOf) {
		condition := fmt.Sprintf("dtype == %q", dtypeOf(same[0]))
		selecting := func(pattern string) string { return fmt.Sprintf("%s and address like %q", condition, pattern) }
		types = append(types, group(dtypeOf(same[0]), condition, b.byRole(same, selecting)))
	}
	return types
}

// groupBy keeps the order in which keys first appear.
func groupBy[K comparable](tensors []placed, keyOf func(placed) K) [][]placed {
	var groups [][]placed
	indices := map[K]int{}
	for _, t := range tensors {
		key := keyOf(t)
		if _, seen := indices[key]; !seen {
			indices[key], groups = len(groups), append(groups, nil)
		}
		groups[indices[key]] = append(groups[indices[key]], t)
	}
	return groups
}

func group(label, members string, children []*item) *item {
	made := &item{label: label, members: members}
	for _, child := range children {
		made.amount += child.amount
	}
	made.adopt(children)
	return made
}

// adopt sorts the children, keeping equals in their order, and bundles them if they are too many to draw at once.
func (it *item) adopt(children []*item) {
	sortByAmount(children)
	if len(children) > mostInside {
		var bundles []*item
		for run := range slices.Chunk(children, max(leastBundled, len(children)/mostInside+1)) {
			bundle := group(run[0].label+" … "+run[len(run)-1].label, "", run)
			if len(children) <= mostListed {
				bundle.members = addressesOf(run)
			}
			bundles = append(bundles, bundle)
		}
		children = bundles
	}
	for _, child := range children {
		child.parent = it
	}
	it.children = children
}

func sortByAmount(items []*item) {
	slices.SortStableFunc(items, func(a, b *item) int { return cmp.Compare(b.amount, a.amount) })
}

func addressesOf(items []*item) string {
	var addresses []string
	for _, it := range items {
		if it.node != nil {
			addresses = append(addresses, it.node.Address)
		} else if strings.HasPrefix(it.members, "/") {
			addresses = append(addresses, it.members)
		}
	}
	return strings.Join(addresses, ";")
}

// walk visits children before their parents.
func (it *item) walk(visit func(*item)) {
	for _, child := range it.children {
		child.walk(visit)
	}
	visit(it)
}

func (it *item) hasValues() bool { return it.node != nil && it.node.Values != nil }
