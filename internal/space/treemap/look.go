package treemap

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/space/gauge"
)

// flatRise is the share of the full height that a map has when its heights are all the same.
const flatRise = 0.2

// look is how an item appears while it is closed. A group has what its tensors would show from afar.
type look struct {
	// block is the one with the most area.
	block         string
	color, height span
	// shade is the mean over shaded, the amount whose colour is known. rise is that of the tallest.
	shade, shaded, rise float64
	health              api.Health
}

// span is the least and the greatest of some figures.
type span struct {
	low, high float64
	known     bool
}

func (s *span) include(other span) {
	switch {
	case !s.known:
		*s = other
	case other.known:
		s.low, s.high = min(s.low, other.low), max(s.high, other.high)
	}
}

// channel is colour or height, when a metric decides it.
type channel struct {
	gauge.Figures
	scale gauge.Scale
}

// channelOf takes the nodes' figures, and fits a scale to them. It is nil if the figure is the one that means none.
func (t *Layout) channelOf(ctx context.Context, figure, none string, nodes []*model.Node) (*channel, error) {
	if figure == none {
		return nil, nil
	}
	figures, err := t.source.Figures(ctx, figure, nodes)
	if err != nil {
		return nil, err
	}
	var numbers []float64
	for _, value := range figures.Values {
		if value.Defined {
			numbers = append(numbers, value.Number)
		}
	}
	return &channel{figures, gauge.ScaleOf(figures.Metric, numbers)}, nil
}

func (c *channel) spanOf(node *model.Node) span {
	if c == nil {
		return span{}
	}
	value := c.Values[node]
	return span{value.Number, value.Number, value.Defined}
}

func (c *channel) legend() *api.Gauge {
	if c == nil {
		return nil
	}
	legend := c.scale.Legend()
	return &legend
}

func (c *channel) text(it *item, s span) string {
	switch {
	case c == nil || !s.known:
		return ""
	case it.hasValues():
		return c.Metric.Label + " " + c.Values[it.node].Text(c.Metric.Unit)
	case s.low == s.high:
		return c.Metric.Label + " " + gauge.Brief(s.low, c.Metric.Unit)
	}
	return c.Metric.Label + " " + gauge.Brief(s.low, c.Metric.Unit) + " to " + gauge.Brief(s.high, c.Metric.Unit)
}

// dress gives every item its look.
func (t *Layout) dress(ctx context.Context, color, height string) (err error) {
	var nodes []*model.Node
	t.root.walk(func(it *item) {
		if it.hasValues() {
			nodes = append(nodes, it.node)
		}
	})
	if t.color, err = t.channelOf(ctx, color, "block", nodes); err != nil {
		return err
	}
	if t.height, err = t.channelOf(ctx, height, "flat", nodes); err != nil {
		return err
	}
	t.blocks = t.merge(t.root)
	return nil
}

// merge works out looks from the tensors up, and returns the amount of each block in the item.
func (t *Layout) merge(it *item) map[string]float64 {
	if it.hasValues() {
		t.dressTensor(it)
		return map[string]float64{it.block: it.amount}
	}
	blocks := map[string]float64{}
	for _, child := range it.children {
		for block, amount := range t.merge(child) {
			blocks[block] += amount
		}
		it.color.include(child.color)
		it.height.include(child.height)
		it.shade += child.shade * child.shaded
		it.shaded += child.shaded
		it.rise = max(it.rise, child.rise)
		gauge.AddHealth(&it.health, child.health)
	}
	if it.shaded > 0 {
		it.shade /= it.shaded
	}
	if len(blocks) > 0 {
		it.block = largestFirst(blocks)[0]
	}
	return blocks
}

func (t *Layout) dressTensor(it *item) {
	it.block, it.health = it.node.Block, t.source.Health(it.node)
	it.color, it.height = t.color.spanOf(it.node), t.height.spanOf(it.node)
	if it.color.known {
		it.shade, it.shaded = t.color.scale.Shade(it.color.low), it.amount
	}
	if it.height.known {
		it.rise = t.height.scale.Rise(it.height.low)
		if t.height.scale.IsFlat() {
			it.rise *= flatRise
		}
	}
	for _, part := range it.children {
		t.merge(part)
		it.rise = max(it.rise, part.rise)
	}
}

func largestFirst(blocks map[string]float64) []string {
	return slices.SortedFunc(maps.Keys(blocks), func(a, b string) int {
		return cmp.Or(cmp.Compare(blocks[b], blocks[a]), strings.Compare(a, b))
	})
}

func (t *Layout) figureOf(it *item) *api.Figure {
	texts := []string{t.color.text(it, it.color), t.height.text(it, it.height)}
	if it.hasValues() && t.color != nil && (t.height == nil || t.height.Metric.ID != t.color.Metric.Companion) {
		texts[0] += t.source.Beside(t.color.Metric, it.node)
	}
	texts = slices.Compact(slices.DeleteFunc(texts, func(text string) bool { return text == "" }))
	if len(texts) == 0 {
		return nil
	}
	figure := &api.Figure{Text: strings.Join(texts, " · ")}
	if it.shaded > 0 {
		figure.ID, figure.Value = t.color.Metric.ID, &it.shade
	}
	return figure
}
