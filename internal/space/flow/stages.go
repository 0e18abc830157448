package flow

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
)

// stage is one call of a layer, or of a module that lies in none.
type stage struct {
	group *model.Node
	// outputs are in the order that their modules returned, so a layer's own is the last.
	outputs []*Capture
}

func (s stage) last() *Capture { return s.outputs[len(s.outputs)-1] }

func (b *builder) stages() []stage {
	holders := b.holders()
	var stages []stage
	for i := range b.Captures {
		output := &b.Captures[i]
		if b.beside(output, "output") != output || b.isIdle(output) {
			continue
		}
		layer := output.Node.Enclosing(model.KindLayer)
		last := len(stages) - 1
		switch {
		case layer == nil && holders[output.Module]:
			// What it returns is what its last module did.
		case layer == nil:
			stages = append(stages, stage{output.Node.Parent, []*Capture{output}})
		case last >= 0 && stages[last].group == layer && stages[last].last().Node.Parent != layer:
			stages[last].outputs = append(stages[last].outputs, output)
		default:
			stages = append(stages, stage{layer, []*Capture{output}})
		}
	}
	return stages
}

// isIdle reports a dropout that is switched off, which would only repeat the station before it.
func (b *builder) isIdle(output *Capture) bool {
	input := b.beside(output, "input")
	if output.Class != "Dropout" || input == nil || input.RMS == nil || output.RMS == nil {
		return false
	}
	return *input.RMS == *output.RMS && input.NonFinite == output.NonFinite
}

// holders has the modules that another with an output lies in.
func (b *builder) holders() map[string]bool {
	holders := map[string]bool{}
	for _, capture := range b.Captures {
		for name := capture.Module; capture.Kind == "output" && name != ""; {
			name = name[:max(0, strings.LastIndexByte(name, '.'))]
			holders[name] = true
		}
	}
	return holders
}

func (b *builder) placeOf(stages []stage, node *model.Node) int {
	isOutput := func(output *Capture) bool { return output.Node == node }
	isBroken := func(output *Capture) bool { return output.NonFinite > 0 }
	lineage := append(node.Ancestors(), node)
	preferences := []func(stage) bool{
		func(s stage) bool { return slices.ContainsFunc(s.outputs, isOutput) },
		func(s stage) bool { return s.group != b.Graph.Root && slices.Contains(lineage, s.group) },
		func(s stage) bool { return node != b.Graph.Root && slices.Contains(s.group.Ancestors(), node) },
		func(s stage) bool { return slices.ContainsFunc(s.outputs, isBroken) },
		func(s stage) bool { return s.group.Kind == model.KindLayer },
	}
	for _, isPreferred := range preferences {
		if place := slices.IndexFunc(stages, isPreferred); place >= 0 {
			return place
		}
	}
	return 0
}

func (b *builder) stationOfStage(s stage) api.Station {
	station := b.stationOf(s.last())
	station.Group = s.group.Address
	if s.group.Kind == model.KindLayer {
		station.Label = b.nameOfLayer(s)
	}
	for _, output := range s.outputs {
		station.NonFinite = cmp.Or(station.NonFinite, output.NonFinite)
	}
	return station
}

func (b *builder) nameOfLayer(s stage) string {
	// The items of a plain sequence count as layers, and only their classes tell them apart.
	if own := s.last(); len(s.outputs) == 1 && own.Node.Parent == s.group && b.Graph.Architecture.Heads == 0 {
		return strings.TrimSpace(fmt.Sprintf("%d %s", s.group.Number, own.Class))
	}
	if tower := s.group.Enclosing(model.KindArchitecture); tower != nil {
		return tower.Label + " " + s.group.Label
	}
	return s.group.Label
}

func (b *builder) stationOf(output *Capture) api.Station {
	values := b.activation(output, "output")
	station := api.Station{
		Label: roleOf(output), Module: output.Module, Class: output.Class, Block: output.Node.Parent.Block,
		Group: output.Node.Parent.Address, Address: output.Node.Address, Shape: append([]int64{}, output.Node.Tensor.Shape()...),
		AbsMax: output.AbsMax, RMS: output.RMS, NonFinite: output.NonFinite,
		Plane: values.Plane, Rows: values.rows, Cols: values.cols,
	}
	if gradient := b.beside(output, "output_grad"); gradient != nil {
		station.Gradient = gradient.RMS
	}
	return station
}

// roleOf is the last word of a module's address, such as q. One that only has a number is called by its class.
func roleOf(capture *Capture) string {
	role := path.Base(path.Dir(capture.Node.Address))
	switch {
	case capture.Node.Parent.Kind == model.KindLayer && capture.Class != "" && strings.Count(capture.Module, ".") > 0:
		return "output"
	case path.Base(path.Dir(path.Dir(capture.Node.Address))) == "embed":
		return "embed " + role
	case strings.Trim(role, "/0123456789") == "":
		return cmp.Or(capture.Class, role)
	}
	return role
}
