// Package morph turns a recipe and its open inputs into a model whose tensors are computed when they are read.
package morph

import (
	"tensormorph/internal/api"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/recipe"
)

// Morph is an evaluated recipe. It does not change.
type Morph struct {
	Recipe *recipe.Recipe
	// Exact has the values before they are rounded to the types that they are written in.
	Exact *form.Model
	// Shown has the very values that would be written. Each tensor's planes are what its parents have in its place.
	Shown *form.Model
	// Notices do not stop the morph, but the user should read them.
	Notices []*Problem

	steps map[string][]api.MorphStep
}

// Problem is an error with the node or the input that it lies in.
type Problem struct {
	Node string
	Err  error
}

func (p *Problem) Error() string { return p.Err.Error() }

func (p *Problem) Unwrap() error { return p.Err }

// Steps says what each node does to the result's tensor of a name, in the order that they work.
func (m *Morph) Steps(name string) []api.MorphStep { return m.steps[name] }
