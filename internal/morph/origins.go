package morph

import (
	"slices"

	"tensormorph/internal/align"
	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/form"
)

// This file follows a tensor back to the recipe's inputs, and to the nodes that have worked on it.

// ancestry gathers the origins and the steps that the sources have for one of the frame's tensors.
func (l *lineup) ancestry(node *model.Node) (origins []form.Origin, steps []api.MorphStep) {
	for _, s := range l.sources {
		own, found := s.counterpart(node)
		if !found || !s.matches[node.Name].Comparable() {
			continue
		}
		for _, origin := range own.Origins {
			isKnown := slices.ContainsFunc(origins, func(other form.Origin) bool {
				return other.Input == origin.Input && other.Name == origin.Name
			})
			if aligned, ok := s.alignOrigin(l.frame, node, own, origin); ok && !isKnown {
				origins = append(origins, aligned)
			}
		}
		for _, step := range own.Steps {
			if !slices.ContainsFunc(steps, func(other api.MorphStep) bool { return other.Node == step.Node }) {
				steps = append(steps, step)
			}
		}
	}
	return origins, steps
}

// alignOrigin brings an origin of the source's own tensor into the frame's coordinates.
func (s *source) alignOrigin(frame *form.Model, node *model.Node, own form.Tensor, origin form.Origin) (form.Origin, bool) {
	match := s.matches[node.Name]
	switch {
	case match.ValuesB == own.Tensor:
		return origin, true
	case len(own.Origins) == 1 && origin.Values == own.Tensor && len(match.B) == 1:
		origin.Values = match.ValuesB
		return origin, true
	}
	// The alignment has turned, cut or joined the source's tensors, and must do the same to the input's.
	if s.origins[origin.Input] == nil {
		projected := newSource(origin.Input, projection(s.model, origin.Input), nil)
		projected.options = s.options
		if err := projected.alignTo(frame); err != nil {
			projected.matches = map[string]*align.Match{}
		}
		s.origins[origin.Input] = projected.matches
	}
	again := s.origins[origin.Input][node.Name]
	if again == nil || !again.Comparable() {
		return origin, false
	}
	origin.Values = again.ValuesB
	return origin, true
}

// projection is a model with one input's values in the places where that has any.
func projection(m *form.Model, input string) *form.Model {
	contents := m.Contents
	contents.Tensors = nil
	for _, t := range m.Tensors {
		if at := slices.IndexFunc(t.Origins, func(origin form.Origin) bool { return origin.Input == input }); at >= 0 {
			t.Tensor = t.Origins[at].Values
			contents.Tensors = append(contents.Tensors, t)
		}
	}
	return form.New(contents)
}
