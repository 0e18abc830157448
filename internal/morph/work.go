package morph

import (
	"context"
	"slices"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/ops"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/morph/scope"
	"tensormorph/internal/tensor"
)

// work is one node being evaluated.
type work struct {
	*evaluation
	name      string
	node      recipe.Node
	operation *ops.Operation

	lineup *lineup
	// scope is nil for a node that takes the whole model.
	scope        *scope.Scope
	takesBuffers bool
	params       *resolver
	misfits      misfits
}

func (w *work) notice(notice error) { w.notify(w.name, notice) }

// onTensors applies an operation to each tensor of the frame.
func (w *work) onTensors(ctx context.Context) (*form.Model, error) {
	if err := w.prepare(ctx); err != nil {
		return nil, err
	}
	frame := w.lineup.frame
	contents, results := frame.Contents, frame.ByName()
	contents.Label = w.name
	var copies []*model.Node
	for _, node := range frame.Graph().Tensors() {
		if w.lineup.tiesAlike(node) && !w.singlesOut(node) {
			copies = append(copies, node)
			continue
		}
		result, err := w.apply(node, results[node.Name])
		if err != nil {
			return nil, within(node.Name, err)
		}
		if node.TiedTo != nil {
			untie(&contents, node.Name)
		}
		result.SameAs = ""
		results[node.Name] = result
	}
	// A copy follows its original, or a random mask would part them.
	for _, node := range copies {
		original, copied := results[node.TiedTo.Name], results[node.Name]
		copied.Tensor, copied.WrittenAs, copied.Origins, copied.Steps = original.Tensor, original.WrittenAs, original.Origins, original.Steps
		results[node.Name] = copied
	}
	contents.Tensors = nil
	for _, t := range frame.Tensors {
		// What is derived from the frame's values would not be true of the result's.
		if !t.Derived {
			contents.Tensors = append(contents.Tensors, results[t.Name])
		}
	}
	return form.New(contents), w.conclude()
}

// singlesOut reports whether the scope takes a copy and not its original, which unties them.
func (w *work) singlesOut(node *model.Node) bool {
	return w.scope != nil && w.scope.Holds(node) && !w.scope.Holds(node.TiedTo)
}

// prepare aligns the sources, and finds what the node's scope and its rules select.
func (w *work) prepare(ctx context.Context) (err error) {
	sources := w.sources()
	if w.lineup, err = lineUp(leadOf(sources), sources); err != nil {
		return err
	}
	if err := w.widen(ctx); err != nil {
		return err
	}
	graph := w.lineup.frame.Graph()
	if w.scope, err = w.scopeIn(ctx, graph); err != nil {
		return err
	}
	selectsWeights := slices.ContainsFunc(graph.Tensors(), func(node *model.Node) bool { return !node.Buffer && w.holds(node) })
	// A merge should blend a batch norm's running figures, but an edit of a layer should spare its causal mask.
	w.takesBuffers = !selectsWeights || w.operation.Group == ops.Interpolation || w.operation.Group == ops.TaskVectors
	if !slices.ContainsFunc(graph.Tensors(), w.holds) {
		w.notice(fault.New("", "its scope selects nothing: %s", w.node.Where).WithCure("try it as a query on %q", sources[0].name))
	}
	w.misfits = misfits{nodes: map[misfit][]*model.Node{}}
	return w.params.bind(ctx, w.env, graph)
}

// widen gives the frame the heads of the other sources, if the scope takes any.
func (w *work) widen(ctx context.Context) error {
	wide, err := w.lineup.widened(w.recipe.Policy)
	if wide == nil {
		return err
	}
	graph := wide.frame.Graph()
	selected, err := w.scopeIn(ctx, graph)
	if err != nil {
		return err
	}
	for _, name := range wide.gained {
		if node, found := graph.Find(name); found && (selected == nil || selected.Holds(node)) {
			w.lineup = wide
		}
	}
	return nil
}

func (w *work) scopeIn(ctx context.Context, graph *model.Graph) (*scope.Scope, error) {
	if w.node.Where == "" {
		return nil, nil
	}
	selected, err := scope.Resolve(ctx, w.env, graph, w.node.Where)
	if err != nil {
		return nil, inScope(err)
	}
	return selected, nil
}

func (w *work) holds(node *model.Node) bool { return w.scope == nil || w.scope.Holds(node) }

// conclude reports what was met on the way through the tensors.
func (w *work) conclude() error {
	w.noteSpares()
	if err := w.judge(); err != nil {
		return err
	}
	eachRule(w.node, func(param string, rule *recipe.Rule) {
		if !isUnconditional(*rule) && !w.params.used[rule] {
			w.notice(fault.New("", "the rule of %s for %q applies to no tensor", param, rule.Filter+rule.Where).
				WithCure("check it against the stored names, and the rules before it"))
		}
	})
	return nil
}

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
	step := api.MorphStep{Node: w.name, Op: w.node.Op, Scope: string(outcome), Params: ops.Params{}, Operands: []api.MorphStepOperand{}}
	if outcome == fitsWhole || outcome == fitsPart || outcome == fitsOverlap {
		call, err := w.callFor(node, outcome)
		if err != nil {
			return result, err
		}
		if err := w.operate(call, outcome, &result); err != nil {
			return result, err
		}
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
		result.WrittenAs = values.DType()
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

// onModels applies an operation that changes which tensors there are.
func (w *work) onModels(ctx context.Context) (*form.Model, error) {
	params, err := w.params.resolve(nil, nil)
	if err != nil {
		return nil, err
	}
	call := ops.ModelCall{
		Env: w.env, Node: w.node, Params: params, Base: w.models[w.node.Base], Notify: w.notice,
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
