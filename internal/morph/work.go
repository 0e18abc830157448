package morph

import (
	"context"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/ops"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/morph/scope"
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
	tally        tally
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
			contents.Untie(node.Name)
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
	if w.scope != nil && !slices.ContainsFunc(graph.Tensors(), w.holds) {
		w.noteEmptyScope(sources[0].name)
	}
	w.misfits = misfits{nodes: map[misfit][]*model.Node{}}
	return w.params.bind(ctx, w.env, graph)
}

func (w *work) noteEmptyScope(lead string) {
	notice := fault.New("", "its scope selects nothing: %s", w.node.Where).WithCure("try it as a query on %q", lead)
	if absences := w.scope.Absences(); len(absences) > 0 {
		notice.Cause += " (" + strings.TrimSuffix(absences[0], ".") + ")"
	}
	w.notice(notice)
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
	w.advise()
	return nil
}
