package morph

import (
	"context"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/ops"
)

// This file evaluates the nodes that change which tensors there are.

// onModels applies an operation that changes which tensors there are.
func (w *work) onModels(ctx context.Context) (*form.Model, error) {
	params, err := w.params.resolve(nil, nil)
	if err != nil {
		return nil, err
	}
	call := ops.ModelCall{
		Node: w.node, Params: params, Base: w.models[w.node.Base], Notify: w.notice,
		BaseReference: w.recipe.Inputs[w.node.Base].Model,
		Calls:         func() ([]ops.Call, error) { return w.calls(ctx) },
	}
	for _, operand := range w.node.Of {
		call.Operands = append(call.Operands, w.models[operand.From])
	}
	result, err := w.operation.Model(call)
	if err != nil {
		return nil, err
	}
	contents := result.Contents
	contents.Label, contents.Tensors = w.name, slices.Clone(contents.Tensors)
	step := api.MorphStep{Node: w.name, Op: w.node.Op, Scope: string(fitsWhole), Params: params, Operands: []api.MorphStepOperand{}}
	for i := range contents.Tensors {
		contents.Tensors[i].Steps = append(slices.Clip(contents.Tensors[i].Steps), step)
	}
	return form.New(contents), nil
}

// calls has one for each tensor that the node takes whole.
func (w *work) calls(ctx context.Context) ([]ops.Call, error) {
	if err := w.prepare(ctx); err != nil {
		return nil, err
	}
	var calls []ops.Call
	named := w.lineup.frame.ByName()
	for _, node := range w.lineup.frame.Graph().Tensors() {
		switch w.classify(node, named[node.Name]) {
		case fitsPart, fitsOverlap:
			return nil, fault.New(node.Name, "%s takes whole tensors, and has only a part of this one", w.node.Op).
				WithCure("widen the scope to all of it, or leave it out")
		case fitsWhole:
			call, err := w.callFor(node, fitsWhole)
			if err != nil {
				return nil, within(node.Name, err)
			}
			calls = append(calls, call)
		case keptMissing:
			if sources := w.lineup.sources; len(sources) > 1 && sources[0].valuesOf(node) == nil && sources[1].valuesOf(node) != nil {
				operands := []ops.Operand{{Values: sources[1].valuesOf(node)}}
				calls = append(calls, ops.Call{Env: w.env, Op: w.node.Op, Node: node, Layout: node.Layout, Operands: operands})
			}
		}
	}
	return calls, w.conclude()
}
