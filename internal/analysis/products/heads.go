package products

import (
	"cmp"
	"fmt"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
)

const withinHead = "place in head"

// attention is the projections of one block. Any of them may be missing.
type attention struct {
	address    string
	q, k, v, o divided
}

// divided is a projection with its heads. The count is 0 unless they are known.
type divided struct {
	weight      *model.Node
	count, size int64
}

// attentionAround takes the block that the node is in, or else the self-attention of its layer.
func attentionAround(graph *model.Graph, node *model.Node) attention {
	for above := node; above != nil; above = above.Parent {
		for _, block := range []string{above.Address, above.Address + "/attn"} {
			if found := attentionAt(graph, block); found.hasScores() || found.hasOutputs() {
				return found
			}
		}
	}
	return attention{}
}

func attentionAt(graph *model.Graph, block string) attention {
	return attention{
		address: block,
		q:       divide(cmp.Or(weightAt(graph, block, "q"), weightAt(graph, block, "q_b"))),
		k:       divide(weightAt(graph, block, "k")),
		v:       divide(weightAt(graph, block, "v")),
		o:       divide(weightAt(graph, block, "o")),
	}
}

func divide(weight *model.Node) divided {
	if weight == nil {
		return divided{}
	}
	for _, axis := range weight.Axes {
		if len(axis.Bands) != 1 {
			continue
		}
		if band := axis.Bands[0]; strings.HasSuffix(band.Unit, "head") && band.UnitLength > 0 {
			return divided{weight: weight, count: band.Length / band.UnitLength, size: band.UnitLength}
		}
	}
	return divided{weight: weight}
}

// shares reports whether each head of the other is used by equally many of these.
func (d divided) shares(other divided) bool {
	return d.count > 0 && d.count <= mostHeads && other.count > 0 && d.count%other.count == 0
}

// A query may be longer than its key: by a rotary part in latent attention, or by an output gate. Both come last.
func (a attention) hasScores() bool  { return a.q.shares(a.k) && a.q.size >= a.k.size }
func (a attention) hasOutputs() bool { return a.o.shares(a.v) && a.o.size == a.v.size }

// eachHead visits the heads of one projection, each with the head of the other that it uses.
func (b *builder) eachHead(of attention, own, shared divided, group string, visit func(p api.Product, head, sharedHead int64)) {
	for head := range own.count {
		sharedHead := head / (own.count / shared.count)
		label := fmt.Sprintf("head %d", head)
		if shared.count < own.count {
			label += fmt.Sprintf(", kv %d", sharedHead)
		}
		visit(api.Product{Label: label, Address: of.address, Group: group}, head, sharedHead)
	}
}

// readBy is the weights that make one head's queries, keys or values: [in, size].
func (b *builder) readBy(d divided, head, size int64) matrix {
	return b.weight(d.weight).columns(head*d.size, size, withinHead)
}

// writtenBy is the weights that take one head's output to the residual stream: [size, out].
func (b *builder) writtenBy(o divided, head int64) matrix {
	return b.weight(o.weight).transposed().columns(head*o.size, o.size, withinHead).transposed()
}

func (b *builder) headOutput(d divided, head, size int64) matrix {
	output := b.inputTo(d.weight).times(b.readBy(d, head, size), outputName(d.weight))
	output.last = d.weight
	return output
}

func (b *builder) noteShortKeys(a attention) {
	if a.q.size > a.k.size {
		b.note("Of each query's %d values, the first %d meet these keys. The others are left out.", a.q.size, a.k.size)
	}
}

func (b *builder) scores(a attention) {
	b.eachHead(a, a.q, a.k, "scores", func(product api.Product, head, kvHead int64) {
		keys := b.headOutput(a.k, kvHead, a.k.size)
		b.add(product, b.headOutput(a.q, head, a.k.size), keys.transposed().labelled("Kᵀ"), "S")
	})
	b.noteShortKeys(a)
}

// outputs stands for the output projection where heads share values, so that no one matrix is its input.
func (b *builder) outputs(a attention) {
	b.note("The output projection is drawn head by head, since heads share their values. Its result is the sum of theirs.")
	b.eachHead(a, a.o, a.v, "o", func(product api.Product, head, kvHead int64) {
		product.Address = a.o.weight.Address
		b.add(product, b.headOutput(a.v, kvHead, a.v.size), b.writtenBy(a.o, head), "Y_o")
	})
}

func (b *builder) queryKeyWeights(a attention) {
	b.note("W_qk[i, j] is how much channel i of a query's token attends to channel j of a key's, before scaling and any " +
		"rotation or norm. It follows from the weights alone.")
	b.eachHead(a, a.q, a.k, "W_qk", func(product api.Product, head, kvHead int64) {
		keys := b.readBy(a.k, kvHead, a.k.size)
		b.add(product, b.readBy(a.q, head, a.k.size), keys.transposed().labelled("W_kᵀ"), "W_qk")
	})
	b.noteShortKeys(a)
}

func (b *builder) valueOutputWeights(a attention) {
	b.note("W_ov[i, j] is how much channel i of an attended token is written to channel j. It follows from the weights alone.")
	b.eachHead(a, a.o, a.v, "W_ov", func(product api.Product, head, kvHead int64) {
		b.add(product, b.readBy(a.v, kvHead, a.v.size), b.writtenBy(a.o, head), "W_ov")
	})
}
