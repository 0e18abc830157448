package morph

import (
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/fault"
	"tensormorph/internal/morph/ops"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/morph/scope"
)

// stackOp is the one operation whose operands have layer ranges.
const stackOp = "stack"

// Check finds what is wrong with a recipe before any input is opened. A node that the result does not need may
// still lack operands and parameters, as it does while it is being wired up.
func Check(r *recipe.Recipe) error {
	for _, name := range slices.Sorted(maps.Keys(r.Nodes)) {
		if err := checkNames(r, name); err != nil {
			return inNode(name, err)
		}
	}
	if !isDefined(r, r.Result) {
		return &Problem{Err: unknownName(r, "the result", r.Result, "")}
	}
	if err := checkCycles(r); err != nil {
		return err
	}
	for _, name := range Order(r) {
		if node, isNode := r.Nodes[name]; isNode {
			if err := checkNode(node); err != nil {
				return inNode(name, err)
			}
		}
	}
	return checkReads(r)
}

func isDefined(r *recipe.Recipe, name string) bool {
	_, isInput := r.Inputs[name]
	_, isNode := r.Nodes[name]
	return isInput || isNode
}

func checkNames(r *recipe.Recipe, name string) error {
	node := r.Nodes[name]
	if ops.Find(node.Op) == nil {
		var ids []string
		for _, operation := range ops.All() {
			ids = append(ids, operation.ID)
		}
		return fault.New("", "there is no operation %q", node.Op).WithCure("%s", recipe.Suggest(node.Op, ids))
	}
	for _, source := range node.Sources() {
		if !isDefined(r, source) {
			return unknownName(r, "its operand", source, name)
		}
	}
	return nil
}

// unknownName does not suggest the node that reads the name.
func unknownName(r *recipe.Recipe, what, name, reader string) error {
	names := slices.Concat(slices.Sorted(maps.Keys(r.Inputs)), slices.Sorted(maps.Keys(r.Nodes)))
	if names = slices.DeleteFunc(names, func(other string) bool { return other == reader }); len(names) == 0 {
		return fault.New("", "the recipe has no inputs").WithCure("give it one")
	}
	return fault.New("", "%s %q is neither an input nor a node", what, name).WithCure("%s", recipe.Suggest(name, names))
}

func checkNode(node recipe.Node) error {
	operation := ops.Find(node.Op)
	if err := checkOperands(operation, node); err != nil {
		return err
	}
	if node.Where != "" {
		if node.Op == stackOp {
			return fault.New("", "stack takes whole layers, and has no scope").WithCure(`choose them with "layers"`)
		}
		if err := scope.Check(node.Where); err != nil {
			return inScope(err)
		}
	}
	return checkParams(operation, node)
}

func checkOperands(operation *ops.Operation, node recipe.Node) error {
	switch count := len(node.Of); {
	case node.Base == "" && operation.Base == ops.RequiredBase:
		return fault.New("", "%s needs a base", node.Op).WithCure("name the model that the others are measured from")
	case node.Base != "" && operation.Base == ops.NoBase:
		return fault.New("", "%s takes no base", node.Op).WithCure("make %q an operand, or remove it", node.Base)
	case count < operation.Least:
		return fault.New("", "%s takes %s, and has %d", node.Op, arity(operation), count).WithCure("add the others")
	case operation.Most > 0 && count > operation.Most:
		return fault.New("", "%s takes %s, and has %d", node.Op, arity(operation), count).
			WithCure("remove the others, or give them to a second node")
	}
	for _, operand := range node.Of {
		if operand.Layers != nil && node.Op != stackOp {
			return fault.New("", "%s takes whole models, and no range of layers", node.Op).
				WithCure(`scope it with "where", or take the layers of %q with a stack node first`, operand.From)
		}
	}
	return nil
}

func arity(operation *ops.Operation) string {
	words := english.Plural(operation.Least, "operand", "")
	switch {
	case operation.Most == 0:
		words = "at least " + words
	case operation.Most > operation.Least:
		words += " or up to " + english.Plural(operation.Most, "operand", "")
	}
	if operation.Base != ops.NoBase {
		words += " beside its base"
	}
	return words
}
