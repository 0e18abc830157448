package channels

import (
	"path"
	"slices"
)

// Readers gives the weights that next multiply a channel of the activation at a place, through any norms between.
func (p *Pass) Readers(at int, channel int64) []Line {
	own := p.activations[at]
	module, width := own.Module, own.width()
	switch {
	case own.IsOutput && hasRole(module, readerRoles...):
		switch role, within := p.partOf(module, channel, "q", "k", "v", "gate", "up"); role {
		case "gate", "up":
			return p.reading(sibling(module, "down"), within, p.inWidth(sibling(module, "down")))
		case "v":
			return p.valueReaders(path.Dir(module), within)
		case "qkv", "q", "k", "router":
			// What multiplies these is another activation.
			return nil
		}
	case own.IsOutput && hasRole(module, "q_norm", "k_norm"):
		return nil
	case own.IsOutput, isStreamNorm(module):
	case hasRole(module, "experts"):
		return p.expertsReading(path.Dir(module), channel, width)
	case isExperts(module):
		return p.mlpReading(module, channel, width)
	case p.weightOf(module) != nil:
		return p.reading(module, channel, width)
	}
	return p.readersFrom(at, channel, width)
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
	start, isInBlock := p.activations[at].Module, false
	for _, each := range p.activations[at:] {
		module := each.Module
		isReader := hasRole(module, readerRoles...)
		switch {
		case each.IsOutput:
			if isInBlock && isWriter(module) {
				return lines
			}
		case each.width() != width, isInMixture(module) && (isReader || path.Dir(module) != path.Dir(start)):
		case hasRole(module, "moe"):
			return slices.Concat(lines, p.reading(module+"/router", channel, width),
				p.expertsReading(module, channel, width), p.mlpReading(module+"/shared", channel, width))
		case p.weightOf(module) == nil, isEmbedding(module), isInBlock && !isReader:
		case towerOf(start) != "" && towerOf(module) != "" && readsEncoder(module) == (towerOf(module) == towerOf(start)):
			// Cross-attention's keys and values read the other tower's stream, and nothing else does.
		case isStreamNorm(module), isReader:
			lines, isInBlock = append(lines, p.reading(module, channel, width)...), isReader
		default:
			return append(lines, p.reading(module, channel, width)...)
		}
	}
	return lines
}
