package ops

import (
	"tensormorph/internal/analysis"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/tensor"
)

// Call is one operation on one tensor, or on the part of one that a scope selects. All its tensors have one shape,
// with at least one value.
type Call struct {
	Env *analysis.Env
	Op  string
	// Node is the whole tensor in the leading operand, for its name and its axes.
	Node   *model.Node
	Layout tensor.Layout
	// Base is nil if there is none.
	Base     tensor.Tensor
	Operands []Operand
	Params   Params
	// Seed follows from the node's seed and the tensor's stored name. It is 0 unless the operation is Random.
	Seed uint64
}

// Operand is a tensor with the parameters that are its own.
type Operand struct {
	Values tensor.Tensor
	Params Params
}

// Params has a value for each declared parameter: a float64, a bool or a string.
type Params map[string]any

// Number is the value of a Number or a Whole.
func (p Params) Number(name string) float64 { return p[name].(float64) }

// Truth is the value of a Truth.
func (p Params) Truth(name string) bool { return p[name].(bool) }

// Text is the value of a Text.
func (p Params) Text(name string) string { return p[name].(string) }

// Tensors lists the base, if there is one, and then the operands.
func (c Call) Tensors() []tensor.Tensor {
	var all []tensor.Tensor
	if c.Base != nil {
		all = append(all, c.Base)
	}
	for _, operand := range c.Operands {
		all = append(all, operand.Values)
	}
	return all
}

// Shape is that of all the call's tensors.
func (c Call) Shape() tensor.Shape { return c.Operands[0].Values.Shape() }

// ModelCall is one operation on whole models.
type ModelCall struct {
	Node recipe.Node
	// Params are the node's own, as they are at depth 0 for a tensor that no condition selects.
	Params Params
	// Base is nil if there is none.
	Base     *form.Model
	Operands []*form.Model
	// BaseReference is the MODEL that the base is, and empty if that is a node.
	BaseReference string
	// Calls aligns the models, and gives a Call for each whole tensor in the node's scope. One that only the first
	// operand has, such as a classifier, comes with no Base.
	Calls func() ([]Call, error)
	// Notify tells the user something that does not stop the morph.
	Notify func(error)
}
