// Package stacking makes a model from ranges of other models' layers, with a config that describes it.
package stacking

import (
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/recipe"
)

// mostLayers is many times the depth of any model.
const mostLayers = 4096

// Slice is an operand with the model that it names.
type Slice struct {
	recipe.Operand
	Model *form.Model
}

// pick is one layer of one operand.
type pick struct {
	from  *operand
	layer int
}

// Stack reads no values. The result has the first slice's names, config and files. The module chooses among several
// lists of layers, and may be empty if there is only one, or a language model's beside its towers'.
func Stack(parts []Slice, module string, notify func(error)) (*form.Model, error) {
	lead, err := findList(parts[0].From, parts[0].Model, module)
	if err != nil {
		return nil, err
	}
	picks, last, err := pickLayers(lead, parts)
	if err != nil {
		return nil, err
	}
	contents := lead.model.Contents
	contents.Config, contents.Tensors = form.CloneConfig(contents.Config), lead.before()
	if err := rewriteConfig(contents.Config, lead, picks, notify); err != nil {
		return nil, err
	}
	// Layers that predict further tokens are numbered after the last, and not counted.
	for extra := last.depth; extra < len(last.layers); extra++ {
		picks = append(picks, pick{last, extra})
	}
	for number, p := range picks {
		tensors, err := p.tensorsAt(number, lead)
		if err != nil {
			return nil, err
		}
		contents.Tensors = append(contents.Tensors, tensors...)
	}
	if err := last.appendEnd(&contents, lead, notify); err != nil {
		return nil, err
	}
	return form.New(contents), nil
}

// pickLayers allows an empty range, which at either end still chooses what lies beyond the layers.
func pickLayers(lead *list, parts []Slice) (picks []pick, last *operand, err error) {
	aligned := map[*form.Model]*operand{}
	for _, part := range parts {
		from := aligned[part.Model]
		if from == nil || part.Mapping != nil {
			if from, err = alignOperand(lead, part); err != nil {
				return nil, nil, err
			}
		}
		if part.Mapping == nil {
			aligned[part.Model] = from
		}
		start, end := int64(0), int64(from.depth)
		if part.Layers != nil {
			start, end = part.Layers[0], part.Layers[1]
		}
		if start < 0 || start > end || end > int64(from.depth) {
			return nil, nil, fault.New(part.From, "[%d, %d] is no range of its %d layers", start, end, from.depth).
				WithCure("give the first layer and the one after the last, within [0, %d]", from.depth)
		}
		for layer := start; layer < end; layer++ {
			picks = append(picks, pick{from, int(layer)})
		}
		if len(picks) > mostLayers {
			return nil, nil, fault.New("", "it would have more layers than the limit of %d", mostLayers).WithCure("stack fewer")
		}
		last = from
	}
	if len(picks) == 0 {
		return nil, nil, fault.New("", "all its ranges of layers are empty").WithCure("end a range after its last layer, as in [0, 1]")
	}
	return picks, last, nil
}

// tensorsAt gives the layer's tensors with the names that they have at a place in the result.
func (p pick) tensorsAt(number int, lead *list) ([]form.Tensor, error) {
	layer := p.from.conformed[p.layer]
	if layer.misfit != nil {
		return nil, layer.misfit
	}
	members := layer.members
	if lead.sharesPositionBias() {
		members = slices.DeleteFunc(slices.Clone(members), member.isPositionBias)
		for _, m := range p.from.conformed[0].members {
			if number == 0 && m.isPositionBias() {
				members = append(members, m)
			}
		}
	}
	return named(members, number), nil
}

func (m member) isPositionBias() bool { return strings.Contains(m.suffix, "relative_attention_bias") }

// sharesPositionBias is true of T5, whose first layer holds the bias that all of them use. UMT5 has one in each.
func (l *list) sharesPositionBias() bool {
	hasBias := func(layer int) bool { return slices.ContainsFunc(l.layers[layer], member.isPositionBias) }
	return hasBias(0) && l.model.Config["model_type"] != "umt5" && (l.depth == 1 || !hasBias(1))
}
