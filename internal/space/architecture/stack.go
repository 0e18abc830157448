package architecture

import (
	"slices"
	"strings"

	"tensormorph/internal/model"
)

func hasLayers(node *model.Node) bool {
	return slices.ContainsFunc(node.Children, ofKind(model.KindLayer))
}

// stack draws a model or a tower: what comes before its layers, the layers, and what comes after them.
func (s scope) stack(node *model.Node) piece {
	if countOf(node.Children, func(n *model.Node) bool { return n.Kind != model.KindLayer }) > mostSiblings {
		children := siblingsOf(node)
		layers := children.takeAll(ofKind(model.KindLayer))
		if len(layers) == 0 {
			return s.gather(children.nodes)
		}
		return ahead(s.layers(layers), s.gather(children.nodes), s.gap())
	}
	children := siblingsOf(node)
	core := children.takeAll(coreOf(node))
	towers := children.takeAll(ofKind(model.KindArchitecture))
	projectors := children.takeAll(func(n *model.Node) bool { return n.Role == "projector" && len(towers) == 1 })
	loose := children.takeAll(func(n *model.Node) bool { return n.Block == "" || isBuffer(n) })
	if len(core) == 0 {
		return ahead(s.apart(towers), s.gather(slices.Concat(projectors, children.nodes, loose)), s.gap())
	}
	first := slices.Index(node.Children, core[0])
	before := children.takeAll(func(n *model.Node) bool { return slices.Index(node.Children, n) < first })

	body, form := s.core(core, slices.ContainsFunc(before, called("embed")))
	ends := s
	ends.reach = max(body.depth*0.95, 4*s.unit)
	body.joint = &spot{0, body.in.z}
	line := s.abreast(form, ends.inputs(before, form), body, ends.outputs(node, children, form))
	return s.withTowers(ahead(line, s.shelf(s.each(loose), 8), 2*s.gap()), towers, projectors)
}

func countOf(nodes []*model.Node, counts func(*model.Node) bool) (count int) {
	for _, node := range nodes {
		if counts(node) {
			count++
		}
	}
	return count
}

// coreOf tells the body of a stack: its layers, its encoder and decoder, or stages that follow one another.
func coreOf(stack *model.Node) func(*model.Node) bool {
	children := siblingsOf(stack)
	switch {
	case hasLayers(stack):
		return ofKind(model.KindLayer)
	case children.has("encoder") && children.has("decoder"):
		sides := children.take("encoder", "decoder")
		return func(n *model.Node) bool { return slices.Contains(sides, n) }
	}
	stages := children.takeAll(ofKind(model.KindArchitecture))
	hasEnds := slices.ContainsFunc(children.nodes, func(n *model.Node) bool { return n.Block != "" })
	if len(stages) == 0 || !hasEnds && !slices.ContainsFunc(stages, isNumbered) {
		return func(*model.Node) bool { return false }
	}
	first, last := slices.Index(stack.Children, stages[0]), slices.Index(stack.Children, stages[len(stages)-1])
	return func(n *model.Node) bool { return slices.Contains(stack.Children[first:last+1], n) }
}

func isNumbered(node *model.Node) bool {
	return strings.TrimRight(node.Label, "0123456789") != node.Label
}

// core also gives the form of the line that runs through it.
func (s scope) core(nodes []*model.Node, hasEmbedding bool) (piece, string) {
	form := formGuess
	for _, node := range nodes {
		if node.Kind == model.KindLayer && hasBlocks(node) || slices.ContainsFunc(node.Children, isResidualLayer) {
			form = formStream
		}
	}
	switch {
	case nodes[0].Kind == model.KindLayer:
		return s.layers(nodes), form
	case len(nodes) == 2 && wordOf(nodes[0]) == "encoder":
		s.sharedTokens = hasEmbedding
		return s.sides(nodes[0], nodes[1], form), form
	}
	return s.series(form, s.each(nodes)...), form
}

func isResidualLayer(node *model.Node) bool { return node.Kind == model.KindLayer && hasBlocks(node) }

// sides puts the encoder behind the decoder, and takes its output to the decoder's cross-attention.
func (s scope) sides(encoderNode, decoderNode *model.Node, form string) piece {
	s.aspect *= 2
	decoder := s.node(decoderNode)
	s.rowWidth = decoder.width * 0.85
	encoder := s.node(encoderNode)
	gap := s.gapFor(decoder.width * decoder.depth)
	var both piece
	encoderIn, encoderOut := both.put(encoder, spot{gap, 0})
	lane := encoder.depth + gap*0.8
	decoderIn, decoderOut := both.put(decoder, spot{gap, lane + gap*0.8})
	both.in, both.out, both.unfed = spot{0, lane}, decoderOut, !s.sharedTokens
	if s.sharedTokens {
		both.connect(form, both.in, spot{0, encoderIn.z}, encoderIn)
		both.connect(form, both.in, spot{0, decoderIn.z}, decoderIn)
	}
	turn := encoder.width + gap*1.5
	both.width = max(both.width, turn)
	if taker := both.memory; taker != nil {
		both.connect(formStream, encoderOut, spot{turn, encoderOut.z}, spot{turn, lane}, spot{taker.x, lane}, *taker)
		both.signs = append(both.signs, sign{spot{taker.x - decoder.width*0.13, lane + gap*2.2}, "from the encoder"})
	}
	both.memory = nil
	return both
}

// inputs adds up the embeddings, and takes them through whatever else comes before the layers.
func (s scope) inputs(nodes []*model.Node, form string) piece {
	children := &siblings{nodes}
	if len(nodes) == 1 && nodes[0].Values != nil && strings.HasSuffix(nodes[0].Address, "/embed/token/weight") {
		return s.tensor(nodes[0], "embed")
	}
	if len(nodes) == 1 && nodes[0].Values != nil && wordOf(nodes[0]) == "embed" {
		return s.embeddings(children)
	}
	embed := s.chain(children, "embed")
	tables := s.tables(children.takeAll(func(n *model.Node) bool { return n.Block == model.BlockEmbedding }))
	return s.series(form, append([]piece{s.added(append(tables, embed))}, s.each(children.nodes)...)...)
}

// outputs ends the stream in each of the heads.
func (s scope) outputs(stack *model.Node, children *siblings, form string) piece {
	summary := s.chain(children, "pooler", "classifier")
	head := either(s.chain(children, "head"), s.tiedHead(stack))
	others := s.each(children.takeAll(func(n *model.Node) bool { return n.Block == model.BlockHead }))
	heads := s.fork(formFlow, append(others, head, summary)...)
	return s.series(form, append(s.each(children.nodes), heads)...)
}

// apart puts models that share a file one before another.
func (s scope) apart(towers []*model.Node) (all piece) {
	s.aspect *= float64(max(1, len(towers)))
	for _, tower := range s.each(towers) {
		all = ahead(all, tower, s.gapFor(tower.width*tower.depth))
	}
	return all
}

// withTowers puts other stacks behind the main one. The output of one that has a projector joins the main stream.
func (s scope) withTowers(main piece, towers, projectors []*model.Node) piece {
	if len(towers) == 0 {
		return main
	}
	s.aspect *= 3
	back := s.series(formFlow, append([]piece{s.apart(towers)}, s.each(projectors)...)...)
	gap := s.gapFor(main.width * main.depth)
	all := behind(main, back, 2*gap)
	if len(projectors) > 0 {
		turn, lane, entry := back.width+gap/2, back.depth+gap, *all.joint
		all.width = max(all.width, turn)
		all.connect(formFlow, back.out, spot{turn, back.out.z}, spot{turn, lane}, spot{entry.x, lane}, entry)
	}
	return all
}
