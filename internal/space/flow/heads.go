package flow

import (
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/api"
)

const mostHeads = 128

// attentionAround is the probabilities of the attention module that an output is of, or that it lies in or beside.
func (b *builder) attentionAround(s stage, output *Capture) *Capture {
	if probs := b.beside(output, "probs"); probs != nil {
		return probs
	}
	for name := output.Module; strings.Contains(name, "."); {
		name = name[:strings.LastIndexByte(name, '.')]
		if probs := b.firsts[captureKey{name, "probs", output.Call}]; probs != nil && bandOf(s, probs.Node) == bandOf(s, output.Node) {
			return probs
		}
	}
	return nil
}

// mixedBy is the heads' outputs side by side: the input of the output projection that follows, or else nil.
func (b *builder) mixedBy(s stage, next *Capture) *Capture {
	for _, output := range s.outputs[slices.Index(s.outputs, next):] {
		if roleOf(output) == "o" && bandOf(s, output.Node) == bandOf(s, next.Node) {
			return b.beside(output, "input")
		}
	}
	return nil
}

// headOf is one head of a capture that is [batch, head, position, something].
func (b *builder) headOf(capture *Capture, head int64, label string) matrix {
	shape := capture.Node.Tensor.Shape()
	m := matrixOf(capture.Node, min(b.request.Batch, shape[0]-1)*shape[1]+head, label)
	m.rows, m.cols.Meaning = b.positions(capture.Node, "token", m.rows.Length), "place in head"
	return m
}

// fitTogether reports whether attention's captures have values, and the shapes that the format gives them.
func fitTogether(query, key, value, probs *Capture) bool {
	for _, capture := range []*Capture{query, key, value, probs} {
		if capture == nil || !hasValues(capture.Node) || len(capture.Node.Tensor.Shape()) != 4 {
			return false
		}
	}
	q, k, v, p := query.Node.Tensor.Shape(), key.Node.Tensor.Shape(), value.Node.Tensor.Shape(), probs.Node.Tensor.Shape()
	return slices.Equal(q[:3], p[:3]) && slices.Equal(k[:3], v[:3]) && q[3] == k[3] && k[2] == p[3] && q[1]%k[1] == 0
}

// heads adds each head's queries against its keys, and then its probabilities times its values.
func (b *builder) heads(s stage, probs, next *Capture) {
	query, key, value := b.beside(probs, "query"), b.beside(probs, "key"), b.beside(probs, "value")
	if !fitTogether(query, key, value, probs) {
		b.note("The heads are not drawn, since the trace lacks the values of their queries, keys or probabilities.")
		return
	}
	count := probs.Node.Tensor.Shape()[1]
	perKey := count / key.Node.Tensor.Shape()[1]
	b.Heads = max(b.Heads, count)
	first, end := int64(0), min(count, mostHeads)
	if chosen := b.request.Head; chosen >= 0 && chosen < count {
		first, end = chosen, chosen+1
	} else if end < count {
		b.note("These are the first %d of %d heads. Choose another to see it alone.", end, count)
	}
	band, mixed := bandOf(s, probs.Node), b.mixedBy(s, next)
	ofHead := func(head int64, group string) (api.Product, matrix) {
		product := api.Product{Label: fmt.Sprintf("head %d", head), Address: probs.Node.Parent.Address, Band: band, Group: group, Captured: true}
		if perKey > 1 {
			product.Label += fmt.Sprintf(", kv %d", head/perKey)
		}
		if end-first == 1 {
			product.Label, product.Group = group+", "+product.Label, ""
		}
		p := b.headOf(probs, head, "P")
		p.cols = b.positions(probs.Node, "key", p.cols.Length)
		return product, p
	}

	projections, firstScores := b.lastStepOf(band), len(b.Products)
	for head := first; head < end; head++ {
		product, p := ofHead(head, "softmax(Q Kᵀ)")
		product.From, product.After = projections, "scaling, the mask and the softmax"
		b.add(product, b.headOf(query, head, "Q"), b.headOf(key, head/perKey, "Kᵀ").transposed(), p)
	}
	for head := first; head < end; head++ {
		product, p := ofHead(head, "P V")
		product.From = []int{firstScores + int(head-first)}
		v := b.headOf(value, head/perKey, "V")
		var result matrix
		result, product.Captured = b.outputOfHead(mixed, p, v, head, count)
		b.add(product, p, v, result)
	}
}

// outputOfHead takes a head's output from the capture of them all where it can, and multiplies it out otherwise.
func (b *builder) outputOfHead(mixed *Capture, p, v matrix, head, count int64) (output matrix, captured bool) {
	if mixed != nil && hasValues(mixed.Node) {
		if all := b.activation(mixed, "Z"); all.rows.Length == p.rows.Length && all.cols.Length == count*v.cols.Length {
			return all.columns(head*v.cols.Length, v.cols.Length), true
		}
	}
	return p.times(v, "Z"), false
}
