// Package compare makes one model of two. Its graph is A's, with what only B has, and its values are B − A.
package compare

import (
	"tensormorph/internal/align"
	"tensormorph/internal/compare/measure"
	"tensormorph/internal/model"
)

// Pair is two aligned models, and the graph of their change. It does not change.
type Pair struct {
	A, B      align.Side
	Options   align.Options
	Alignment *align.Alignment
	// Graph has a tensor for each of Alignment.Matches. Under each tensor and part lie its sides' values as planes.
	Graph *model.Graph

	matches  map[*model.Node]*align.Match
	operands map[*model.Node]measure.Operands
}

// New reads no values.
func New(a, b align.Side, options align.Options) (*Pair, error) {
	alignment, err := align.Align(a, b, options)
	if err != nil {
		return nil, err
	}
	count := len(alignment.Matches)
	p := &Pair{
		A: a, B: b, Options: options, Alignment: alignment,
		matches:  make(map[*model.Node]*align.Match, count),
		operands: make(map[*model.Node]measure.Operands, count),
	}
	p.buildGraph()
	return p, nil
}

// Label names the pair in the direction of its change.
func (p *Pair) Label() string { return p.A.Label + " → " + p.B.Label }

// MatchOf is the match of a tensor of the Graph, or that of the tensor which a part lies in. It is nil for other nodes.
func (p *Pair) MatchOf(node *model.Node) *align.Match {
	if node.Kind == model.KindPart {
		return p.matches[node.Parent]
	}
	return p.matches[node]
}

// OperandsOf is the two sides' values of a comparable tensor or part of the Graph.
func (p *Pair) OperandsOf(node *model.Node) (measure.Operands, bool) {
	operands, found := p.operands[node]
	return operands, found
}

// Comparable reports whether a node is a tensor or a part with values on both sides.
func (p *Pair) Comparable(node *model.Node) bool {
	_, found := p.operands[node]
	return found
}

// PlaneOf is the node that holds one side's values of a tensor or a part: PlaneA or PlaneB. It is nil if there is none.
func PlaneOf(node *model.Node, role string) *model.Node {
	for i := len(node.Children) - 1; i >= 0 && node.Children[i].Kind == model.KindPlane; i-- {
		if node.Children[i].Label == role {
			return node.Children[i]
		}
	}
	return nil
}
