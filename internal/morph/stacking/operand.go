package stacking

import (
	"cmp"
	"slices"

	"tensormorph/internal/align"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/tensor"
)

const oneArchitecture = "stack models of one architecture and width"

// operand is a list of layers, read in the names and the storage of the leading one.
type operand struct {
	*list
	conformed []conformedLayer
	// matches are by the leading model's names, and spare has what only this model stores. Both are nil for the lead.
	matches map[string]*align.Match
	spare   []*align.Match
}

type conformedLayer struct {
	members []member
	// misfit says why the layer cannot stand in the leading model. It matters only if the layer is taken.
	misfit error
}

func alignOperand(lead *list, part Slice) (*operand, error) {
	if part.Model == lead.model && part.Mapping == nil {
		o := &operand{list: lead}
		for _, members := range lead.layers {
			o.conformed = append(o.conformed, conformedLayer{members: members})
		}
		return o, nil
	}
	own, err := lead.counterpartIn(part.From, part.Model)
	if err != nil {
		return nil, err
	}
	if err := checkHeads(lead, own); err != nil {
		return nil, err
	}
	o := &operand{list: own, matches: map[string]*align.Match{}}
	templates := lead.templatesFor(own)
	if err := o.align(lead.withLayers(templates), part); err != nil {
		return nil, err
	}
	for number, template := range templates {
		o.conformed = append(o.conformed, o.conform(template, number, lead))
	}
	return o, nil
}

// checkHeads catches what the shapes do not show.
func checkHeads(lead, other *list) error {
	a, b := lead.model.Graph().Architecture, other.model.Graph().Architecture
	switch {
	case a.Hidden != b.Hidden && min(a.Hidden, b.Hidden) > 0:
		return fault.New(other.label, "it is %d wide, and %s %d", b.Hidden, lead.label, a.Hidden).WithCure(oneArchitecture)
	case a.Heads != b.Heads && min(a.Heads, b.Heads) > 0:
		return fault.New(other.label, "it has %d attention heads, and %s %d", b.Heads, lead.label, a.Heads).WithCure(oneArchitecture)
	}
	return nil
}

// templatesFor gives, for each layer of another list, the layer of this one that is most like it.
func (l *list) templatesFor(other *list) (templates [][]member) {
	byKind := map[string][]member{}
	for _, members := range l.layers {
		byKind[kindOf(members)] = members
	}
	for number, members := range other.layers {
		template, found := byKind[kindOf(members)]
		if !found {
			template = l.layers[min(number, l.depth-1)]
		}
		templates = append(templates, template)
	}
	return templates
}

// withLayers is the model with other layers, so that one of another depth can be aligned to it.
func (l *list) withLayers(layers [][]member) *form.Model {
	contents := l.model.Contents
	contents.Tensors = l.before()
	for number, members := range layers {
		contents.Tensors = append(contents.Tensors, named(members, number)...)
	}
	_, after := l.around()
	for _, node := range after {
		contents.Tensors = append(contents.Tensors, l.named[node.Name])
	}
	return form.New(contents)
}

func (o *operand) align(frame *form.Model, part Slice) error {
	var options align.Options
	for _, row := range part.Mapping {
		options.Overrides = append(options.Overrides, align.Override(row))
	}
	alignment, err := align.Align(frame.Side(), o.model.Side(), options)
	if err != nil {
		return err
	}
	for _, match := range alignment.Matches {
		if match.A == nil || match.Implied {
			o.spare = append(o.spare, match)
		} else {
			o.matches[match.A.Name] = match
		}
	}
	return nil
}

func (o *operand) conform(template []member, number int, lead *list) (layer conformedLayer) {
	for i, t := range named(template, number) {
		match := o.matches[t.Name]
		if len(match.B) == 0 && match.A.Buffer {
			continue
		}
		values, err := o.take(match, lead)
		layer.misfit = cmp.Or(layer.misfit, err)
		layer.members = append(layer.members, member{values, template[i].prefix, template[i].suffix})
	}
	for _, match := range o.spare {
		if node := match.B[0]; !node.Buffer && slices.Contains(node.Ancestors(), o.nodes[number]) {
			layer.misfit = cmp.Or(layer.misfit, o.surplus(node, lead))
		}
	}
	return layer
}

func (o *operand) surplus(node *model.Node, lead *list) error {
	return fault.New(o.label, "it has %q, for which %s has no place", cmp.Or(node.Name, node.Path), lead.label).WithCure(oneArchitecture)
}

// take gives what the operand has for one of the leading model's tensors, under that one's name.
func (o *operand) take(match *align.Match, lead *list) (form.Tensor, error) {
	switch {
	case len(match.B) == 0:
		return form.Tensor{}, fault.New(o.label, "it has nothing in the place of %q", match.A.Name).WithCure(oneArchitecture)
	case match.SharesRows():
		return form.Tensor{}, fault.New(o.label, "its vocabulary has another size than that of %s", lead.label).
			WithCure(`add "policy": {"vocabulary": {"source": "union"}}, or in YAML tokenizer: {source: union}`)
	case match.Status == align.ShapeChanged:
		return form.Tensor{}, fault.New(o.label, "its %q is %v, where %s has %v", cmp.Or(match.B[0].Name, match.B[0].Path),
			match.B[0].Tensor.Shape(), lead.label, match.A.Tensor.Shape()).WithCure(oneArchitecture)
	}
	own := o.stored(match.B[0])
	taken := own
	taken.Name, taken.Tensor, taken.SameAs = match.A.Name, valuesOf(match), ""
	if taken.Tensor != own.Tensor {
		// Only an input's own values are known in the new coordinates.
		taken.Origins = nil
		if len(own.Origins) == 1 && own.Origins[0].Values == own.Tensor {
			taken.Origins = []form.Origin{{Input: own.Origins[0].Input, Name: own.Origins[0].Name, Values: taken.Tensor}}
		}
	}
	return taken, nil
}

func (o *operand) stored(node *model.Node) form.Tensor {
	if node.Kind == model.KindPart {
		node = node.Parent
	}
	return o.named[node.Name]
}

// valuesOf does not let damage to the leading model spoil a layer that is not taken from it.
func valuesOf(match *align.Match) tensor.Tensor {
	if match.Comparable() {
		return match.ValuesB
	}
	if b := match.B[0].Tensor; len(match.B) == 1 && match.Method == align.ByName {
		return b
	}
	why := tensor.WhyUnreadable(match.A.Tensor)
	for _, b := range match.B {
		why = cmp.Or(tensor.WhyUnreadable(b.Tensor), why)
	}
	return tensor.NewUnreadable(match.A.Tensor.DType(), match.A.Tensor.Shape(), 0, why)
}
