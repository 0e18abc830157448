package products

import (
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// chain adds a product for each projection at or under a node, and between them those of attention's heads.
func (b *builder) chain(node *model.Node, expert int64) {
	if isMatrix(node) {
		b.projection(node, "")
		return
	}
	weights := b.weightsUnder(node, expert)
	if len(weights) > mostProjections {
		b.note("These are the first %d of %d projections. Select a module for the others.", mostProjections, len(weights))
		weights = weights[:mostProjections]
	}
	for _, weight := range weights {
		band := bandOf(weight, node)
		heads := attentionAt(b.graph, blockOf(weight))
		if weight != heads.o.weight || !slices.Contains(weights, heads.v.weight) {
			b.projection(weight, band)
			continue
		}
		first := len(b.Products)
		if heads.hasScores() {
			b.scores(heads)
		}
		if _, isCaptured := b.capturedInput(weight); !isCaptured && heads.hasOutputs() && heads.v.count < heads.o.count {
			b.outputs(heads)
		} else {
			b.projection(weight, band)
		}
		for i := first; i < len(b.Products); i++ {
			b.Products[i].Band = band
		}
	}
}

func (b *builder) projection(weight *model.Node, band string) {
	product := api.Product{Label: roleOf(weight), Address: weight.Address, Band: band}
	b.add(product, b.inputTo(weight), b.weight(weight), outputName(weight))
	b.places[weight] = len(b.Products) - 1
}

// bandOf names a weight's block as seen from a node above it.
func bandOf(weight, from *model.Node) string {
	within, isBelow := strings.CutPrefix(blockOf(weight), from.Address+"/")
	if !isBelow {
		return ""
	}
	return strings.ReplaceAll(within, "/", " ")
}

// weightsUnder takes a fused tensor's parts in its place. Of several experts it takes one, since their chains are alike.
func (b *builder) weightsUnder(top *model.Node, expert int64) (weights []*model.Node) {
	isPart := func(node *model.Node) bool { return node.Kind == model.KindPart }
	top.Walk(func(node *model.Node) bool {
		if number := numberAsExpert(node); number != model.Unnumbered {
			if expert == model.Unnumbered {
				expert = number
			}
			if number != expert {
				b.note("Of the experts only number %d is drawn. Select another to see its products.", expert)
				return false
			}
		}
		if node.Values == nil || slices.ContainsFunc(node.Children, isPart) {
			return true
		}
		if tensor.WhyUnreadable(node.Tensor) != nil && !node.Buffer {
			b.note("%s cannot be read, and is left out.", node.Path)
		}
		if isMatrix(node) && node.Kind != model.KindPlane && !node.Buffer && isProjection(node) {
			weights = append(weights, node)
		}
		return false
	})
	return weights
}

// isProjection leaves out the matrices that are looked up or added, such as a position bias or the biases of a stack.
func isProjection(node *model.Node) bool {
	isInput := func(axis model.Axis) bool { return axis.Meaning == "in" }
	return len(node.Axes) == 0 || slices.ContainsFunc(node.Axes, isInput)
}

func numberAsExpert(node *model.Node) int64 {
	if node.Kind == model.KindExpert || node.Kind == model.KindPart {
		return node.Number
	}
	return model.Unnumbered
}

// expertOf is the number of the expert that a node is in, if it is in one.
func expertOf(node *model.Node) int64 {
	for ; node != nil; node = node.Parent {
		if number := numberAsExpert(node); number != model.Unnumbered {
			return number
		}
	}
	return model.Unnumbered
}
