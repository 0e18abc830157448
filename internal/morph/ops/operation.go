// Package ops holds the operations of a morph, one to a file. Each adds itself to the table with register.
package ops

import (
	"cmp"
	"maps"
	"slices"

	"tensormorph/internal/morph/form"
	"tensormorph/internal/tensor"
)

// Operation is a row of the table, from which checking, the node editor and the reference page all come.
type Operation struct {
	ID, Title string
	Group     Group
	// Summary is a sentence or two for users.
	Summary string
	Base    BaseUse
	// Least and Most count the operands, without the base. Most is 0 for any number.
	Least, Most int
	Params      []Param
	// Random says that it uses the Call's Seed.
	Random bool
	// Casts says that the type of its result is the one to write it in.
	Casts bool

	// Tensor gives the lazy result for one tensor, in its shape. It reads no values, and refuses parameters that do
	// not go together. An operation has either this or Model.
	Tensor func(Call) (tensor.Tensor, error)
	// Model is for an operation that changes which tensors there are.
	Model func(ModelCall) (*form.Model, error)
}

// Group is a heading in the list of operations.
type Group string

// The groups.
const (
	Interpolation Group = "Interpolate"
	TaskVectors   Group = "Task vectors"
	Arithmetic    Group = "Arithmetic"
	Editing       Group = "Edit"
	Structure     Group = "Structure"
)

// Groups lists them in the order that they are shown.
var Groups = []Group{Interpolation, TaskVectors, Arithmetic, Editing, Structure}

// BaseUse says whether an operation takes a base.
type BaseUse string

// The uses.
const (
	NoBase       BaseUse = ""
	OptionalBase BaseUse = "optional"
	RequiredBase BaseUse = "required"
)

// Kind is a parameter's type.
type Kind string

// The kinds. Only a Number or a Whole may follow a gradient, and a Whole is then rounded.
const (
	Number Kind = ""
	Whole  Kind = "whole"
	Truth  Kind = "truth"
	Text   Kind = "text"
)

// Param declares a parameter. Values are checked against it before an operation sees them.
type Param struct {
	Name, Summary string
	Kind          Kind
	// PerOperand says that each operand has its own.
	PerOperand bool
	// Required says that a recipe must give it. Default is then where the node editor starts.
	Required bool
	Default  float64
	// Limits holds the least and the greatest value, or is nil for any finite one.
	Limits *[2]float64
	// IsShare says that a value above 1 counts as 1, as it does in mergekit. It is probably meant as a percentage.
	IsShare bool
	// Slider is the usual range.
	Slider [2]float64
	// Choices are the values of a Text, the default first. Without any, all texts pass.
	Choices []string
}

var table = map[string]*Operation{}

func register(operation Operation) { table[operation.ID] = &operation }

// Find returns nil for an unknown operation.
func Find(id string) *Operation { return table[id] }

// All lists the operations by group, and then by id.
func All() []*Operation {
	return slices.SortedFunc(maps.Values(table), func(a, b *Operation) int {
		return cmp.Or(cmp.Compare(slices.Index(Groups, a.Group), slices.Index(Groups, b.Group)), cmp.Compare(a.ID, b.ID))
	})
}
