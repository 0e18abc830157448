package compare

import (
	"cmp"
	"slices"
	"strconv"

	"tensormorph/internal/align"
	"tensormorph/internal/compare/measure"
	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// grapher fills a copy of A's graph with the change.
type grapher struct {
	*Pair
	*model.Derivation
}

func (p *Pair) buildGraph() {
	g := grapher{p, model.Derive(p.A.Graph, p.Label())}
	var added []*model.Node
	for _, match := range p.Alignment.Matches {
		if !isStoredInA(match) {
			added = append(added, match.B[0])
		}
	}
	g.Graft(p.B.Graph, added)
	for _, match := range p.Alignment.Matches {
		g.place(match)
	}
	p.A.Graph.Root.Walk(func(node *model.Node) bool {
		if node.Kind == model.KindPart {
			g.placeDerived(node)
		}
		return node.Values == nil
	})
	p.Graph = g.Finish()
}

func isStoredInA(match *align.Match) bool { return match.A != nil && !match.Implied }

func (g grapher) place(match *align.Match) {
	node := g.CopyOf(match.A)
	if !isStoredInA(match) {
		node = g.CopyOf(match.B[0])
		node.Kind, node.Name = model.KindTensor, match.NameB() // it may be only a part in B
	}
	g.matches[node] = match
	for _, counterpart := range match.B {
		if counterpart.Name != "" {
			g.Offer(counterpart.Name, node)
		}
	}
	if match.Implied {
		node.TiedTo = match.A.TiedTo
	}
	// A head that B has untied is a weight of its own.
	if len(match.B) > 0 && match.B[0].TiedTo == nil && (match.Implied || match.Method != align.ByTie) {
		node.TiedTo = nil
	}
	node.Notes = nil
	if match.Comparable() {
		g.placeComparable(node, match)
	} else {
		g.placeIncomparable(node, match)
	}
}

func (g grapher) placeComparable(node *model.Node, match *align.Match) {
	a, b := match.ValuesA, match.ValuesB
	if a.Identity() == b.Identity() && a.DType() == b.DType() {
		b = a // so that a shard which both sides have is read, and fetched, once
	}
	node.StoredAs = storedTypes(match)
	for _, part := range node.Children {
		view, isView := part.Tensor.(*tensor.View)
		switch {
		case !isView || a.Shape().Count() != node.Tensor.Shape().Count():
			g.withhold(part, PlaneA, noCounterpart(part), 0)
		case a == b:
			shared := view.Over(a)
			g.compare(part, shared, shared)
		default:
			g.compare(part, view.Over(a), view.Over(b))
		}
		part.StoredAs = node.StoredAs
	}
	g.compare(node, a, b)
}

// compare makes a node's values the change from a to b.
func (g grapher) compare(node *model.Node, a, b tensor.Tensor) {
	valuesA, valuesB := node.With(a), node.With(b)
	g.AddPlane(node, PlaneA, valuesA).Role = "values in A"
	g.AddPlane(node, PlaneB, valuesB).Role = "values in B"
	node.Tensor, node.Layout, node.Axes, node.GainFromOne = newDelta(a, b), valuesA.Layout, valuesA.Axes, false
	g.operands[node] = measure.Operands{A: a, B: b, Layout: node.Layout}
}

func (g grapher) placeIncomparable(node *model.Node, match *align.Match) {
	why, role := g.whyIncomparable(node, match), PlaneA
	if match.A == nil {
		role = PlaneB
	}
	for _, part := range node.Children {
		g.withhold(part, role, why, 0)
		part.StoredAs = storedTypes(match)
	}
	counterparts := match.B
	if match.A == nil {
		counterparts = counterparts[1:]
	}
	var bytes int64
	for _, counterpart := range counterparts {
		bytes += counterpart.Tensor.Cost().Bytes
	}
	g.withhold(node, role, why, bytes)
	node.StoredAs = storedTypes(match)
	for i, counterpart := range counterparts {
		role := PlaneB
		if number := len(match.B) - len(counterparts) + i + 1; number > 1 {
			role += strconv.Itoa(number)
		}
		values := counterpart.With(counterpart.Tensor)
		values.Notes = []format.Note{{Label: "Stored as", Text: cmp.Or(counterpart.Name, counterpart.Path)}}
		g.AddPlane(node, role, values).Role = "values in B"
	}
}

// withhold moves a node's values to a plane, and leaves the reason in their place.
func (g grapher) withhold(node *model.Node, role string, why error, otherBytes int64) {
	own := node.Tensor
	plane := g.AddPlane(node, role, node.With(own))
	if plane.Role = "values in A"; role == PlaneB {
		plane.Role = "values in B"
	}
	node.Tensor = tensor.NewUnreadable(own.DType(), own.Shape(), own.Cost().Bytes+otherBytes, why)
}

func (g grapher) whyIncomparable(node *model.Node, match *align.Match) error {
	var problem *fault.Error
	switch match.Status {
	case align.OnlyInA:
		problem = fault.New(node.Path, "only A has this tensor, so there is no change to show").
			WithCure("select %s.%s for its values", node.Path, PlaneA)
	case align.OnlyInB:
		problem = fault.New(node.Path, "only B has this tensor, so there is no change to show").
			WithCure("select %s.%s for its values", node.Path, PlaneB)
	default:
		for _, side := range append([]*model.Node{match.A}, match.B...) {
			if damage := tensor.WhyUnmeasurable(side.Tensor); damage != nil {
				return damage
			}
		}
		cure := "select its planes " + PlaneA + " and " + PlaneB + " for the values of each"
		if match.Status != align.ShapeChanged && (tensor.RecordOf(match.A.Tensor) != nil || tensor.RecordOf(match.B[0].Tensor) != nil) {
			problem = fault.New(node.Path, "a run has only its statistics, so there is no change to show").
				WithCure(`trace both at the level "full", or select its planes %s and %s for the figures of each`, PlaneA, PlaneB)
			break
		}
		if match.Status != align.ShapeChanged {
			problem = fault.New(node.Path, "its sides cannot be compared: %s", match.Remark).WithCure("%s", cure)
			break
		}
		if match.SharesRows() {
			cure = "compare the shared rows, or " + cure
		}
		problem = fault.New(node.Path, "its shape is %v in A and %v in B, and nothing is cropped to fit",
			match.A.Tensor.Shape(), match.B[0].Tensor.Shape()).WithCure("%s", cure)
	}
	return problem.Wrapping(tensor.ErrIncomparable)
}

// placeDerived compares what no file stores, such as the product of a LoRA's factors, if B has it at the same address.
func (g grapher) placeDerived(derived *model.Node) {
	node := g.CopyOf(derived)
	twin, found := g.B.Graph.Find(derived.Address)
	node.StoredAs = string(derived.Tensor.DType())
	if found && twin.Kind == model.KindPart && slices.Equal(twin.Tensor.Shape(), derived.Tensor.Shape()) &&
		tensor.WhyUnreadable(twin.Tensor) == nil && tensor.WhyUnreadable(derived.Tensor) == nil {
		g.compare(node, derived.Tensor, twin.Tensor)
		return
	}
	g.withhold(node, PlaneA, noCounterpart(node), 0)
}

func noCounterpart(part *model.Node) error {
	return fault.New(part.Path, "B has nothing of this shape in its place").
		WithCure("select %s.%s for its values", part.Path, PlaneA).Wrapping(tensor.ErrIncomparable)
}

// storedTypes reads as "BF16", or as "BF16→Q4_0" where the sides differ.
func storedTypes(match *align.Match) string {
	switch {
	case match.A == nil:
		return string(match.B[0].Tensor.DType())
	case len(match.B) == 0 || match.A.Tensor.DType() == match.B[0].Tensor.DType():
		return string(match.A.Tensor.DType())
	}
	return string(match.A.Tensor.DType()) + "→" + string(match.B[0].Tensor.DType())
}
