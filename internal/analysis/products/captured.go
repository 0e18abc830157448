package products

import (
	"fmt"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
)

// Sequence is the one of a run's batch whose captured inputs are taken.
type Sequence struct {
	// Number is its place among Count. It has Tokens of its own, after those that Past counts.
	Number, Count, Tokens, Past int64
}

// capturedInput is what a run gave the module that has a weight, if the graph holds that with its values.
func (b *builder) capturedInput(weight *model.Node) (input matrix, found bool) {
	whole := weight
	if weight.Kind == model.KindPart {
		whole = weight.Parent
	}
	node, found := b.graph.Find(moduleOf(whole) + "/input")
	if b.sequence == nil || !found || !isReadable(node) {
		return input, false
	}
	shape, sequence := node.Tensor.Shape(), b.sequence
	if len(shape) < 2 || len(shape) > 3 || shape[len(shape)-1] != weightMatrix(weight).rows.Length {
		return input, false
	}
	input = matrix{label: "X", text: named(node), cols: api.Extent{Length: shape[len(shape)-1], Meaning: "channel"}}
	input.rows.Length = shape[len(shape)-2]
	switch {
	case len(shape) == 3:
		input.text += fmt.Sprintf("[%d, :, :]", min(sequence.Number, shape[0]-1))
	case shape[0] == sequence.Count*sequence.Tokens:
		// A router sees all the sequences as one.
		input.rows.Length = sequence.Tokens
		input.text += fmt.Sprintf("[%d:%d]", sequence.Number*sequence.Tokens, (sequence.Number+1)*sequence.Tokens)
	default:
		input.stored = node
	}
	if input.rows.Length == sequence.Tokens {
		input.rows = api.Extent{Length: sequence.Tokens, Meaning: "token", Named: true, First: sequence.Past}
	}
	input.last = weightAt(b.graph, blockOf(weight), feeders[roleOf(weight)])
	b.IsCaptured = true
	b.note("X is what the run gave each projection. The results are computed from it, with no bias, norm, position or softmax.")
	return input, true
}
