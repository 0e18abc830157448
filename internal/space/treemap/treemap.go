// Package treemap lays out the Parameter Map: nested rectangles with areas in proportion to parameters or bytes.
package treemap

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/grid"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/space"
	"tensormorph/internal/space/gauge"
)

const (
	groundWidth, groundDepth = 120, 120
	fullHeight               = 12
	// Each level stands a step above the one that holds it, down to so many levels. Heights begin above them all.
	step, mostSteps = 0.04, 8
	leastTop        = step * (mostSteps + 2)
	// On each side, an item leaves this share of its plot's shorter side free, up to widestGap at the top and less below.
	gapShare, widestGap = 0.025, 0.7
	listedGroups        = 16
)

// Layout is a Parameter Map by the figures that were known when it was made. A solid's id is the places of the items
// from the top down to it, such as "3.0.12", and its rectangle is worked out along that way.
type Layout struct {
	source        gauge.Source
	unit          metric.Unit
	color, height *channel // nil for colours by block, and for a flat map

	root   *item
	byNode *model.ByNode[*item]
	blocks map[string]float64
}

// New takes the options "area", which is parameters or bytes; "group": tree, role or dtype; "color", a metric's id or
// block; and "height", an id or flat.
func New(ctx context.Context, graph *model.Graph, source gauge.Source, options space.Options) (*Layout, error) {
	t := &Layout{source: source, byNode: model.NewByNode[*item](graph)}
	b := builder{byNode: t.byNode}
	switch area := cmp.Or(options["area"], "parameters"); area {
	case "parameters":
		t.unit, b.amountOf = metric.Count, func(node *model.Node) int64 { return node.Parameters }
	case "bytes":
		t.unit, b.amountOf = metric.Bytes, func(node *model.Node) int64 { return node.Bytes }
	default:
		return nil, fault.New(area, "an area cannot stand for that").WithCure("use parameters or bytes")
	}
	switch grouping := cmp.Or(options["group"], "tree"); grouping {
	case "tree":
		t.root = b.byTree(graph.Root)
	case "role":
		t.root = group("", "", b.byRole(b.placed(graph), func(pattern string) string { return pattern }))
	case "dtype":
		t.root = group("", "", b.byDType(b.placed(graph)))
	default:
		return nil, fault.New(grouping, "tensors cannot be grouped by that").WithCure("use tree, role or dtype")
	}
	return t, t.dress(ctx, cmp.Or(options["color"], "block"), cmp.Or(options["height"], "bits_per_weight"))
}

// site is an item on the ground.
type site struct {
	*item
	plot
	id    string
	level int
}

func (t *Layout) top() site {
	return site{item: t.root, plot: plot{right: groundWidth, front: groundDepth}, id: space.Top}
}

func (s site) inside() []site {
	amounts := make([]float64, len(s.children))
	for i, child := range s.children {
		amounts[i] = child.amount
	}
	sites := make([]site, len(s.children))
	for i, p := range squarify(s.plot, amounts) {
		gap := min(gapShare*min(p.width(), p.depth()), widestGap/float64(s.level+1))
		sites[i] = site{
			item: s.children[i], plot: plot{p.left + gap, p.back + gap, p.right - gap, p.front - gap},
			id: strings.TrimPrefix(s.id+"."+strconv.Itoa(i), "."), level: s.level + 1,
		}
	}
	return sites
}

func (t *Layout) solidOf(s site) api.Solid {
	solid := api.Solid{
		ID: s.id, Members: s.members, Form: "block", Block: s.block, Health: s.health, Inside: len(s.children),
		Min:   api.Point{X: s.left, Y: step * float64(min(s.level, mostSteps)), Z: s.back},
		Max:   api.Point{X: s.right, Y: leastTop + fullHeight*s.rise, Z: s.front},
		Label: s.label, Figure: t.figureOf(s.item),
	}
	share := metric.Value{Defined: true, Number: s.amount / t.root.amount}
	solid.Caption = share.Text(metric.Share) + " · " + gauge.Brief(s.amount, t.unit)
	if s.node != nil {
		solid.Address = s.node.Address
	}
	return solid
}

func (t *Layout) Open(id string) (api.Contents, bool) {
	at := t.top()
	for word := range strings.FieldsFuncSeq(id, func(r rune) bool { return r == '.' }) {
		place, err := strconv.Atoi(word)
		if err != nil || place < 0 || place >= len(at.children) {
			return api.Contents{}, false
		}
		at = at.inside()[place]
	}
	var contents api.Contents
	for _, s := range at.inside() {
		contents.Solids = append(contents.Solids, t.solidOf(s))
	}
	return contents, true
}

func (t *Layout) Locate(node *model.Node) []api.Solid {
	var way []*item
	for it := t.itemOf(node); it != nil && it != t.root; it = it.parent {
		way = append(way, it)
	}
	var solids []api.Solid
	at := t.top()
	for _, it := range slices.Backward(way) {
		at = at.inside()[slices.Index(at.children, it)]
		solids = append(solids, t.solidOf(at))
	}
	return solids
}

// itemOf shows a plane, or a part that has no item, by its tensor; a tied copy by its original; and a group that the
// map has taken apart by its largest tensor.
func (t *Layout) itemOf(node *model.Node) *item {
	switch {
	case t.byNode.Get(node) != nil || node.Parent == nil:
		return t.byNode.Get(node)
	case node.Values != nil && node.TiedTo != nil:
		return t.byNode.Get(node.TiedTo)
	case node.Parent.Values != nil:
		return t.itemOf(node.Parent)
	}
	var largest *item
	node.Walk(func(under *model.Node) bool {
		if it := t.byNode.Get(under); it != nil && (largest == nil || it.amount > largest.amount) {
			largest = it
		}
		return under.Values == nil
	})
	return largest
}

// Lacking lists the nodes whose figures are not known, by the figure's id.
func (t *Layout) Lacking() map[string][]*model.Node {
	lacking := map[string][]*model.Node{}
	for _, c := range []*channel{t.color, t.height} {
		if c != nil {
			lacking[c.Metric.ID] = c.Lacking
		}
	}
	return lacking
}

// Summary has the legends, and how the area is divided.
func (t *Layout) Summary() api.MapSummary {
	summary := api.MapSummary{Color: t.color.legend(), Height: t.height.legend(), Blocks: []api.Portion{}, Groups: []api.Portion{}}
	if t.root.amount > 0 {
		summary.Total = gauge.Brief(t.root.amount, t.unit)
	}
	for _, block := range largestFirst(t.blocks) {
		summary.Blocks = append(summary.Blocks, t.portion(cmp.Or(block, "other"), block, t.blocks[block]))
	}
	groups := withLayersAsOne(t.root.children)
	listed := groups[:min(len(groups), listedGroups)]
	for _, it := range listed {
		portion := t.portion(it.label, it.block, it.amount)
		portion.Members = it.members
		if it.node != nil {
			portion.Address = it.node.Address
		}
		summary.Groups = append(summary.Groups, portion)
	}
	if rest := groups[len(listed):]; len(rest) > 0 {
		var amount float64
		for _, it := range rest {
			amount += it.amount
		}
		summary.Groups = append(summary.Groups, t.portion(fmt.Sprintf("%d more", len(rest)), "", amount))
	}
	return summary
}

// withLayersAsOne spares a list a row for each of many equal layers.
func withLayersAsOne(items []*item) []*item {
	isLayer := func(it *item) bool { return it.node != nil && it.node.Kind == model.KindLayer }
	others := slices.DeleteFunc(slices.Clone(items), isLayer)
	count := len(items) - len(others)
	if count < 2 {
		return items
	}
	layers := &item{label: fmt.Sprintf("%d layers", count)}
	for _, it := range items {
		if isLayer(it) {
			layers.amount += it.amount
			layers.members = grid.Of(it.node).Pattern(grid.Any, grid.Any)
		}
	}
	others = append(others, layers)
	sortByAmount(others)
	return others
}

func (t *Layout) portion(label, block string, amount float64) api.Portion {
	return api.Portion{Label: label, Block: block, Amount: gauge.Brief(amount, t.unit), Share: amount / t.root.amount}
}
