package morph

import (
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/ops"
	"tensormorph/internal/morph/recipe"
)

// This file gives notice where a node is valid, but does less than it seems to.

// tally is what a node has done with the tensors in its scope.
type tally struct {
	calls int
	// weightless counts the calls in which every operand has the weight 0.
	weightless int
	// integers passed through, and are not known as buffers.
	integers []*model.Node
}

func (t *tally) addCall(call ops.Call) {
	t.calls++
	if !slices.ContainsFunc(call.Operands, func(operand ops.Operand) bool { return operand.Params["weight"] != 0.0 }) {
		t.weightless++
	}
}

func (t *tally) addSpared(node *model.Node) {
	if !node.Buffer && node.Tensor.DType().IsInteger() && node.Tensor.Shape().Count() > 0 {
		t.integers = append(t.integers, node)
	}
}

func (w *work) advise() {
	eachRule(w.node, w.adviseOnRule)
	if w.tally.calls > 0 && w.tally.weightless == w.tally.calls {
		w.notice(fault.New("", "every weight is 0, so no operand has a part in it").WithCure("give one a weight"))
	}
	// An edit of a whole model is not expected to change integers, but a merge would drop the other operands'.
	if sources := w.lineup.sources; len(w.tally.integers) > 0 && (len(sources) > 1 || w.tally.calls == 0) {
		w.notice(fault.New("", "%s does not work on integers, so the result has %s unchanged from %q",
			w.node.Op, listed(w.tally.integers), sources[0].name).WithCure("check that no weights are among them"))
	}
}

func (w *work) adviseOnRule(param string, rule *recipe.Rule) {
	numbers := rule.Value.Numbers
	isShare := slices.ContainsFunc(w.operation.Params, func(declared ops.Param) bool { return declared.Name == param && declared.IsShare })
	switch {
	case !isUnconditional(*rule) && !w.params.used[rule]:
		w.notice(fault.New("", "the rule of %s for %q applies to no tensor", param, rule.Filter+rule.Where).
			WithCure("check it against the stored names, and the rules before it"))
	case isShare && slices.Max(numbers) > 1:
		w.notice(fault.New("", "%s %v counts as 1, which keeps everything", param, slices.Max(numbers)).
			WithCure("write a share from 0 to 1"))
	case len(numbers) > 1 && len(w.params.depths) == 0:
		w.notice(fault.New("", "the model has no numbered layers, so the gradient of %s is %v everywhere", param, numbers[0]).
			WithCure("write one number, or rules with filters"))
	}
}
