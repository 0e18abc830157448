package morph

import (
	"slices"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/ops"
	"tensormorph/internal/tensor"
)

// This file applies a node's operation to one tensor.

func (w *work) classify(node *model.Node, own form.Tensor) fit {
	switch {
	case !w.holds(node):
		return outOfScope
	case !holdsReals(own.WrittenAs) || node.Tensor.Shape().Count() == 0 || node.Buffer && !w.takesBuffers:
		return notWeights
	}
	outcome := w.fitOf(node)
	if outcome == fitsWhole && w.scope != nil && !w.scope.IsWhole(node) {
		return fitsPart
	}
	return outcome
}

// apply gives the result for one of the frame's tensors.
func (w *work) apply(node *model.Node, result form.Tensor) (form.Tensor, error) {
	outcome := w.classify(node, result)
	result.Origins, result.Steps = w.lineup.ancestry(node)
	for _, s := range slices.Backward(w.lineup.sources) {
		if values := s.valuesOf(node); values != nil {
			result.Tensor = values
		}
	}
	if outcome == outOfScope {
		return result, nil
	}
	if outcome == notWeights {
		w.tally.addSpared(node)
	}
	step := api.MorphStep{Node: w.name, Op: w.node.Op, Scope: string(outcome), Params: ops.Params{}, Operands: []api.MorphStepOperand{}}
	if outcome == fitsWhole || outcome == fitsPart || outcome == fitsOverlap {
		call, err := w.callFor(node, outcome)
		if err != nil {
			return result, err
		}
		if err := w.operate(call, outcome, &result); err != nil {
			return result, err
		}
		w.tally.addCall(call)
		step.Params = call.Params
		for i, operand := range call.Operands {
			step.Operands = append(step.Operands, api.MorphStepOperand{From: w.node.Of[i].From, Params: operand.Params})
		}
	}
	result.Steps = append(result.Steps, step)
	return result, nil
}

func (w *work) operate(call ops.Call, outcome fit, result *form.Tensor) (err error) {
	for _, operand := range call.Tensors() {
		if why := tensor.WhyUnreadable(operand); why != nil {
			result.Tensor = tensor.NewUnreadable(result.WrittenAs, result.Tensor.Shape(), 0, why)
			return nil
		}
	}
	var values tensor.Tensor
	if outcome == fitsPart {
		values, err = w.scope.Apply(call, w.operation.Tensor)
	} else {
		values, err = w.operation.Tensor(call)
	}
	switch {
	case err != nil:
		return err
	case outcome == fitsOverlap:
		values = withCorner(result.Tensor, values)
	case outcome == fitsWhole && w.operation.Casts:
		if result.WrittenAs = values.DType(); w.isWrittenAs(w.name, result.WrittenAs) {
			// Writing rounds alike, and can tell overflow from an Inf that the operations made.
			values = call.Operands[0].Values
		}
	}
	// An operation may hand an operand back, as at the end of an interpolation.
	if !slices.Contains(call.Tensors(), values) {
		values = tensor.Seal(values, tensor.Sealing{DType: tensor.F32})
	}
	result.Tensor, result.Notes = values, nil
	return nil
}

// callFor gathers a tensor's operands and parameters.
func (w *work) callFor(node *model.Node, outcome fit) (call ops.Call, err error) {
	var values []tensor.Tensor
	for _, s := range w.lineup.sources {
		values = append(values, s.valuesOf(node))
	}
	if outcome == fitsOverlap {
		if w.scope != nil && !w.scope.IsWhole(node) {
			return call, fault.New("", "its shapes differ, and the scope takes only a part of it").WithCure("take all of it, or none")
		}
		if values, err = w.lineup.corners(node); err != nil {
			return call, err
		}
	}
	call = ops.Call{Env: w.env, Op: w.node.Op, Node: node, Layout: node.Layout.Reshaped(values[0].Shape())}
	if w.node.Base != "" {
		call.Base, values = values[0], values[1:]
	}
	if w.operation.Random {
		call.Seed = seedOf(w.node.Seed, node)
	}
	call.Operands = make([]ops.Operand, len(values))
	for i := range values {
		call.Operands[i].Values = values[i]
		if call.Operands[i].Params, err = w.params.resolve(node, &w.node.Of[i]); err != nil {
			return call, err
		}
	}
	call.Params, err = w.params.resolve(node, nil)
	return call, err
}

// seedOf goes by the stored name: an address may change with a better adapter, and a recipe must keep its bytes.
func seedOf(seed *int64, node *model.Node) uint64 {
	if seed == nil {
		return xxh3.HashStringSeed(node.Name, 0)
	}
	return xxh3.HashStringSeed(node.Name, uint64(*seed))
}
