package operators

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/api"
	"tensormorph/internal/format"
	"tensormorph/internal/model"
	"tensormorph/internal/space"
)

// Heights. Each group's floor is a little above that of the one round it, and all floors are under the wires.
const (
	highestFloor, wireHeight = 0.12, 0.2
	slabTop, operatorTop     = 0.24, 0.3
	groupTop                 = 0.4
)

// mostMembers is as many weights as a group lists, if it is no node of the model.
const mostMembers = 64

// Layout is an operator graph in space.
type Layout struct {
	// items begins with the top.
	items   []*item
	holders map[*model.Node]*item
}

// New lays out the operators. Unless withShapes is set, it leaves out those that only work out shapes and constants.
func New(graph *model.Graph, operators *format.Operators, withShapes bool) *Layout {
	r := &reader{graph: graph, withShapes: withShapes, holders: map[*model.Node]*item{}, unplaced: map[*item]*item{}}
	top := &item{}
	r.read(top, operators, nil)
	tidy(top)
	liftLayers(top)
	cutIntoRanges(top)
	connect(r.dependencies)
	arrange(top)
	l := &Layout{holders: r.holders}
	l.settle(top)
	return l
}

// settle numbers the items, and measures their places from the top's corner.
func (l *Layout) settle(i *item) {
	i.number, l.items = len(l.items), append(l.items, i)
	for _, child := range i.children {
		child.x, child.z = child.x+i.x, child.z+i.z
		l.settle(child)
	}
}

// Open implements space.Layout.
func (l *Layout) Open(id string) (contents api.Contents, known bool) {
	group := l.items[0]
	if id != space.Top {
		number, err := strconv.Atoi(id[strings.IndexByte(id, '.')+1:])
		if err != nil || number < 1 || number >= len(l.items) || l.items[number].id() != id || l.items[number].kind != groupKind {
			return contents, false
		}
		group = l.items[number]
	}
	for _, child := range group.children {
		contents.Solids = append(append(contents.Solids, child.solid()), child.slabs()...)
	}
	for _, one := range group.paths {
		link := api.Link{Form: "flow"}
		if one.isBackward {
			link.Form = "guide"
		}
		for _, at := range one.spots {
			link.Points = append(link.Points, api.Point{X: group.x + at.x, Y: wireHeight, Z: group.z + at.z})
		}
		contents.Links = append(contents.Links, link)
	}
	return contents, true
}

// Locate implements space.Layout. A tensor is shown by its slab, and a module by the smallest group with all its weights.
func (l *Layout) Locate(node *model.Node) []api.Solid {
	for node.Values != nil && node.Kind != model.KindTensor && node.Parent.Values != nil {
		node = node.Parent
	}
	var shown *item
	node.Walk(func(under *model.Node) bool {
		if holder := l.holders[under]; holder != nil {
			shown = commonItem(shown, holder)
		}
		return under.Values == nil
	})
	var trail []api.Solid
	for above := shown; above != nil && above.parent != nil; above = above.parent {
		trail = append(trail, above.solid())
	}
	if len(trail) > 0 && slices.Contains(shown.weights, node) {
		trail[0] = shown.slabs()[slices.Index(shown.weights, node)]
	}
	slices.Reverse(trail)
	return trail
}

func commonItem(a, b *item) *item {
	if a == nil {
		return b
	}
	for a != b {
		if a.number > b.number {
			a = a.parent
		} else {
			b = b.parent
		}
	}
	return a
}

// id has a dot unless the item is at the top, which is how the view tells the labels that always show.
func (i *item) id() string {
	if i.parent.parent == nil {
		return strconv.Itoa(i.number)
	}
	return fmt.Sprint(i.parent.number, ".", i.number)
}

func (i *item) floor() float64 { return highestFloor * (1 - math.Pow(0.8, float64(i.depth()))) }

func (i *item) solid() api.Solid {
	solid := api.Solid{
		ID: i.id(), Form: "block", Label: i.label, Caption: i.caption,
		Min: api.Point{X: i.x, Y: i.floor(), Z: i.nearEnd()},
		Max: api.Point{X: i.x + operatorWidth, Y: operatorTop, Z: i.farEnd()},
	}
	weights := i.appendWeights(nil)
	solid.Block = commonBlock(weights)
	if i.kind != groupKind {
		return solid
	}
	solid.Max.X, solid.Max.Y, solid.Headroom = i.x+i.width, groupTop, labelRoom
	for _, child := range i.children {
		solid.Inside += 1 + len(child.weights)
	}
	solid.Caption = fmt.Sprint(humanize.Comma(int64(i.operators)), " operator")
	if i.operators != 1 {
		solid.Caption += "s"
	}
	solid.Address, solid.Members = standingFor(weights)
	return solid
}

func (i *item) slabs() []api.Solid {
	slabs := make([]api.Solid, len(i.weights))
	x := i.x + operatorWidth
	for number, weight := range i.weights {
		width, length := slabSize(weight)
		corner := api.Point{X: x + weightGap, Y: slabTop, Z: i.z + (i.length-length)/2}
		x = corner.X + width
		slabs[number] = api.Solid{
			ID: fmt.Sprint(i.id(), ".", number), Address: weight.Address, Form: "block", Block: weight.Block,
			Label: shortName(weight), Caption: weight.Tensor.Shape().String(),
			Min: api.Point{X: corner.X, Y: i.floor(), Z: corner.Z}, Max: api.Point{X: x, Y: slabTop, Z: corner.Z + length},
		}
		if layout := weight.Layout; weight.Tensor.Shape().Count() > 0 {
			slabs[number].Face = &api.Face{
				Address: weight.Address, Rows: layout.Rows, Cols: layout.Cols,
				Origin: corner, Down: api.Point{Z: length}, Across: api.Point{X: width},
			}
		}
	}
	return slabs
}

// shortName is the last two words of a path, which are enough inside a module's box.
func shortName(weight *model.Node) string {
	words := strings.Split(weight.Path, ".")
	return strings.Join(words[max(0, len(words)-2):], ".")
}

func (i *item) appendWeights(list []*model.Node) []*model.Node {
	list = append(list, i.weights...)
	for _, child := range i.children {
		list = child.appendWeights(list)
	}
	return list
}

// commonBlock is the block that holds nearly all of the weights' values, if one does.
func commonBlock(weights []*model.Node) string {
	const nearlyAll = 0.9
	values, total := map[string]float64{}, 0.0
	for _, weight := range weights {
		count := float64(weight.Tensor.Shape().Count())
		values[weight.Block], total = values[weight.Block]+count, total+count
	}
	for block, count := range values {
		if count > nearlyAll*total {
			return block
		}
	}
	return ""
}

// standingFor gives the address of the node that has just these weights, or else lists them as members.
func standingFor(weights []*model.Node) (address, members string) {
	if len(weights) == 0 {
		return "", ""
	}
	shared, parameters := weights[0].Ancestors(), int64(0)
	addresses := make([]string, len(weights))
	for i, weight := range weights {
		own := weight.Ancestors()
		for len(shared) > len(own) || own[len(shared)-1] != shared[len(shared)-1] {
			shared = shared[:len(shared)-1]
		}
		addresses[i], parameters = weight.Address, parameters+weight.Parameters
	}
	if node := shared[len(shared)-1]; node.Parent != nil && node.Parameters == parameters {
		return node.Address, ""
	}
	if len(weights) > mostMembers {
		return "", ""
	}
	return "", strings.Join(addresses, ";")
}
