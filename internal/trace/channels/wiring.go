package channels

import (
	"path"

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
	module, width := own.Module, own.width()
	switch {
	case own.IsOutput && hasRole(module, "experts"):
		return []Maker{{p.expertsWriting(path.Dir(module), channel, width), own.Node}}, nil
	case own.IsOutput:
	case hasRole(module, "o"):
		return p.valueMaker(path.Dir(module), channel), nil
	case hasRole(module, "down"):
		return p.hiddenMakers(module, channel, width, "gate", "up"), nil
	case readsEncoder(module):
		isEncoders := func(each string) bool { return isStreamNorm(each) && towerOf(each) != towerOf(module) }
		return p.normMakers(p.lastOutput(at, isEncoders), channel, width)
	case hasRole(module, readerRoles...), hasRole(module, blockRoles...), isExperts(module):
		return p.normMakers(p.lastOutput(at, isStreamNorm), channel, width)
	}
	return p.makersByOrder(at, channel)
}

// makersByOrder goes by the last module with weights that ran.
func (p *Pass) makersByOrder(at int, channel int64) (direct, terms []Maker) {
	last := p.lastOutput(at, func(module string) bool { return p.weightOf(module) != nil || hasRole(module, "moe") })
	if last < 0 {
		return nil, nil
	}
	own, module := p.activations[at], p.activations[last].Module
	width := own.width()
	isInBranch := (hasRole(module, "o", "down") && isWithin(own.Module, path.Dir(module))) || p.isBranchNorm(own.Module)
	switch {
	case isStreamNorm(module) && (last == at || p.replacesStream(module)):
		return p.normMakers(last, channel, width)
	case last == at, isInBranch:
	case hasRole(module, "gate_up"):
		return p.hiddenMakers(module, channel, width, "gate"), nil
	case isWriter(module), isStreamNorm(module):
		return nil, p.termsBefore(at, channel, width)
	}
	return p.makerAt(last, channel, width), nil
}

// normMakers are those of the output of a norm: its gain, and what it was given.
func (p *Pass) normMakers(at int, channel, width int64) (direct, terms []Maker) {
	if at < 0 {
		return nil, nil
	}
	gain := p.makerAt(at, channel, width)
	if p.isBranchNorm(p.activations[at].Module) {
		return gain, p.makerAt(p.lastOutput(at, isWriter), channel, width)
	}
	return gain, p.termsBefore(at, channel, width)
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
		shared := p.writing(output.Module+"/shared/down", channel, width)
		lines = append(p.expertsWriting(output.Module, channel, width), shared...)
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
func (p *Pass) hiddenMakers(module string, channel, width int64, roles ...string) (makers []Maker) {
	for _, role := range roles {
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
