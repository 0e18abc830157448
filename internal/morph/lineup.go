package morph

import (
	"slices"

	"tensormorph/internal/align"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/tensor"
)

// This file sets the models that a node reads side by side, tensor by tensor.

// lineup is a node's sources, the base first, in the coordinates of its frame.
type lineup struct {
	// frame has the names, the shapes, the config and the files of the result.
	frame   *form.Model
	sources []*source
	// gained names the tensors that the frame has taken from other sources.
	gained []string
}

// source is one model that a node reads.
type source struct {
	name    string
	model   *form.Model
	named   map[string]form.Tensor
	options align.Options

	// matches has what it holds for the frame's tensors, by their names.
	matches   map[string]*align.Match
	spare     []*align.Match
	proposals []align.Proposal
	// origins has, for each input, what that holds for the frame's tensors. It is filled only where they must be realigned.
	origins map[string]map[string]*align.Match
}

func newSource(name string, m *form.Model, mapping []recipe.Match) *source {
	s := &source{name: name, model: m, named: m.ByName()}
	for _, row := range mapping {
		s.options.Overrides = append(s.options.Overrides, align.Override(row))
	}
	return s
}

func (w *work) sources() []*source {
	var sources []*source
	if w.node.Base != "" {
		sources = append(sources, newSource(w.node.Base, w.models[w.node.Base], nil))
	}
	for _, operand := range w.node.Of {
		sources = append(sources, newSource(operand.From, w.models[operand.From], operand.Mapping))
	}
	return sources
}

// leadOf is the first source, unless that is a GGUF file or the like and a later one is as transformers saves it.
func leadOf(sources []*source) *form.Model {
	native := slices.IndexFunc(sources, func(s *source) bool { return !s.model.Foreign })
	return sources[max(native, 0)].model
}

func lineUp(frame *form.Model, sources []*source) (*lineup, error) {
	l := &lineup{frame: frame}
	for _, unaligned := range sources {
		s := *unaligned
		if err := s.alignTo(frame); err != nil {
			return nil, within("operand "+s.name, err)
		}
		l.sources = append(l.sources, &s)
	}
	return l, nil
}

func (s *source) alignTo(frame *form.Model) error {
	tensors := frame.Graph().Tensors()
	s.matches, s.spare, s.origins = make(map[string]*align.Match, len(tensors)), nil, map[string]map[string]*align.Match{}
	if s.model == frame && len(s.options.Overrides) == 0 {
		for _, node := range tensors {
			s.matches[node.Name] = &align.Match{A: node, B: []*model.Node{node}, ValuesA: node.Tensor, ValuesB: node.Tensor}
		}
		return nil
	}
	alignment, err := align.Align(frame.Side(), s.model.Side(), s.options)
	if err != nil {
		return err
	}
	s.proposals = alignment.Proposals
	for _, match := range alignment.Matches {
		switch {
		case match.A == nil || match.Implied:
			s.spare = append(s.spare, match)
		case len(match.B) > 0:
			s.matches[match.A.Name] = match
		}
	}
	return nil
}

// widened is the lineup with the heads that only other sources have: a classifier, or an output head that the frame
// ties to its embedding and a source does not. It is nil if there are none.
func (l *lineup) widened(policy recipe.Policy) (*lineup, error) {
	contents, named := l.frame.Contents, l.frame.ByName()
	contents.Tensors = slices.Clone(contents.Tensors)
	var gained []string
	places := map[string]bool{}
	for _, s := range l.sources {
		for _, match := range s.spare {
			node := match.B[0]
			_, isTaken := named[node.Name]
			isWanted := match.Implied || policy.Missing != recipe.Refuse && isHead(node, s.model.Graph())
			if !isWanted || isTaken || places[node.Address] || isDispensable(node) || node.Kind != model.KindTensor {
				continue
			}
			head := s.named[node.Name]
			if match.Implied {
				contents.Untie(node.Name)
				head.WrittenAs = named[match.A.Name].WrittenAs
			}
			adoptLabels(&contents, l.frame, s.model, node)
			named[node.Name], places[node.Address] = head, true
			contents.Tensors, gained = append(contents.Tensors, head), append(gained, node.Name)
		}
	}
	if gained == nil {
		return nil, nil
	}
	wide, err := lineUp(form.New(contents), l.sources)
	if err != nil {
		return nil, err
	}
	wide.gained = gained
	return wide, nil
}

func isHead(node *model.Node, graph *model.Graph) bool {
	return form.IsHead(node, graph.Architecture.Layers > 0)
}

// isDispensable reports whether a model runs as well without a tensor.
func isDispensable(node *model.Node) bool { return node.Buffer || node.TiedTo != nil }

// valuesOf is what the source has in a tensor's place, in the frame's shape, or nil. A damaged tensor counts.
func (s *source) valuesOf(node *model.Node) tensor.Tensor {
	match := s.matches[node.Name]
	switch {
	case match == nil || match.Status == align.ShapeChanged:
		return nil
	case match.Comparable():
		return match.ValuesB
	}
	for _, side := range append([]*model.Node{match.A}, match.B...) {
		if why := tensor.WhyUnreadable(side.Tensor); why != nil {
			return tensor.NewUnreadable(side.Tensor.DType(), node.Tensor.Shape(), 0, why)
		}
	}
	return nil
}

// counterpart is the source's own tensor that holds the values for one of the frame's, or the first of several.
func (s *source) counterpart(node *model.Node) (t form.Tensor, found bool) {
	match := s.matches[node.Name]
	if match == nil {
		return t, false
	}
	return s.named[storedName(match.B[0])], true
}

func storedName(node *model.Node) string {
	if node.Kind == model.KindPart {
		return node.Parent.Name
	}
	return node.Name
}

// tiesAlike reports whether every source has, in a copy's place, a copy of what it has in the original's.
func (l *lineup) tiesAlike(node *model.Node) bool {
	if node.TiedTo == nil || !slices.Equal(node.Tensor.Shape(), node.TiedTo.Tensor.Shape()) {
		return false
	}
	return !slices.ContainsFunc(l.sources, func(s *source) bool {
		match := s.matches[node.Name]
		return match != nil && match.Method != align.ByTie && match.B[0].TiedTo == nil
	})
}
