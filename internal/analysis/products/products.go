// Package products spells the matrix products that a model's projections take part in as TQL, from headers alone.
//
// A checkpoint has no activations, so rows of its embedding stand in for them. Only the multiplications are kept: what
// results is the linear path through the weights, and the notes say so. Under a run, the captured inputs are taken.
package products

import (
	"fmt"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
)

// The groupings.
const (
	Own    = "own"    // the node's own projections
	Layer  = "layer"  // those of its layer
	Scores = "scores" // each head's queries against its keys
	QK     = "qk"     // each head's query weights against its key weights
	OV     = "ov"     // each head's value weights through its output weights
)

const (
	mostProjections = 48
	mostHeads       = 256
)

// Listing is products with what they read.
type Listing struct {
	Products []api.Product
	Notes    []string
	// Reads holds the references of all the stored values that the products follow from.
	Reads []string
	// Input is the rows of the embedding that are among those, if any are.
	Input *Input
	// IsCaptured says that a run's inputs are among them.
	IsCaptured bool
}

// Groupings lists the ways in which the products at and around a node can be shown.
func Groupings(graph *model.Graph, node *model.Node) []string {
	groupings := []string{Own}
	if layer := node.Enclosing(model.KindLayer); layer != nil && layer != node {
		groupings = append(groupings, Layer)
	}
	heads := attentionAround(graph, node)
	if heads.hasScores() {
		groupings = append(groupings, Scores, QK)
	}
	if heads.hasOutputs() {
		groupings = append(groupings, OV)
	}
	return groupings
}

// List takes one of the node's Groupings. Rows of the embedding are taken from first on, if that is not negative.
// The sequence is nil unless the graph holds a run.
func List(graph *model.Graph, node *model.Node, grouping string, first int64, sequence *Sequence) Listing {
	b := &builder{graph: graph, input: InputOf(graph, node, first), sequence: sequence, places: map[*model.Node]int{}}
	b.Products, b.Notes = []api.Product{}, []string{}
	switch heads := attentionAround(graph, node); grouping {
	case Scores:
		b.scores(heads)
	case QK:
		b.queryKeyWeights(heads)
	case OV:
		b.valueOutputWeights(heads)
	case Layer:
		b.chain(node.Enclosing(model.KindLayer), expertOf(node))
	default:
		b.chain(node, expertOf(node))
	}
	return b.Listing
}

type builder struct {
	Listing
	graph    *model.Graph
	input    *Input
	sequence *Sequence
	// places says which product is a weight's own.
	places map[*model.Node]int
}

func (b *builder) note(format string, arguments ...any) {
	b.Notes = appendNew(b.Notes, fmt.Sprintf(format, arguments...))
}

func (b *builder) read(reference string) { b.Reads = appendNew(b.Reads, reference) }

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// add completes a product from its factors, and puts it one step after those that it takes results from.
func (b *builder) add(product api.Product, left, right matrix, result string) {
	product.Left, product.Right = left.plane(), right.plane()
	product.Result = left.times(right, result).plane()
	product.Rows, product.Depth, product.Cols = left.rows, right.rows, right.cols
	product.From = append([]int{}, product.From...)
	for _, weight := range []*model.Node{left.last, right.last} {
		if place, drawn := b.places[weight]; drawn {
			product.From = append(product.From, place)
		}
	}
	for _, place := range product.From {
		product.Step = max(product.Step, b.Products[place].Step+1)
	}
	b.Products = append(b.Products, product)
}
