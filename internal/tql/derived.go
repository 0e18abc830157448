package tql

import (
	"slices"
	"strings"

	"tensormorph/internal/analysis/spectral"
	"tensormorph/internal/analysis/units"
	"tensormorph/internal/format"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/whatif"
)

// This file compiles the methods whose tensors follow from explicit analysis.

var derivations = []string{
	"lowrank", "singular_values", "components", "scores", "row_corr", "col_corr", "similarity", "quantize", "scales",
	"quant_error", "group_error", "conflicts", "shade",
}

var (
	componentAxis = model.Axis{Meaning: "component"}
	estimateNote  = format.Note{Label: "Estimate", Text: "from a randomised factorisation"}
)

func isEstimate(node *model.Node) bool { return slices.Contains(node.Notes, estimateNote) }

// markEstimate marks a node that is computed from an estimate as one too.
func markEstimate(node *model.Node, operands ...*model.Node) *model.Node {
	if slices.ContainsFunc(operands, isEstimate) {
		node.Notes = []format.Note{estimateNote}
	}
	return node
}

// requireAnalyses stands where a query asks for explicit analysis.
func requireAnalyses(from Source, at Span) {
	if from.Analyses == nil {
		panic(mistake(at, "this takes explicit analysis, which a rule does not run").
			cure("check it with `tmorph query --fail-if-any`"))
	}
}

func (c *compiler) derived(s *syntax) *selection {
	_, name, arguments := methodOf(s)
	if len(arguments) > 0 && strings.HasSuffix(methods[name].example, "()") {
		panic(mistake(s.span, "%s takes no argument", name).cure("write it as in %s", methods[name].example))
	}
	switch name {
	case "scales":
		return c.scales(s)
	case "quant_error", "group_error":
		return c.quantisationError(s)
	case "conflicts":
		return c.conflicts(s)
	case "shade":
		return c.shade(s)
	case "similarity":
		return c.similarity(s)
	case "quantize":
		scheme := c.scheme(soleArgument(s))
		return c.derivedFrom(s, func(from Source, base *model.Node) *model.Node {
			values, err := whatif.RoundTrip(from.Analyses, whatif.WeightsOf(base.Values), scheme)
			return computedNode(from.Graph, s, must(s.span, values, err), base)
		})
	case "row_corr":
		return c.correlation(s, spectral.Rows)
	case "col_corr":
		return c.correlation(s, spectral.Cols)
	}
	return c.factors(s)
}

// derivedFrom is a method of one tensor.
func (c *compiler) derivedFrom(s *syntax, derive func(from Source, base *model.Node) *model.Node) *selection {
	receiver, _, _ := methodOf(s)
	operand := c.operand(receiver)
	return &selection{computed: true, resolve: func(from Source) resolved {
		requireAnalyses(from, s.span)
		base := operand.resolve(from).nodes[0]
		return resolved{nodes: []*model.Node{markEstimate(derive(from, base), base)}}
	}}
}

func (c *compiler) scales(s *syntax) *selection {
	return c.derivedFrom(s, func(from Source, base *model.Node) *model.Node {
		grouping := tensor.GroupingOf(base.Tensor)
		if grouping == nil || grouping.Scales == nil {
			panic(mistake(s.span, "this tensor has no scales").cure(`take those of a scheme, as in .quantize("q8_0").scales()`))
		}
		return computedNode(from.Graph, s, grouping.Scales, base)
	})
}

func (c *compiler) scheme(name *syntax) whatif.Scheme {
	scheme, err := whatif.Parse(c.known(name, Text).text)
	if err != nil {
		panic(mistakeOf(name.span, err))
	}
	return scheme
}

// factors is lowrank, singular_values, components or scores.
func (c *compiler) factors(s *syntax) *selection {
	_, name, arguments := methodOf(s)
	count := 0
	if name != "singular_values" || len(arguments) > 0 {
		if count = int(c.whole(soleArgument(s))); count < 1 {
			panic(mistake(arguments[0].span, "%s takes a number from 1 up", name).cure("write it as in %s", methods[name].example))
		}
	}
	result := c.derivedFrom(s, func(from Source, base *model.Node) (node *model.Node) {
		env, layout := from.Analyses, base.Layout
		rows, cols := sideAxes(base)
		switch name {
		case "lowrank":
			values, err := spectral.LowRank(env, base.Tensor, layout, count)
			node = computedNode(from.Graph, s, must(s.span, values, err), base)
		case "components":
			values, err := spectral.Components(env, base.Tensor, layout, count)
			node = matrixNode(from, s, must(s.span, values, err), componentAxis, cols)
		case "scores":
			values, err := spectral.Scores(env, base.Tensor, layout, count)
			node = matrixNode(from, s, must(s.span, values, err), rows, componentAxis)
		default:
			values, err := spectral.Values(env, base.Tensor, layout, count)
			node = computedNode(from.Graph, s, must(s.span, values, err))
		}
		if spectral.IsEstimate(layout, count) {
			node.Notes = []format.Note{estimateNote}
		}
		return node
	})
	result.sliced = name == "singular_values"
	return result
}

func (c *compiler) correlation(s *syntax, side spectral.Side) *selection {
	return c.derivedFrom(s, func(from Source, base *model.Node) *model.Node {
		values, err := spectral.Correlation(from.Analyses, base.Tensor, base.Layout, side)
		axis, cols := sideAxes(base)
		if side == spectral.Cols {
			axis = cols
		}
		return matrixNode(from, s, must(s.span, values, err), axis, axis)
	})
}

// sideAxes says what the rows and the columns of a node's matrices mean, where each is one axis and that is known.
func sideAxes(node *model.Node) (rows, cols model.Axis) {
	layout := node.Layout
	if len(node.Axes) > 0 && layout.ColAxis == layout.RowAxis+1 {
		rows = node.Axes[layout.RowAxis]
	}
	if len(node.Axes) == layout.ColAxis+1 {
		cols = node.Axes[layout.ColAxis]
	}
	return rows, cols
}

// matrixNode stands for a matrix, or a stack of them however small they are.
func matrixNode(from Source, s *syntax, values tensor.Tensor, rows, cols model.Axis) *model.Node {
	node := computedNode(from.Graph, s, values)
	node.Layout = tensor.StackLayout(values.Shape())
	node.Axes = append(make([]model.Axis, len(values.Shape())-2), rows, cols)
	return node
}

func (c *compiler) similarity(s *syntax) *selection {
	receiver, name, arguments := methodOf(s)
	if len(arguments) < 1 || len(arguments) > 2 {
		panic(mistake(s.span, "similarity takes a unit, and perhaps a measure").cure("write it as in %s", methods[name].example))
	}
	kind, measure := units.Kind(c.known(arguments[0], Text).text), units.ByWeights
	if len(arguments) == 2 {
		measure = c.known(arguments[1], Text).text
	}
	if err := units.Check(kind, measure); err != nil {
		panic(mistakeOf(arguments[0].span.through(arguments[len(arguments)-1].span), err))
	}
	members := c.byHeaders(receiver)
	return &selection{computed: true, sliced: true, resolve: func(from Source) resolved {
		requireAnalyses(from, s.span)
		tensors := members(from)
		comparison, err := units.Compare(tensors, kind, measure)
		if err != nil {
			panic(mistakeOf(s.span, err))
		}
		values, err := spectral.Similarities(from.Analyses, comparison.Matrices, comparison.Measure)
		axis := model.Axis{Meaning: string(kind)}
		return resolved{nodes: []*model.Node{markEstimate(matrixNode(from, s, must(s.span, values, err), axis, axis), tensors...)}}
	}}
}

// byHeaders compiles a set whose members must be known before anything is read, since a shape follows from them.
func (c *compiler) byHeaders(s *syntax) func(Source) []*model.Node {
	pinned, mentioned := len(c.pinned), c.mentioned
	set := c.selection(s)
	c.mentioned = mentioned // the members' fields are not those of the result
	if len(c.pinned) > pinned || slices.ContainsFunc(set.conditions, func(e *expression) bool { return e.indexed }) {
		panic(mistake(s.span, "these tensors must be chosen by their own headers").
			cure("choose by name, shape or place, as in model.where(layer.index < 4)"))
	}
	condition := connect(false, set.conditions)
	return func(from Source) []*model.Node {
		f := frame{source: from}
		return slices.DeleteFunc(slices.Clone(set.resolve(from).nodes), func(node *model.Node) bool {
			return !f.evaluate(condition, row{node: node}).isTrue()
		})
	}
}
