// Package flow puts the captures of one step in the order of the forward pass, and spells the matrix products that
// they took part in. The workbench places them in space.
package flow

import (
	"fmt"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// Capture is a tensor of the step, with the figures that the probe recorded.
type Capture struct {
	*model.Capture
	Node *model.Node
	// AbsMax and RMS are nil if no value is finite.
	AbsMax, RMS *float64
	NonFinite   int64
}

// Step is all that a flow is made from.
type Step struct {
	Graph *model.Graph
	// Captures are in the order that they were made.
	Captures []Capture
	// Sequences and Tokens are the shape of the step's input, or 0 if it has no tokens. Past counts the cached ones.
	Sequences, Tokens, Past int64
	// IsOfOtherSequence is true of a capture's axis that runs along an encoder's input, and not along the step's tokens.
	IsOfOtherSequence func(node *model.Node, meaning string) bool
	// ReadRow reads a row of a capture's layout, counted through all its matrices.
	ReadRow func(node *model.Node, row int64) ([]float64, error)
}

type captureKey struct {
	module, kind string
	call         int
}

type builder struct {
	Step
	api.Flow
	request api.FlowRequest
	// firsts has the first tensor of each kind of each call.
	firsts map[captureKey]*Capture
}

// Of describes a pass. The stage that holds the node is open, or else the one most worth a look.
func Of(step Step, node *model.Node, request api.FlowRequest) (api.Flow, error) {
	b := &builder{Step: step, request: request, firsts: map[captureKey]*Capture{}}
	b.Flow = api.Flow{Stages: []api.Station{}, Modules: []api.Station{}, Products: []api.Product{}, Notes: []string{}}
	b.request.Batch = max(0, request.Batch)
	for i := range step.Captures {
		capture := &step.Captures[i]
		// A probe that has only parts of an output is shown by the first of those.
		if capture.Part == "" || capture.Kind == "output" && b.beside(capture, "output") == nil {
			b.firsts[captureKey{capture.Module, capture.Kind, capture.Call}] = capture
			b.HasValues = b.HasValues || (capture.Kind == "output" && hasValues(capture.Node))
		}
	}
	stages := b.stages()
	if len(stages) == 0 {
		return b.Flow, nil
	}
	for _, each := range stages {
		b.Stages = append(b.Stages, b.stationOfStage(each))
	}
	b.Open = b.placeOf(stages, node)
	open := stages[b.Open]
	if len(open.outputs) > 1 {
		for _, output := range open.outputs {
			b.Modules = append(b.Modules, b.stationOf(output))
		}
	}
	err := b.multiply(open)
	return b.Flow, err
}

// beside is another capture of the same call, or nil.
func (b *builder) beside(capture *Capture, kind string) *Capture {
	return b.firsts[captureKey{capture.Module, kind, capture.Call}]
}

func (b *builder) note(format string, arguments ...any) {
	if note := fmt.Sprintf(format, arguments...); !slices.Contains(b.Notes, note) {
		b.Notes = append(b.Notes, note)
	}
}

func hasValues(node *model.Node) bool {
	return node.Tensor.Shape().Count() > 0 && tensor.WhyUnreadable(node.Tensor) == nil
}
