package architecture

import (
	"math"
	"slices"
	"strings"

	"tensormorph/internal/model"
)

// Lengths, in units of a scope.
const (
	gapLength     = 0.24
	slabThickness = 0.24
	vectorWidth   = 0.09
	sumDiameter   = 0.4
	step          = 0.025 // by which a box is taller and deeper than what it holds
	longestSlab   = 16
)

const (
	marginShare   = 0.6 // of a gap
	headroomShare = 5   // in margins
	// screenAspect is the width ÷ depth of rows of layers that fill a screen, seen at a slant and with their two ends.
	screenAspect = 1.05
	// sampled is how many tensors give a scope its measure.
	sampled = 256
)

// scope is the measure of one stack, or of a model without any.
type scope struct {
	*plan
	hidden   float64 // the width of the residual stream, or 0
	unit     float64 // the same if it is known, or else the breadth of a usual tensor
	reach    float64 // a slab that is longer may be folded
	aspect   float64 // that its rows of layers aim at
	rowWidth float64 // that they aim at instead, if it is not 0

	sharedTokens bool // the token embedding lies outside, and feeds it
}

// within measures a node's tensors.
func (s scope) within(node *model.Node) scope {
	var breadths, lengths, vectors []float64
	s.hidden = 0
	isStack := hasLayers(node)
	node.Walk(func(n *model.Node) bool {
		if n.Values == nil {
			isTower := n != node && n.Kind == model.KindArchitecture && isStack
			return len(breadths)+len(vectors) < sampled && !isTower
		}
		rows, cols := float64(n.Layout.Rows), float64(n.Layout.Cols)
		switch {
		case rows > 1 && cols > 1:
			breadths, lengths = append(breadths, math.Sqrt(rows*cols)/3), append(lengths, max(rows, cols))
		case s.hidden == 0 && isStreamNorm(n):
			s.hidden = rows * cols
		default:
			vectors = append(vectors, rows*cols)
		}
		return false
	})
	if s.hidden == 0 && node.Parent == nil {
		s.hidden = float64(s.graph.Architecture.Hidden)
	}
	switch {
	case s.hidden > 0:
		s.unit = s.hidden
	case len(breadths) > 0:
		s.unit = median(breadths)
	default:
		s.unit = max(1, median(vectors))
	}
	s.reach = max(longestSlab*s.unit, 2*median(lengths))
	return s
}

func isStreamNorm(node *model.Node) bool {
	return strings.HasSuffix(node.Address, "/attn_norm/weight") || strings.HasSuffix(node.Address, "/attn_out_norm/weight")
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[len(values)/2]
}

func (s scope) gap() float64 { return s.unit * gapLength }

// gapFor is the room between things of an area. It grows with them, so that it can be seen whenever they can.
func (s scope) gapFor(area float64) float64 { return max(s.gap(), math.Sqrt(area)*0.035) }

// plan is what holds for the whole model.
type plan struct {
	graph    *model.Graph
	straight bool
	// parallelBlocks says that attention and the MLP read the same stream, and are added to it together.
	parallelBlocks bool
	// normsInBranch says that a norm after a block comes before the sum, even where there is none before the block.
	normsInBranch bool
}

// Names do not tell how these types are wired.
var (
	parallelTypes     = []string{"gpt_neox", "gptneox", "gptj", "codegen", "phi", "phi2", "cohere", "cohere2", "falcon"}
	normInBranchTypes = []string{"olmo2", "olmo3", "exaone4"}
)

func planOf(source Source) *plan {
	kind := source.Graph.Architecture.Type
	p := &plan{
		graph: source.Graph, straight: source.Straight,
		parallelBlocks: slices.Contains(parallelTypes, kind), normsInBranch: slices.Contains(normInBranchTypes, kind),
	}
	for _, key := range []string{"use_parallel_residual", "parallel_attn"} {
		if stated, ok := source.Config[key].(bool); ok {
			p.parallelBlocks = stated
		}
	}
	return p
}
