// Package morph turns a recipe and its open inputs into a model whose tensors are computed when they are read.
package morph

import (
	"context"
	"slices"
	"strconv"

	"tensormorph/internal/analysis"
	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/ops"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/morph/vocabulary"
)

// Morph is an evaluated recipe. It does not change.
type Morph struct {
	Recipe *recipe.Recipe
	// Inputs are those that the result needs, by name.
	Inputs map[string]*form.Model
	// Exact has the values before they are rounded to the types that they are written in.
	Exact *form.Model
	// Shown has the very values that would be written. A computed tensor's planes are what its parents have in its place.
	Shown *form.Model
	// Notices do not stop the morph, but the user should read them.
	Notices []*Problem

	named map[string]form.Tensor
}

// Steps says what each node does to the result's tensor of a name, in the order that they work.
func (m *Morph) Steps(name string) []api.MorphStep { return m.named[name].Steps }

// evaluation is a recipe on its way to a Morph.
type evaluation struct {
	env     *analysis.Env
	recipe  *recipe.Recipe
	models  map[string]*form.Model
	notices []*Problem
}

// Evaluate needs the inputs that Used lists. It reads no values, unless a scope chooses tensors by them.
func Evaluate(ctx context.Context, env *analysis.Env, r *recipe.Recipe, inputs map[string]*form.Model) (*Morph, error) {
	if err := Check(r); err != nil {
		return nil, err
	}
	if env != nil {
		env.Backend.NoteCPUOnly(ctx, "the values of morphs, whose bits must not depend on a device")
	}
	e := &evaluation{env: env.OnCPU(), recipe: r, models: map[string]*form.Model{}, notices: unused(r)}
	if err := e.takeInputs(ctx, inputs); err != nil {
		return nil, err
	}
	for _, name := range Order(r) {
		if _, isNode := r.Nodes[name]; !isNode {
			continue
		}
		result, err := e.evaluateNode(ctx, name)
		if err != nil {
			return nil, inNode(name, err)
		}
		e.models[name] = result
	}
	exact, err := e.finish(inputs)
	if err != nil {
		return nil, inNode(r.Result, err)
	}
	return &Morph{Recipe: r, Inputs: inputs, Exact: exact, Shown: rounded(exact), Notices: e.notices, named: exact.ByName()}, nil
}

func (e *evaluation) takeInputs(ctx context.Context, inputs map[string]*form.Model) error {
	used, needed := Used(e.recipe), map[string]*form.Model{}
	for _, name := range used {
		if needed[name] = inputs[name]; needed[name] == nil {
			return inNode(name, fault.New("", "the input is not open").WithCure("name a model for it"))
		}
	}
	unified, notices, err := vocabulary.Unify(ctx, needed, used, baseInput(e.recipe), e.recipe.Policy.Vocabulary)
	if err != nil {
		return e.aboutInput(err)
	}
	for _, name := range used {
		e.models[name] = unified[name]
	}
	for _, notice := range notices {
		e.notices = append(e.notices, e.aboutInput(notice))
	}
	return nil
}

// aboutInput places an error in the input that is its subject, if one is.
func (e *evaluation) aboutInput(err error) *Problem {
	known := *fault.From(err)
	name := known.Subject
	if _, isInput := e.recipe.Inputs[name]; !isInput {
		return &Problem{Err: err}
	}
	known.Subject = "input " + strconv.Quote(name)
	return &Problem{Node: name, Err: &known}
}

// baseInput is the first input that a node has for its base, or "".
func baseInput(r *recipe.Recipe) string {
	for _, name := range Order(r) {
		if _, isInput := r.Inputs[r.Nodes[name].Base]; isInput {
			return r.Nodes[name].Base
		}
	}
	return ""
}

func (e *evaluation) evaluateNode(ctx context.Context, name string) (*form.Model, error) {
	node := e.recipe.Nodes[name]
	w := &work{evaluation: e, name: name, node: node, operation: ops.Find(node.Op)}
	w.params = newResolver(w.operation, node)
	if w.operation.Model != nil {
		return w.onModels(ctx)
	}
	return w.onTensors(ctx)
}

// notify passes over a notice that an earlier node has given in the same words.
func (e *evaluation) notify(name string, notice error) {
	said := fault.From(notice).Cause
	if !slices.ContainsFunc(e.notices, func(other *Problem) bool { return fault.From(other).Cause == said }) {
		e.notices = append(e.notices, inNode(name, notice))
	}
}
