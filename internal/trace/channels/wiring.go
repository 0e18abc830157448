package channels

import (
	"path"
	"slices"

	"tensormorph/internal/model"
)

// Activation is an input or an output of a module.
type Activation struct {
	Node *model.Node
	// Module is the module's address, and Class the runtime's name for its type.
	Module, Class string
	IsOutput      bool
}

func (a Activation) width() int64 { return a.Node.Layout.Cols }

// Pass is the activations of one step in the order of execution, among the weights of a graph. It follows a channel
// by that order and the modules' roles, since a trace does not record what is added to what.
type Pass struct {
	// Chosen lists the experts of a mixture that count, by the block's address.
	Chosen func(block string) []int

	graph       *model.Graph
	activations []Activation
	classes     map[string]string
}

// NewPass takes no expert as chosen.
func NewPass(graph *model.Graph, activations []Activation) *Pass {
	p := &Pass{Chosen: func(string) []int { return nil }, graph: graph, activations: activations, classes: map[string]string{}}
	for _, each := range activations {
		p.classes[each.Module] = each.Class
	}
	return p
}

// Maker is the weights that wrote to a channel, and the activation that holds what they wrote, if one does.
type Maker struct {
	Lines  []Line
	Output *model.Node
}

// Makers gives the weights that last multiplied a channel of the activation at a place, and the terms of the residual
// stream that it is, or that it is a norm of. The terms are the latest first.
func (p *Pass) Makers(at int, channel int64) (direct, terms []Maker) {
	own := p.activations[at]
	if !own.IsOutput && hasRole(own.Module, "o") {
		return p.valueMaker(path.Dir(own.Module), channel), nil
	}
	isRead := !own.IsOutput && (hasRole(own.Module, readerRoles...) || hasRole(own.Module, blockRoles...) ||
		(isInMixture(own.Module) && own.width() == p.graph.Architecture.Hidden && !hasRole(own.Module, "down")))
	last := p.lastOutput(at, func(module string) bool {
		if isRead {
			return isStreamNorm(module)
		}
		return p.weightOf(module) != nil || hasRole(module, "moe")
	})
	if !own.IsOutput && hasRole(own.Module, "down") {
		return p.hiddenMakers(own.Module, channel, own.width()), nil
	}
	if last < 0 {
		return nil, nil
	}
	module := p.activations[last].Module
	made := p.makerAt(last, channel, own.width())
	switch {
	case isStreamNorm(module) && (last == at || isRead || p.replacesStream(module)):
		if p.isBranchNorm(module) {
			return slices.Concat(made, p.makerAt(p.lastOutput(last, isWriter), channel, own.width())), nil
		}
		return made, p.termsBefore(last, channel, own.width())
	case last == at:
		return made, nil
	case hasRole(module, hiddenRoles...):
		return p.hiddenMakers(module, channel, own.width()), nil
	case isWriter(module) && !isEmbedding(module) && (isWithin(own.Module, path.Dir(module)) && !hasRole(module, "moe") ||
		!own.IsOutput && p.isBranchNorm(own.Module)):
		return made, nil
	case isWriter(module), isStreamNorm(module):
		return nil, p.termsBefore(at, channel, own.width())
	}
	return made, nil
}

// lastOutput is the place of the latest output of a wanted module, up to a place, or −1.
func (p *Pass) lastOutput(upTo int, wanted func(module string) bool) int {
	for at := upTo; at >= 0; at-- {
		if each := p.activations[at]; each.IsOutput && wanted(each.Module) {
			return at
		}
	}
	return -1
}

func (p *Pass) makerAt(at int, channel, width int64) []Maker {
	if at < 0 || p.activations[at].width() != width {
		return nil
	}
	output := p.activations[at]
	lines := p.writing(output.Module, channel, width)
	if hasRole(output.Module, "moe") {
		for _, expert := range p.expertsOf(output.Module) {
			lines = append(lines, p.writing(expert+"/down", channel, width)...)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return []Maker{{lines, output.Node}}
}

// termsBefore walks back along the stream, to its embeddings or to the last norm that replaced it.
func (p *Pass) termsBefore(at int, channel, width int64) (terms []Maker) {
	tower, isScaled := towerOf(p.activations[at].Module), false
	for at--; at >= 0; at-- {
		each := p.activations[at]
		if tower == "" {
			tower = towerOf(each.Module)
		} else if other := towerOf(each.Module); other != "" && other != tower {
			break
		}
		switch {
		case !each.IsOutput:
		case p.replacesStream(each.Module):
			return append(terms, p.makerAt(at, channel, width)...)
		case p.isBranchNorm(each.Module):
			terms, isScaled = append(terms, p.makerAt(at, channel, width)...), true
		case isWriter(each.Module) && isScaled:
			isScaled = false
		case isWriter(each.Module):
			terms = append(terms, p.makerAt(at, channel, width)...)
		}
	}
	return terms
}

// hiddenMakers are those of a hidden unit of the MLP that has a module.
func (p *Pass) hiddenMakers(module string, channel, width int64) (makers []Maker) {
	for _, role := range []string{"gate", "up"} {
		if lines := p.writing(sibling(module, role), channel, width); lines != nil {
			makers = append(makers, Maker{lines, p.outputOf(sibling(module, role))})
		}
	}
	return makers
}

// outputOf is nil for a module that was not called by itself, as the part of a fused one is not.
func (p *Pass) outputOf(module string) *model.Node {
	if at := p.lastOutput(len(p.activations)-1, func(each string) bool { return each == module }); at >= 0 {
		return p.activations[at].Node
	}
	return nil
}

// valueMaker is that of a channel of the heads' mixed values. Other tokens wrote them, so it has no output.
func (p *Pass) valueMaker(attention string, channel int64) []Maker {
	size, group := p.valueHeads(attention)
	if size == 0 {
		return nil
	}
	return []Maker{{Lines: p.writing(attention+"/v", channel/size/group*size+channel%size, p.outWidth(attention+"/v"))}}
}

// Readers gives the weights that next multiply a channel of the activation at a place, through any norms between.
func (p *Pass) Readers(at int, channel int64) []Line {
	own := p.activations[at]
	if lines := p.reading(own.Module, channel, own.width()); !own.IsOutput && lines != nil && !isStreamNorm(own.Module) {
		return lines
	}
	if own.IsOutput && hasRole(own.Module, readerRoles...) {
		switch role, within := p.partOf(own.Module, channel, "q", "k", "v", "gate", "up"); role {
		case "gate", "up":
			return p.reading(sibling(own.Module, "down"), within, p.inWidth(sibling(own.Module, "down")))
		case "v":
			return p.valueReaders(path.Dir(own.Module), within)
		case "qkv", "q", "k", "router":
			// What multiplies these is another activation.
			return nil
		}
	}
	return p.readersFrom(at, channel, own.width())
}

func (p *Pass) valueReaders(attention string, channel int64) (lines []Line) {
	size, group := p.valueHeads(attention)
	for head := range group {
		mixed := (channel/size*group+head)*size + channel%size
		lines = append(lines, p.reading(attention+"/o", mixed, p.inWidth(attention+"/o"))...)
	}
	return lines
}

// readersFrom walks on to the end of the first block that reads the channel.
func (p *Pass) readersFrom(at int, channel, width int64) (lines []Line) {
	isInBlock := false
	for _, each := range p.activations[at:] {
		module := each.Module
		switch {
		case each.IsOutput:
			if isInBlock && isWriter(module) {
				return lines
			}
		case hasRole(module, "moe"):
			isInBlock = true
			lines = append(lines, p.reading(module+"/router", channel, width)...)
			for _, expert := range p.expertsOf(module) {
				lines = slices.Concat(lines, p.reading(expert+"/gate", channel, width), p.reading(expert+"/up", channel, width))
			}
		case isInBlock && (isInMixture(module) || !hasRole(module, readerRoles...)), p.weightOf(module) == nil:
		case isStreamNorm(module):
			lines = append(lines, p.reading(module, channel, width)...)
		case hasRole(module, readerRoles...):
			isInBlock = true
			lines = append(lines, p.reading(module, channel, width)...)
		case !isEmbedding(module):
			return append(lines, p.reading(module, channel, width)...)
		}
	}
	return lines
}
