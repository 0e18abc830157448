package channels

import (
	"fmt"
	"slices"

	"tensormorph/internal/model"
)

// Line is one index along an axis of a weight: a row, a column, or one value of a vector.
type Line struct {
	Weight *model.Node
	// Module is the address that it was found under. A tied weight has several.
	Module string
	Axis   int
	Index  int64
}

// inOutClasses store a matrix with its outputs along the second axis.
var inOutClasses = []string{"Conv1D", "Embedding"}

// weightOf is a module's matrix or gain. It is nil for a kernel or a stack, which have no one line for a channel.
func (p *Pass) weightOf(module string) *model.Node {
	node, found := p.graph.Find(module + "/weight")
	if !found || node.Values == nil || len(node.Tensor.Shape()) == 0 || len(node.Tensor.Shape()) > 2 {
		return nil
	}
	return node
}

// outAxis is the one along which a module's weight has its outputs.
func (p *Pass) outAxis(module string, weight *model.Node) int {
	switch {
	case len(weight.Tensor.Shape()) == 1:
		return 0
	case len(weight.Axes) == 0 && slices.Contains(inOutClasses, p.classes[module]), weight.StoredInOut():
		return 1
	case len(weight.Axes) > 0 && weight.Axes[1].Meaning == "channel" && roleOf(module) != "head":
		return 1
	}
	return 0
}

// writing is the line of a module's weight that makes a channel, if its output has that width.
func (p *Pass) writing(module string, channel, width int64) []Line {
	weight := p.weightOf(module)
	if weight == nil {
		return nil
	}
	return lineIfFits(Line{weight, module, p.outAxis(module, weight), channel}, width)
}

// reading is the line that a channel of a module's input is multiplied by. A table of embeddings has none.
func (p *Pass) reading(module string, channel, width int64) []Line {
	weight := p.weightOf(module)
	if weight == nil || isEmbedding(module) || p.classes[module] == "Embedding" {
		return nil
	}
	axis := len(weight.Tensor.Shape()) - 1 - p.outAxis(module, weight)
	return lineIfFits(Line{weight, module, axis, channel}, width)
}

func lineIfFits(line Line, width int64) []Line {
	if line.Weight.Tensor.Shape()[line.Axis] != width {
		return nil
	}
	return []Line{line}
}

func (p *Pass) outWidth(module string) int64 {
	if weight := p.weightOf(module); weight != nil {
		return weight.Tensor.Shape()[p.outAxis(module, weight)]
	}
	return 0
}

func (p *Pass) inWidth(module string) int64 {
	if weight := p.weightOf(module); weight != nil {
		shape := weight.Tensor.Shape()
		return shape[len(shape)-1-p.outAxis(module, weight)]
	}
	return 0
}

// partOf finds a channel of a fused projection's output in one of its parts. Any other module is its own only part.
func (p *Pass) partOf(module string, channel int64, roles ...string) (role string, within int64) {
	for _, role := range roles {
		part := p.weightOf(sibling(module, role))
		if part == nil || part.Parent != p.weightOf(module) || part.Share.Period == 0 {
			continue
		}
		share := part.Share
		if offset := channel%share.Period - share.Start; offset >= 0 && offset < share.Length {
			return role, channel/share.Period*share.Length + offset
		}
	}
	return roleOf(module), channel
}

// valueHeads gives the size of a head, and how many query heads share each head of values. It is 0, 0 if unknown.
func (p *Pass) valueHeads(attention string) (size, group int64) {
	values, mixed := p.outWidth(attention+"/v"), p.inWidth(attention+"/o")
	heads := p.graph.Architecture.Heads
	switch {
	case values == 0 || mixed == 0 || mixed%values != 0:
		return 0, 0
	case values == mixed:
		return values, 1
	case heads > 0 && mixed%heads == 0:
		return mixed / heads, mixed / values
	}
	return 0, 0
}

func (p *Pass) mlpReading(mlp string, channel, width int64) []Line {
	return append(p.reading(mlp+"/gate", channel, width), p.reading(mlp+"/up", channel, width)...)
}

// expertsReading and expertsWriting keep to the experts that a block chose.
func (p *Pass) expertsReading(block string, channel, width int64) (lines []Line) {
	for _, number := range p.Chosen(block) {
		lines = append(lines, p.mlpReading(fmt.Sprint(block, "/expert/", number), channel, width)...)
	}
	return lines
}

func (p *Pass) expertsWriting(block string, channel, width int64) (lines []Line) {
	for _, number := range p.Chosen(block) {
		lines = append(lines, p.writing(fmt.Sprint(block, "/expert/", number, "/down"), channel, width)...)
	}
	return lines
}
