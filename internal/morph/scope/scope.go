// Package scope confines an operation to the values that a TQL query chooses.
package scope

import (
	"context"
	"strings"

	"tensormorph/internal/analysis"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/tql"
)

// Scope is what a query chooses in one model. It does not change. A nil Scope holds everything.
type Scope struct {
	// chosen has, for a stored tensor, one choice of its own or one for each of some of its parts.
	chosen   map[*model.Node][]tql.Choice
	absences []string
}

// Check finds the mistakes that need no model. The error is a *tql.Error.
func Check(text string) error {
	if isBlank(text) {
		return nil
	}
	_, err := tql.CompileChoice(text)
	return err
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// Resolve runs the query on a model, and indexes the tensors whose figures it needs. It downloads nothing, and must
// not be called inside a scheduler's step. An empty text gives nil.
func Resolve(ctx context.Context, env *analysis.Env, graph *model.Graph, text string) (*Scope, error) {
	if isBlank(text) {
		return nil, nil
	}
	query, err := tql.CompileChoice(text)
	if err != nil {
		return nil, err
	}
	local := &localValues{env: env}
	plan, err := query.Bind(tql.Source{Graph: graph, Analyses: env, Profile: local.profile})
	if err != nil {
		return nil, err
	}
	choices, err := plan.Choose(ctx, local.reader())
	if err != nil {
		return nil, err
	}
	s := &Scope{chosen: map[*model.Node][]tql.Choice{}}
	for _, choice := range choices {
		if err := s.add(choice); err != nil {
			return nil, err
		}
	}
	if s.IsEmpty() {
		s.absences = plan.ChoiceAbsences()
	}
	return s, nil
}

func (s *Scope) add(choice tql.Choice) error {
	stored := choice.Node
	if stored.Kind == model.KindPart {
		stored = stored.Parent
	}
	if stored.Kind != model.KindTensor {
		return fault.New(choice.Node.Path, "this is what a tensor is made from, and a morph changes only the tensor's values").
			WithCure("name the tensor itself")
	}
	if choice.Slice == nil || choice.Slice.Shape().Count() > 0 {
		s.chosen[stored] = append(s.chosen[stored], choice)
	}
	return nil
}

// Holds reports whether any value of a stored tensor may lie in the scope. A condition on values is tried only when
// they are read, so it holds all the tensors that it would be tried on.
func (s *Scope) Holds(node *model.Node) bool { return s == nil || len(s.chosen[node]) > 0 }

// IsWhole reports whether the scope takes a stored tensor as it is, and not parts or some values of it.
func (s *Scope) IsWhole(node *model.Node) bool {
	if s == nil {
		return true
	}
	if !s.Holds(node) {
		return false
	}
	only := s.chosen[node][0]
	isAll := only.Slice == nil || (only.Slice.Contiguous() && only.Layout == node.Layout)
	return only.Node == node && isAll && only.Test == nil && only.Positions == nil
}

// IsEmpty reports whether the scope holds nothing.
func (s *Scope) IsEmpty() bool { return s != nil && len(s.chosen) == 0 }

// Absences may explain an empty scope, in whole sentences.
func (s *Scope) Absences() []string {
	if s == nil {
		return nil
	}
	return s.absences
}
