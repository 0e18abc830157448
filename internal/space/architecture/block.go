package architecture

import (
	"cmp"
	"fmt"
	"slices"

	"tensormorph/internal/model"
)

// chain wires in series those of some roles that a group has.
func (s scope) chain(children *siblings, words ...string) piece {
	return s.series(formFlow, s.each(children.take(words...))...)
}

// attention puts queries, keys and values side by side before the output projection.
func (s scope) attention(isCross bool, children *siblings) piece {
	fused := s.chain(children, "qkv")
	queries := s.chain(children, "q_a", "q_a_norm", "q_b", "q", "q_norm")
	keys, values := s.chain(children, "k_b", "k", "k_norm"), s.chain(children, "v_b", "v")
	latent := s.chain(children, "kv_a", "kv_a_norm", "kv_b")
	var inputs piece
	switch {
	case !latent.empty():
		inputs = s.parallel(queries, s.series(formFlow, latent, s.parallel(keys, values)))
	case isCross && !queries.empty() && !keys.empty():
		inputs = s.parallel(s.fromEncoder(s.parallel(keys, values)), queries)
	default:
		inputs = s.parallel(queries, keys, values)
	}
	return s.withOutput(s.series(formFlow, fused, inputs), s.chain(children, "o"), children)
}

func (s scope) fromEncoder(p piece) piece {
	entry := p.in
	p.unfed, p.memory = true, &entry
	return p
}

// withOutput ends a block. What has no place in the flow, such as a mask, lies behind its output projection.
func (s scope) withOutput(inputs, output piece, rest *siblings) piece {
	if output.empty() && len(rest.nodes) == 1 && rest.nodes[0].Parameters > 0 {
		return s.series(formGuess, inputs, s.node(rest.nodes[0]))
	}
	return s.series(formFlow, inputs, behind(output, s.gather(rest.nodes), s.gap()*0.6))
}

func (s scope) feedForward(children *siblings) piece {
	inputs := s.parallel(s.each(children.take("gate_up", "gate", "up"))...)
	return s.withOutput(inputs, s.chain(children, "down"), children)
}

// mixture puts the experts after their router, and the shared expert beside both.
func (s scope) mixture(children *siblings) piece {
	experts := s.experts(children.takeAll(ofKind(model.KindExpert)))
	experts = s.parallel(experts, s.parallel(s.each(children.takeAll(called("experts")))...))
	routed := s.series(formFlow, s.chain(children, "router"), experts)
	all := s.parallel(routed, s.chain(children, "shared", "shared_gate"))
	return ahead(all, s.gather(children.nodes), s.gap())
}

// experts wires each expert to the router, if they are few and flat enough to lie in one column.
func (s scope) experts(nodes []*model.Node) piece {
	if len(nodes) == 0 || len(nodes) > mostSiblings {
		return s.gather(nodes)
	}
	each := s.each(nodes)
	if column := s.parallel(each...); column.depth < 3*column.width {
		return column
	}
	return s.shelf(each, shelfAspect)
}

func (s scope) expertsText(node *model.Node) string {
	a := s.graph.Architecture
	if a.Experts == 0 || a.ExpertsPerToken == 0 || wordOf(node) != "moe" {
		return ""
	}
	return fmt.Sprintf("%d experts, %d for each token", a.Experts, a.ExpertsPerToken)
}

// embeddings adds up the tables, and whatever is computed from an image or a sound.
func (s scope) embeddings(children *siblings) piece {
	buffers := s.gather(children.takeAll(isBuffer))
	norm := s.chain(children, "norm")
	computed := s.chain(children, "conv1", "conv2")
	computed.unfed = true
	terms := []piece{computed}
	if s.sharedTokens && !children.has("token") {
		terms = append(terms, passage(formStream, s.unit))
	}
	if len(children.nodes) > longestChain {
		terms = append(terms, s.gather(children.nodes))
	} else {
		terms = append(terms, s.tables(children.nodes)...)
	}
	return behind(s.series(formStream, s.added(terms), norm), buffers, s.gap())
}

func isBuffer(node *model.Node) bool { return node.Values != nil && node.Buffer }

func (s scope) tables(nodes []*model.Node) []piece {
	tables := s.each(nodes)
	for i := range tables {
		tables[i].unfed = true
	}
	// The small ones lie at the back, near the first row of layers.
	slices.SortStableFunc(tables, func(a, b piece) int { return cmp.Compare(a.depth, b.depth) })
	return tables
}

func (s scope) added(terms []piece) piece {
	if terms = present(terms); len(terms) < 2 {
		return s.series(formFlow, terms...)
	}
	return s.series(formFlow, s.parallel(terms...), s.sum())
}

// head ends in the projection onto the vocabulary, which may be the token embedding again.
func (s scope) head(node *model.Node) piece {
	children := siblingsOf(node)
	steps := s.chain(children, "transform", "norm")
	projection := either(s.chain(children, "weight"), s.tiedHead(node.Parent))
	s.reach = 4 * s.unit // for a bias as long as the vocabulary
	return s.series(formFlow, steps, beside(projection, s.gather(children.nodes), s.gap()/2))
}

// tiedHead stands for the head of a stack, if that is stored only as another tensor.
func (s scope) tiedHead(stack *model.Node) piece {
	address := "/head/weight"
	if stack.Parent != nil {
		address = stack.Address + address
	}
	original, ok := s.graph.Find(address)
	if !ok || original.Address == address || original.Values == nil {
		return piece{}
	}
	return s.standIn(box{node: original, echo: true, label: "tied head", caption: "uses the token embedding"})
}
