package architecture

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/space/gauge"
)

// A range of more nodes than this that are not numbered gets no filter, which would have to list them all.
const mostListed = 1024

// nameOf is a node's label without the words that every projection has.
func nameOf(node *model.Node) string {
	name := strings.TrimSuffix(strings.TrimSuffix(node.Label, ".weight"), "_proj")
	if node.Kind == model.KindPart && node.Number != model.Unnumbered {
		return fmt.Sprintf("%s %d", name[strings.LastIndexByte(name, '.')+1:], node.Number)
	}
	if name == "" {
		return node.Label
	}
	return name
}

func captionOf(node *model.Node) string {
	if node.Values != nil {
		return shapeText(node.Tensor.Shape()...)
	}
	if heads := headsText(node); heads != "" {
		return heads
	}
	return weightOf(node)
}

func shapeText(shape ...int64) string {
	if len(shape) == 0 {
		return "one value"
	}
	sides := make([]string, len(shape))
	for i, side := range shape {
		sides[i] = humanize.Comma(side)
	}
	return strings.Join(sides, " × ")
}

func weightOf(nodes ...*model.Node) string {
	var parameters int64
	for _, node := range nodes {
		parameters += node.Parameters
	}
	if parameters == 1 {
		return "1 parameter"
	}
	return gauge.Brief(float64(parameters), metric.Count) + " parameters"
}

// headsText counts the heads of an attention block from the bands of its projections.
func headsText(block *model.Node) string {
	if block.Block != model.BlockAttention {
		return ""
	}
	var heads, perGroup int64
	block.Walk(func(node *model.Node) bool {
		if node.Values == nil || !strings.HasSuffix(node.Address, "/weight") {
			return true
		}
		for _, axis := range node.Axes {
			perGroup = max(perGroup, axis.HeadsPerGroup)
			for _, band := range axis.Bands {
				if writesToStream(node) && band.UnitLength > 0 {
					heads = band.Length / band.UnitLength
				}
			}
		}
		return true
	})
	switch {
	case heads < 2:
		return ""
	case perGroup > 1:
		return fmt.Sprintf("%d heads, %d KV", heads, heads/perGroup)
	}
	return fmt.Sprintf("%d heads", heads)
}

func spanText(first, last int64) string { return humanize.Comma(first) + "–" + humanize.Comma(last) }

func rangeName(members []*model.Node) string {
	first, last := members[0], members[len(members)-1]
	switch {
	case first == last:
		return nameOf(first)
	case first.Kind != last.Kind || first.Number == model.Unnumbered:
		return nameOf(first) + " … " + nameOf(last)
	case first.Kind == model.KindLayer:
		return "layers " + spanText(first.Number, last.Number)
	}
	return "experts " + spanText(first.Number, last.Number)
}

// filterFor names the members of a range by their addresses, with one span for a run of layers or of experts.
func filterFor(members []*model.Node) string {
	first, last := members[0], members[len(members)-1]
	if first.Kind == last.Kind && (first.Kind == model.KindLayer || first.Kind == model.KindExpert) {
		return fmt.Sprintf("%s/%d..%d", first.Address[:strings.LastIndexByte(first.Address, '/')], first.Number, last.Number)
	}
	if len(members) > mostListed {
		return ""
	}
	addresses := make([]string, len(members))
	for i, member := range members {
		addresses[i] = member.Address
	}
	return strings.Join(addresses, ";")
}
