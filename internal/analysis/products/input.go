package products

import (
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
)

const (
	inputRows = 32
	// Vocabularies begin with special tokens, bytes and punctuation, and have reached words by here.
	firstWords = 2000
)

// Input is the rows of an embedding that stand in for the residual stream.
type Input struct {
	Embedding    *model.Node
	First, Count int64
	// Meaning is what a row is: a token or a position.
	Meaning string
}

// InputOf finds the embedding of the tower that a node is in, or else nil. A negative first row is chosen here.
func InputOf(graph *model.Graph, node *model.Node, first int64) *Input {
	for ; node != nil; node = node.Parent {
		for _, meaning := range []string{"token", "position"} {
			table, found := graph.Find(strings.TrimSuffix(node.Address, "/") + "/embed/" + meaning + "/weight")
			if !found || !isTable(table) {
				continue
			}
			rows := table.Tensor.Shape()[len(table.Tensor.Shape())-2]
			if first < 0 {
				first = firstWords
				if meaning != "token" || rows < 2*firstWords {
					first = 0
				}
			}
			count := min(inputRows, rows)
			return &Input{Embedding: table, First: min(first, rows-count), Count: count, Meaning: meaning}
		}
	}
	return nil
}

// isTable allows the leading axis of 1 that a vision model's positions have.
func isTable(node *model.Node) bool {
	if !isReadable(node) {
		return false
	}
	shape := node.Tensor.Shape()
	return len(shape) == 2 || (len(shape) == 3 && shape[0] == 1)
}

func (in *Input) matrix() matrix {
	shape := in.Embedding.Tensor.Shape()
	subscript := fmt.Sprintf("%d:%d", in.First, in.First+in.Count)
	if len(shape) == 3 {
		subscript = "0, " + subscript
	}
	return matrix{
		label: "X", text: named(in.Embedding) + "[" + subscript + "]",
		rows: api.Extent{Length: in.Count, Meaning: in.Meaning, Named: true},
		cols: api.Extent{Length: shape[len(shape)-1], Meaning: "channel"},
	}
}

// feeders lists, for a role whose input is not the residual stream, the sibling whose output it takes.
var feeders = map[string]string{"down": "up", "o": "v", "q_b": "q_a", "kv_b": "kv_a", "k": "kv_a", "v": "kv_a"}

// neverFromStream holds the roles that may be as wide as the residual stream and still do not read it.
var neverFromStream = []string{"down", "o", "q_b", "kv_b"}

// inputTo is what a projection is multiplied with: what a run gave it, the output of the one before it, rows of the
// embedding, or failing all some of its own rows.
func (b *builder) inputTo(weight *model.Node) matrix {
	if captured, found := b.capturedInput(weight); found {
		return captured
	}
	role, width := roleOf(weight), weightMatrix(weight).rows.Length
	feeder := weightAt(b.graph, blockOf(weight), feeders[role])
	switch {
	case feeder != nil && weightMatrix(feeder).cols.Length == width:
		return b.outputOf(feeder)
	case feeder != nil && feeders[role] == "kv_a" && weightMatrix(feeder).cols.Length > width:
		return b.outputOf(feeder).columns(0, width, "latent")
	case b.input != nil && !b.IsCaptured && b.input.matrix().cols.Length == width && !slices.Contains(neverFromStream, role):
		return b.embedded()
	}
	return b.ownRows(weight)
}

func (b *builder) embedded() matrix {
	in := b.input
	b.Input = in
	b.read(in.matrix().reference())
	b.note("X is rows %d to %d of %s, since a checkpoint holds no activations.", in.First, in.First+in.Count-1, in.Embedding.Path)
	b.note("Only the multiplications are applied: no norm, bias, position, softmax, gate or activation, and no earlier layer.")
	return in.matrix()
}

func (b *builder) ownRows(weight *model.Node) matrix {
	whole := b.weight(weight)
	b.note("U is the weights of a projection's own first outputs, since no embedding leads to its input. " +
		"The result shows how those outputs overlap with all the others.")
	return whole.columns(0, min(inputRows, whole.cols.Length), "output").transposed().labelled("U")
}

func (b *builder) weight(node *model.Node) matrix {
	b.read(node.Address)
	if len(node.Axes) == 0 {
		b.note("A matrix whose axes are not known is taken as [out, in].")
	}
	return weightMatrix(node)
}

func (b *builder) outputOf(weight *model.Node) matrix {
	output := b.inputTo(weight).times(b.weight(weight), outputName(weight))
	output.last = weight
	return output
}

var outputNames = map[string]string{"q": "Q", "q_b": "Q", "k": "K", "v": "V", "up": "H", "gate": "G"}

func outputName(weight *model.Node) string {
	if name, known := outputNames[roleOf(weight)]; known {
		return name
	}
	return "Y_" + roleOf(weight)
}
