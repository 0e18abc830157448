package tql

import (
	"slices"
	"strings"

	"tensormorph/internal/model"
)

const (
	modelName = "model"
	valueName = "value"
	indexName = "index"
)

// method is something that tensors can be asked, in brackets after a dot.
type method struct {
	example, explanation string
}

var methods = map[string]method{
	"tensor":    {`model.tensor("*.q_proj.weight")`, "The tensors whose name, path or address matches a glob."},
	"where":     {"model.where(abs(value) > 5)", "The values that pass a condition, or the tensors if it names no value."},
	"largest":   {"model.largest(10)", "The values of the largest magnitude."},
	"highest":   {"model.highest(10)", "The highest values."},
	"lowest":    {"model.lowest(10)", "The lowest values."},
	"nonfinite": {"model.nonfinite()", "The values that are NaN or infinite."},
	"abs":       {`model["wte.weight"].abs()`, "A tensor of the magnitudes."},

	"lowrank":         {`model["wte.weight"].lowrank(16)`, "The nearest matrix of a given rank."},
	"singular_values": {`model["wte.weight"].singular_values(64)`, "The largest singular values, or all."},
	"components":      {`model["wte.weight"].components(8)`, "The first principal components of the rows."},
	"scores":          {`model["wte.weight"].scores(2)`, "Each row's coordinates along the first principal components."},
	"row_corr":        {`model["wpe.weight"].row_corr()`, "The correlation of each row with each."},
	"col_corr":        {`model["wte.weight"].col_corr()`, "The correlation of each column with each."},
	"similarity":      {`model["layer.3"].similarity("head")`, "How alike the heads, experts or layers are."},
	"quantize":        {`model["wte.weight"].quantize("q4_k")`, "The values after a round trip through a scheme."},
	"scales":          {`model["wte.weight"].scales()`, "The scale of each value's group, in a quantised tensor."},
	"quant_error":     {`model["wte.weight"].quant_error()`, "In a quantised pair, the error with channel scales undone."},
	"group_error":     {`model["wte.weight"].group_error()`, "In a quantised pair, the relative error of each value's group."},
	"conflicts":       {`model["wte.weight"].conflicts()`, "In a morph, what the weaker sign holds where the parents' signs conflict."},
	"shade":           {`model["wte.weight"].shade("plugin.fp8_error")`, "A plugin's shading of each value, or its figure of each tile."},
}

// selection is a set of tensors. A set of one is also that tensor.
type selection struct {
	// resolve reads only headers. It leaves out the conditions, which may need the index.
	resolve    func(Source) resolved
	conditions []*expression

	computed bool // it is one tensor that the graph does not hold
	sliced   bool // its values are wanted, rather than its figures
	// each is set for a slice of stored tensors, which may be many.
	each *sliceOfEach
}

// resolved is a selection in one model.
type resolved struct {
	nodes []*model.Node // not to be changed
	// weight stands for a module that was named, where one tensor is needed.
	weight *model.Node
	// origin is the tensor that a slice or a transpose is of. locate gives a value's coordinates there.
	origin *model.Node
	locate func(index []int64) []int64
}

// methodOf splits receiver.name(arguments…). The name is empty for anything else.
func methodOf(s *syntax) (receiver *syntax, name string, arguments []*syntax) {
	if s.form != callForm || s.parts[0].form != memberForm {
		return nil, "", nil
	}
	return s.parts[0].parts[0], s.parts[0].word, s.parts[1:]
}

func namesValue(s *syntax) bool {
	return s.contains(func(part *syntax) bool { return part.isName(valueName) })
}

// isSelection tells tensors from single values by syntax alone: all tensors come from the word model.
func isSelection(s *syntax) bool {
	switch s.form {
	case nameForm:
		return s.word == modelName
	case memberForm:
		return s.word == "T" && isSelection(s.parts[0])
	case subscriptForm:
		return isSelection(s.parts[0])
	case prefixForm, infixForm:
		return s.level() >= sumLevel && slices.ContainsFunc(s.parts, isSelection)
	case callForm:
		if s.parts[0].isName("abs") {
			return len(s.parts) == 2 && isSelection(s.parts[1])
		}
		receiver, name, arguments := methodOf(s)
		narrows := name == "tensor" || (name == "where" && !slices.ContainsFunc(arguments, namesValue))
		return (narrows || name == "abs" || slices.Contains(derivations, name)) && isSelection(receiver)
	}
	return false
}

func everything() *selection {
	return &selection{resolve: func(from Source) resolved { return resolved{nodes: from.Graph.Tensors()} }}
}

func (c *compiler) selection(s *syntax) *selection {
	receiver, name, _ := methodOf(s)
	switch {
	case s.form == nameForm:
		return everything()
	case s.form == subscriptForm && s.parts[0].form == nameForm:
		return c.named(s)
	case name == "tensor":
		return c.matching(c.selection(receiver), soleArgument(s))
	case name == "where":
		narrowed := *c.selection(receiver)
		c.within(&scope{}, func() { narrowed.conditions = append(narrowed.conditions, c.typed(soleArgument(s), Boolean)) })
		return &narrowed
	}
	return c.algebra(s)
}

func soleArgument(s *syntax) *syntax {
	_, name, arguments := methodOf(s)
	if len(arguments) != 1 {
		panic(mistake(s.span, "%s takes one argument", name).cure("write it as in %s", methods[name].example))
	}
	return arguments[0]
}

// named is model["…"].
func (c *compiler) named(s *syntax) *selection {
	if len(s.parts) != 2 || s.parts[1].value.kind != textKind {
		panic(mistake(s.span, "model takes one name in quotes").cure(`write it as in model["layer.12"]`))
	}
	reference, at := s.parts[1].value.text, s.parts[1].span
	return &selection{resolve: func(from Source) resolved {
		if node, found := from.Graph.Find(reference); found {
			return resolved{nodes: node.ValuesUnder(), weight: SoleTensor(node)}
		}
		if strings.ContainsAny(reference, "*?") {
			return resolved{nodes: matching(from.Graph.Tensors(), glob(reference, at))}
		}
		node, index, err := from.Graph.Resolve(reference)
		if err != nil {
			if parts := partsUnder(from.Graph, reference); len(parts) > 0 {
				return resolved{nodes: parts}
			}
			panic(mistakeOf(at, err))
		}
		if index != nil {
			panic(mistake(at, "coordinates do not belong in the name").cure(`put them after it, as in model["wte.weight"][3, 7]`))
		}
		return resolved{nodes: node.ValuesUnder(), weight: SoleTensor(node)}
	}}
}

// partsUnder finds what has no node of its own because its tensors are parts, such as one expert of the stacks.
func partsUnder(graph *model.Graph, reference string) []*model.Node {
	found := matching(graph.Tensors(), func(name string) bool {
		rest, isUnder := strings.CutPrefix(name, reference)
		return isUnder && strings.IndexAny(rest, "./") == 0
	})
	return slices.DeleteFunc(found, func(node *model.Node) bool { return node.Kind != model.KindPart })
}

// matching is .tensor("…"). The pattern may leave out the first words of a name, as PyTorch's submodules do.
func (c *compiler) matching(base *selection, pattern *syntax) *selection {
	if base.computed {
		panic(mistake(pattern.span, "a computed tensor holds no others").cure("choose the tensors before computing with them"))
	}
	written := c.known(pattern, Text).text
	whole, ending := glob(written, pattern.span), glob("*."+written, pattern.span)
	matches := func(name string) bool { return whole(name) || ending(name) }
	return &selection{conditions: base.conditions, resolve: func(from Source) resolved {
		return resolved{nodes: matching(base.resolve(from).nodes, matches)}
	}}
}

// matching lists the tensors that match, and the parts that match of those that do not.
func matching(tensors []*model.Node, matches func(string) bool) []*model.Node {
	var found []*model.Node
	visit := func(node *model.Node) bool {
		if !matches(node.Name) && !matches(node.Path) && !matches(node.Address) {
			return true
		}
		found = append(found, node)
		return false
	}
	for _, node := range tensors {
		if visit(node) {
			for _, child := range node.Children {
				if child.Kind == model.KindPart {
					visit(child)
				}
			}
		}
	}
	return found
}

// SoleTensor is the one tensor that a node stands for, or nil. A module with a bias stands for its weight.
func SoleTensor(node *model.Node) *model.Node {
	nodes := node.ValuesUnder()
	if len(nodes) > 1 && node.Kind == model.KindModule {
		nodes = slices.DeleteFunc(nodes, func(under *model.Node) bool { return strings.HasSuffix(under.Address, "/bias") })
	}
	if len(nodes) != 1 {
		return nil
	}
	return nodes[0]
}
