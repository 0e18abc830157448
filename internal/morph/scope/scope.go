// Package scope confines an operation to the values that a TQL query chooses.
package scope

import (
	"context"

	"tensormorph/internal/analysis"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/ops"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tql"
)

// Scope is what a query chooses in one model. It does not change. A nil Scope holds everything.
type Scope struct {
	held     map[*model.Node]bool
	absences []string
}

// Check finds the mistakes that need no model. The error is a *tql.Error.
func Check(text string) error {
	_, err := tql.CompileFilter(text)
	return err
}

// Resolve runs the query on a model. An empty text gives nil.
func Resolve(ctx context.Context, env *analysis.Env, graph *model.Graph, text string) (*Scope, error) {
	if text == "" {
		return nil, nil
	}
	query, err := tql.CompileFilter(text)
	if err != nil {
		return nil, err
	}
	plan, err := query.Bind(tql.Source{Graph: graph, Analyses: env, Profile: func(*model.Node) *stats.Profile { return nil }})
	if err != nil {
		return nil, err
	}
	matches, err := plan.Filter(ctx)
	s := &Scope{held: map[*model.Node]bool{}, absences: plan.Absences()}
	for _, node := range matches.Nodes {
		s.held[node] = true
	}
	return s, err
}

// Holds reports whether any value of a stored tensor may lie in the scope.
func (s *Scope) Holds(node *model.Node) bool { return s == nil || s.held[node] }

// IsWhole reports whether the scope takes a stored tensor as it is, and no mere part of it.
func (s *Scope) IsWhole(node *model.Node) bool { return s.Holds(node) }

// IsEmpty reports whether the scope holds nothing.
func (s *Scope) IsEmpty() bool { return s != nil && len(s.held) == 0 }

// Absences may explain an empty scope, in whole sentences.
func (s *Scope) Absences() []string { return s.absences }

// Apply gives the call's whole tensor: operated on inside the scope, and the leading one outside it.
func (s *Scope) Apply(call ops.Call, operate func(ops.Call) (tensor.Tensor, error)) (tensor.Tensor, error) {
	if !s.Holds(call.Node) {
		return call.Tensors()[0], nil
	}
	return operate(call)
}
