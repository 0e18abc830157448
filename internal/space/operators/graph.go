// Package operators lays out a file's operator graph on the ground, flowing towards the viewer. Operators are grouped by
// the modules that call them, and each has its weights beside it.
package operators

import (
	"cmp"
	"slices"
	"strings"

	"tensormorph/internal/format"
	"tensormorph/internal/model"
)

// item is anything that has a box: a group, an operator, or an input or output of a graph.
type item struct {
	kind           kind
	label, caption string
	parent         *item
	children       []*item
	// operators counts those at or under it that are drawn.
	operators int
	weights   []*model.Node
	// isFixed marks a group that is no module, and stays however little it holds.
	isFixed bool

	// A group's wires join its children and its ports.
	wires          []wire
	entries, exits ports

	placement
	// number is its place in the Layout's list.
	number int
}

type kind uint8

const (
	groupKind kind = iota
	operatorKind
	inputKind
	outputKind
	// A port is where a value enters or leaves a group, and a lane is where one passes a rank. Neither is drawn.
	portKind
	laneKind
)

// dependency says that one item takes a result of another.
type dependency struct{ from, to *item }

// reader makes items of operators.
type reader struct {
	graph        *model.Graph
	withShapes   bool
	dependencies []dependency
	// holders has the first operator that takes each tensor.
	holders map[*model.Node]*item
	// unplaced has the group of each input that nothing has used yet.
	unplaced map[*item]*item
}

// names says what the values of one graph come from. A subgraph also sees those around it.
type names struct {
	sources map[string]source
	outer   *names
}

// source is an item, or a tensor of the file, or neither for a value that is not drawn.
type source struct {
	item   *item
	tensor *model.Node
}

func (r *reader) sourceOf(name string, within *names) source {
	for ; within != nil; within = within.outer {
		if found, known := within.sources[name]; known {
			return found
		}
	}
	return source{tensor: r.storedAs(name)}
}

// storedAs takes the codes, scales and zero points of a quantised weight for that weight.
func (r *reader) storedAs(name string) *model.Node {
	node, found := r.graph.Find(name)
	if !found || name == "" {
		return nil
	}
	for node.Kind == model.KindPlane {
		node = node.Parent
	}
	if node.Kind != model.KindTensor {
		return nil
	}
	return node
}

// read fills a group with a graph, in the order in which that runs.
func (r *reader) read(into *item, from *format.Operators, outer *names) {
	within := &names{sources: map[string]source{}, outer: outer}
	modules := newModules(into)
	for _, name := range from.Inputs {
		if r.storedAs(name) == nil {
			input := &item{kind: inputKind, label: name, caption: "input"}
			within.sources[name], r.unplaced[input] = source{item: input}, into
		}
	}
	isOutput := map[string]bool{}
	for _, name := range from.Outputs {
		isOutput[name] = true
	}
	for _, step := range from.Steps {
		givesOutput := slices.ContainsFunc(step.Outputs, func(name string) bool { return isOutput[name] })
		result := r.readStep(step, modules, within, givesOutput)
		for _, name := range step.Outputs {
			// A Constant's result is a tensor of the file. Any other may only happen to be called like one.
			if name != "" && (result != source{} || r.storedAs(name) == nil) {
				within.sources[name] = result
			}
			if isOutput[name] {
				r.addOutput(name, within, into)
				delete(isOutput, name)
			}
		}
	}
	for _, name := range from.Outputs {
		if isOutput[name] {
			r.addOutput(name, within, into)
		}
	}
	for _, name := range from.Inputs {
		r.place(within.sources[name].item)
	}
}

func (r *reader) readStep(step format.Operator, modules *modules, within *names, givesOutput bool) source {
	var producers []*item
	var tensors []*model.Node
	for _, name := range step.Inputs {
		switch found := r.sourceOf(name, within); {
		case found.item != nil:
			producers = append(producers, found.item)
		case found.tensor != nil:
			tensors = append(tensors, found.tensor)
		}
	}
	if step.Type == "Identity" && len(tensors) == 1 && !givesOutput {
		return source{tensor: tensors[0]} // exporters name a shared weight again in this way
	}
	weights := slices.DeleteFunc(slices.Clone(tensors), isSmallConstant)
	isNeeded := givesOutput || len(step.Subgraphs) > 0
	if !isNeeded && (step.Type == "Constant" || (!r.withShapes && worksOnShapes(step, len(producers)+len(weights)))) {
		return source{}
	}

	operator := &item{kind: operatorKind, label: step.Type, caption: step.Name, operators: 1}
	for _, producer := range producers {
		r.depend(producer, operator)
	}
	modules.groupOf(step.Module).adopt(operator)
	for _, tensor := range tensors {
		if r.holders[tensor] == nil {
			r.holders[tensor] = operator
			if !isSmallConstant(tensor) {
				operator.weights = append(operator.weights, tensor)
			}
		}
	}
	r.readSubgraphs(operator, step, within)
	return source{item: operator}
}

// readSubgraphs puts an operator in a group with its subgraphs, whose outputs lead to it.
func (r *reader) readSubgraphs(operator *item, step format.Operator, within *names) {
	if len(step.Subgraphs) == 0 {
		return
	}
	outer := operator.parent
	whole := &item{label: step.Type, parent: outer, isFixed: true}
	outer.children[len(outer.children)-1] = whole
	for _, subgraph := range step.Subgraphs {
		body := &item{label: cmp.Or(subgraph.Name, "body"), isFixed: true}
		whole.adopt(body)
		r.read(body, subgraph, within)
		for _, child := range body.children {
			if child.kind == outputKind {
				r.depend(child, operator)
			}
		}
	}
	whole.adopt(operator)
}

func (r *reader) addOutput(name string, within *names, into *item) {
	output := &item{kind: outputKind, label: name, caption: "output"}
	if producer := r.sourceOf(name, within).item; producer != nil {
		r.depend(producer, output)
	}
	into.adopt(output)
}

func (r *reader) depend(from, to *item) {
	r.place(from)
	r.dependencies = append(r.dependencies, dependency{from, to})
}

// place lists an input where it is first used, so that it stays near that use when a long graph is cut into ranges.
func (r *reader) place(input *item) {
	if group, waits := r.unplaced[input]; waits {
		group.adopt(input)
		delete(r.unplaced, input)
	}
}

// worksOnShapes is true for an operator that takes a shape, and for one that has nothing but shapes and constants to take.
func worksOnShapes(step format.Operator, drawnInputs int) bool {
	if step.Type == "Shape" || step.Type == "Size" {
		return true
	}
	return drawnInputs == 0 && len(step.Inputs) > 0 && !strings.HasPrefix(step.Type, "Random")
}

func isSmallConstant(tensor *model.Node) bool {
	const mostValues = 4096
	return tensor.Buffer && tensor.Tensor.Shape().Count() <= mostValues
}

func (group *item) adopt(child *item) {
	child.parent = group
	group.children = append(group.children, child)
}
