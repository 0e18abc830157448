// Package tmrun reads the frames of a .tmrun file. docs/trace/format.md defines them.
package tmrun

import "tensormorph/internal/tensor"

// Head describes the model that ran.
type Head struct {
	Probe      string         `json:"probe"`
	Runtime    string         `json:"runtime"`
	Started    string         `json:"started"`
	Model      string         `json:"model"`
	Commit     string         `json:"commit"`
	Config     map[string]any `json:"config"`
	Modules    []Module       `json:"modules"`
	Parameters []Parameter    `json:"parameters"`
}

// Module is a node of the runtime's own tree.
type Module struct {
	Name  string `json:"name"`
	Class string `json:"class"`
}

// Parameter tells whether a checkpoint has the weights that ran.
type Parameter struct {
	Name   string       `json:"name"`
	DType  tensor.DType `json:"dtype"`
	Shape  tensor.Shape `json:"shape"`
	Sample []*float64   `json:"sample"`
}

// Step is one call of the root module, with the backward pass that follows it.
type Step struct {
	Number   int64     `json:"step"`
	Seconds  float64   `json:"seconds"`
	Partial  bool      `json:"partial"`
	Tokens   *Tokens   `json:"tokens"`
	Captures []Capture `json:"captures"`
	Notes    []string  `json:"notes"`
}

// Tokens are those that a step was given, as [batch][position].
type Tokens struct {
	IDs   [][]int64  `json:"ids"`
	Texts [][]string `json:"texts"`
	Mask  [][]int64  `json:"mask"`
	// Past counts the tokens before them in the KV cache.
	Past int64 `json:"past"`
}

// Kind says what a capture is to its module.
type Kind string

// The kinds.
const (
	Input      Kind = "input"
	Output     Kind = "output"
	InputGrad  Kind = "input_grad"
	OutputGrad Kind = "output_grad"
	ParamGrad  Kind = "param_grad"
	Query      Kind = "query"
	Key        Kind = "key"
	Value      Kind = "value"
	Probs      Kind = "probs"
	Mask       Kind = "mask"
	CacheKey   Kind = "cache_key"
	CacheValue Kind = "cache_value"
	Choices    Kind = "choices"
	Gates      Kind = "gates"
)

// Capture is one tensor of a step.
type Capture struct {
	Module  string       `json:"module"`
	Call    int          `json:"call"`
	Kind    Kind         `json:"kind"`
	Part    string       `json:"part"`
	DType   tensor.DType `json:"dtype"`
	Shape   tensor.Shape `json:"shape"`
	Device  string       `json:"device"`
	Strides []int64      `json:"strides"`
	// View is nil if the probe does not say. Offset is where a view begins in its storage.
	View   *bool `json:"view,omitempty"`
	Offset int64 `json:"offset,omitempty"`
	// Stats are the ten numbers of the format. One that is null is nil.
	Stats []*float64 `json:"stats"`
	// Values, Tiles and Channels are offsets in the file, and 0 for what was not captured.
	Values   int64 `json:"values"`
	Tiles    int64 `json:"tiles"`
	Channels int64 `json:"channels"`
}

// Done ends a run that was not killed.
type Done struct {
	// Error is the exception that ended it, if one did.
	Error string `json:"error"`
	// Stopped is why the probe recorded no more, if the model ran on without it.
	Stopped string `json:"stopped,omitempty"`
	// Broken is why the rest of a source could not be read, if the run was converted from one.
	Broken string   `json:"broken,omitempty"`
	Notes  []string `json:"notes"`
}
