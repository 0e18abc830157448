package tql

import (
	"slices"

	"tensormorph/internal/lazy"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// mostOperations bounds the tensor operations of one query, since a read passes through all of them.
const mostOperations = 64

var tensorOperators = map[string]func(left, right tensor.Tensor) (tensor.Tensor, error){
	"+": lazy.Add, "-": lazy.Subtract, "*": lazy.Multiply, "/": lazy.Divide, "@": lazy.MatMul,
}

// operand compiles a number, or a selection that must turn out to be one tensor.
func (c *compiler) operand(s *syntax) *selection {
	if !isSelection(s) {
		number := &model.Node{Values: &model.Values{Tensor: lazy.Number(c.known(s, Number).number)}}
		found := resolved{nodes: []*model.Node{number}}
		return &selection{sliced: true, resolve: func(Source) resolved { return found }}
	}
	set := c.selection(s)
	if len(set.conditions) > 0 || (set.each != nil && len(set.each.set.conditions) > 0) {
		panic(mistake(s.span, "where gives a set of tensors, and one tensor is needed").cure(`name it, as in model["wte.weight"]`))
	}
	return set.sole(s)
}

// sole is a selection that must turn out to be one tensor.
func (set *selection) sole(s *syntax) *selection {
	one := *set
	one.each = nil
	one.resolve = func(from Source) resolved {
		found := set.resolve(from)
		if found.weight != nil {
			return resolved{nodes: []*model.Node{found.weight}}
		}
		switch len(found.nodes) {
		case 0:
			panic(mistake(s.span, "no tensor matches, and one is needed").cure("`tmorph info` lists the names"))
		case 1:
			return found
		}
		panic(mistake(s.span, "this is %d tensors, and one is needed", len(found.nodes)).
			cure("name one, such as model[%q], or add them up as in | select sum(tensor.bytes)", nameOf(found.nodes[0])))
	}
	return &one
}

func (c *compiler) algebra(s *syntax) *selection {
	if c.operations += max(1, len(s.signs)); c.operations > mostOperations {
		panic(mistake(s.span, "the query has more than %d operations on tensors", mostOperations).cure("simplify it"))
	}
	receiver, name, arguments := methodOf(s)
	switch {
	case slices.Contains(derivations, name):
		return c.derived(s)
	case s.form == subscriptForm:
		return c.slice(s)
	case s.form == memberForm:
		return c.transpose(s)
	case s.form == infixForm:
		return c.tensorChain(s)
	case s.word == "+":
		return c.operand(s.parts[0])
	case s.word == "-":
		return c.elementwise(s, s.parts[0], lazy.Negate)
	case receiver == nil:
		return c.elementwise(s, s.parts[1], lazy.Abs)
	case len(arguments) > 0:
		panic(mistake(s.span, "abs takes no argument here").cure("write it as in %s", methods["abs"].example))
	}
	return c.elementwise(s, receiver, lazy.Abs)
}

// computedNode stands for an expression in the views. It takes its axes from the first of like that has its shape.
func computedNode(graph *model.Graph, s *syntax, values tensor.Tensor, like ...*model.Node) *model.Node {
	node := &model.Node{
		Kind: model.KindPart, Label: s.String(), Number: model.Unnumbered, Parent: graph.Root,
		Parameters: values.Shape().Count(), Bytes: values.Cost().Bytes,
		Values: &model.Values{Tensor: values, Layout: tensor.LayoutOf(values.Shape())},
	}
	// Its size is that of its own values, not of the operands that they are read from.
	if bits := values.DType().Bits(); bits > 0 {
		node.Bytes = node.Parameters * int64(bits) / 8
	}
	node.Address = referenceTo(s)
	node.Path = node.Address
	for _, other := range slices.Backward(like) {
		if other.Parent != nil && slices.Equal(other.Tensor.Shape(), values.Shape()) {
			node.Layout, node.Axes = other.Layout, other.Axes
		}
	}
	return node
}

// referenceTo brackets an expression whose last subscript could be taken for the reference's own coordinates.
func referenceTo(s *syntax) string {
	if _, _, isIndexed := cutIndex(s.String()); isIndexed {
		return ReferencePrefix + "(" + s.String() + ")"
	}
	return ReferencePrefix + s.String()
}

func must(at Span, result tensor.Tensor, err error) tensor.Tensor {
	if err != nil {
		panic(mistakeOf(at, err))
	}
	return result
}

func (c *compiler) elementwise(s, of *syntax, apply func(tensor.Tensor) (tensor.Tensor, error)) *selection {
	operand := c.operand(of)
	return &selection{computed: true, sliced: operand.sliced, resolve: func(from Source) resolved {
		base := operand.resolve(from).nodes[0]
		result, err := apply(base.Tensor)
		return resolved{nodes: []*model.Node{markEstimate(computedNode(from.Graph, s, must(s.span, result, err), base), base)}}
	}}
}

func (c *compiler) tensorChain(s *syntax) *selection {
	for _, sign := range s.signs {
		if tensorOperators[sign] == nil {
			panic(mistake(s.span, "%s does not apply to tensors", sign).cure("use +, -, *, / or @"))
		}
	}
	chain := &selection{computed: true, sliced: true}
	operands := make([]*selection, len(s.parts))
	for i, part := range s.parts {
		operands[i] = c.operand(part)
		chain.sliced = chain.sliced && operands[i].sliced
	}
	chain.resolve = func(from Source) resolved {
		nodes := []*model.Node{operands[0].resolve(from).nodes[0]}
		result := nodes[0].Tensor
		for i, sign := range s.signs {
			right := operands[i+1].resolve(from).nodes[0]
			next, err := tensorOperators[sign](result, right.Tensor)
			result, nodes = must(s.parts[0].span.through(s.parts[i+1].span), next, err), append(nodes, right)
		}
		like := nodes
		if slices.Contains(s.signs, "@") {
			like = nil // a product's axes mean something else than its factors'
		}
		return resolved{nodes: []*model.Node{markEstimate(computedNode(from.Graph, s, result, like...), nodes...)}}
	}
	return chain
}

// rearranged is a view of base. back gives the coordinates in base of those in the view.
func (base resolved) rearranged(view *model.Node, back func([]int64) []int64) resolved {
	found := resolved{nodes: []*model.Node{markEstimate(view, base.nodes[0])}, origin: base.nodes[0], locate: back}
	if base.origin != nil {
		found.origin, found.locate = base.origin, func(index []int64) []int64 { return base.locate(back(index)) }
	}
	return found
}

func (c *compiler) transpose(s *syntax) *selection {
	operand := c.operand(s.parts[0])
	return &selection{computed: true, sliced: operand.sliced, resolve: func(from Source) resolved {
		base := operand.resolve(from)
		result, err := lazy.Transpose(base.nodes[0].Tensor)
		node := computedNode(from.Graph, s, must(s.span, result, err))
		describeTranspose(node.Values, base.nodes[0].Values)
		return base.rearranged(node, swapLastTwo)
	}}
}

func swapLastTwo[T any](list []T) []T {
	list = slices.Clone(list)
	slices.Reverse(list[max(0, len(list)-2):])
	return list
}
