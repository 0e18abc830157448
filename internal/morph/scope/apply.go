package scope

import (
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/model"
	"tensormorph/internal/morph/ops"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tql"
)

// Operate is an operation on what a scope selects of one tensor.
type Operate = func(ops.Call) (tensor.Tensor, error)

// Apply gives the call's whole tensor: operated on inside the scope, and the leading one outside it. The operation
// sees each part or slice as a tensor of its own. The call's tensors must have the shape of its Node.
func (s *Scope) Apply(call ops.Call, operate Operate) (tensor.Tensor, error) {
	if !s.Holds(call.Node) {
		return call.Tensors()[0], nil
	}
	if s.IsWhole(call.Node) {
		return operate(call)
	}
	if whole := call.Node.Tensor.Shape(); !slices.Equal(call.Shape(), whole) {
		return nil, fmt.Errorf("%s: a scope within the shape %v was applied to %v", call.Node.Name, whole, call.Shape())
	}
	var insets []inset
	for _, choice := range s.chosen[call.Node] {
		if choice.Node.Kind != model.KindPart {
			return applyChoice(choice, call, operate)
		}
		part, isView := choice.Node.Tensor.(*tensor.View)
		if !isView {
			return nil, tensor.WhyUnreadable(choice.Node.Tensor)
		}
		values, err := applyChoice(choice, narrowed(call, part, choice.Node.Layout), operate)
		if err != nil {
			return nil, err
		}
		insets = append(insets, inset{part, values})
	}
	return patch(call.Tensors()[0], insets)
}

// applyChoice takes a call on the whole of the choice's node.
func applyChoice(choice tql.Choice, call ops.Call, operate Operate) (result tensor.Tensor, err error) {
	inside := call
	if choice.Slice != nil {
		inside = narrowed(call, choice.Slice, choice.Layout)
	}
	if result, err = operate(inside); err != nil {
		return nil, err
	}
	if choice.Test != nil {
		result = wherePassing(inside.Tensors()[0], result, *choice.Test)
	}
	if choice.Slice != nil {
		if result, err = Patch(call.Tensors()[0], choice.Slice, result); err != nil {
			return nil, err
		}
	}
	if choice.Positions != nil {
		result = atPositions(call.Tensors()[0], result, choice.Positions)
	}
	return result, nil
}

// narrowed is the call on the same view of each of its tensors.
func narrowed(call ops.Call, view *tensor.View, layout tensor.Layout) ops.Call {
	call.Layout = layout
	if call.Base != nil {
		call.Base = view.Over(call.Base)
	}
	call.Operands = slices.Clone(call.Operands)
	for i, operand := range call.Operands {
		call.Operands[i].Values = view.Over(operand.Values)
	}
	// Each view counts its positions from 0, so with one seed all the experts of a stack would get the same mask.
	if operation := ops.Find(call.Op); operation != nil && operation.Random {
		offset, _ := view.Steps()
		call.Seed = xxh3.HashStringSeed(fmt.Sprint(offset), call.Seed)
	}
	return call
}
