package tql

import (
	"cmp"
	"slices"

	"tensormorph/internal/align"
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
)

// This file holds the fields that only a comparison has.

const diffNamespace = "diff"

// Comparison is what is known so far of the change between two models. Its methods read no values.
type Comparison interface {
	// MatchOf is nil for a node that is neither a tensor nor a part of one.
	MatchOf(*model.Node) *align.Match
	Comparable(*model.Node) bool
	// Sums is nil until the node is measured.
	Sums(*model.Node) *stats.Pair
	// Verdict is settled once the costly tests have run, or if they are not needed.
	Verdict(*model.Node) (found verdict.Verdict, settled bool)
	// ExplainWork is the multiply-adds that settling the nodes' verdicts takes.
	ExplainWork([]*model.Node) float64
}

// The two passes of a comparison. Unlike other measurements, each takes all its nodes at once, and the Comparison
// keeps the outcome.
var (
	comparing  = &measurement{name: "diff figures", applies: isChange, work: noWork}
	explaining = &measurement{name: "diff verdicts", applies: isChange, work: noWork}
)

func isChange(node *model.Node) bool { return node.IsChange() }

func noWork(*model.Node) float64 { return 0 }

func diffFields() []Field {
	list := []Field{
		{
			Name: "status", Type: Text, Choices: textsOf(align.Statuses),
			Explanation: "How the headers of the two sides differ. It says nothing of the values.",
			ofMatch:     func(match *align.Match) Value { return TextValue(string(match.Status)) },
		},
		{
			Name: "comparable", Type: Boolean, Explanation: "Whether both sides have values of one shape, so that it has figures.",
			ofMatch: func(match *align.Match) Value { return TruthValue(match.Comparable()) },
		},
		{
			Name: "name_a", Type: Text, Explanation: "The stored name in A. Null for a tensor that only B has.",
			ofMatch: func(match *align.Match) Value { return textOrNull(match.NameA()) },
		},
		{
			Name: "name_b", Type: Text, Explanation: "The stored name in B. Null for a tensor that only A has.",
			ofMatch: func(match *align.Match) Value { return textOrNull(match.NameB()) },
		},
		{
			Name: "dtype_a", Type: Text, Explanation: "The stored type in A.", respell: dtypeSpelling,
			ofMatch: func(match *align.Match) Value { return dtypeOf(match.A) },
		},
		{
			Name: "dtype_b", Type: Text, Explanation: "The stored type in B.", respell: dtypeSpelling,
			ofMatch: func(match *align.Match) Value { return dtypeOf(cmp.Or(match.B...)) },
		},
	}
	measured := &metric.Subject{Pair: &stats.Pair{}}
	for _, declared := range metric.OfPairs() {
		if declared.Cost == metric.Index && declared.Applies(measured) {
			list = append(list, Field{
				Name: declared.ID, Type: Number, Explanation: declared.Explanation,
				Cost: metric.Index, Unit: declared.Unit, Metric: declared.ID, measurement: comparing,
				Of: func(_ *model.Node, subject *metric.Subject) Value { return FigureValue(declared.Of(subject)) },
			})
		}
	}
	list = append(list,
		Field{
			Name: "verdict", Type: Text, Choices: textsOf(verdict.Kinds), Cost: metric.Analysis, measurement: explaining,
			Explanation: "What happened to the tensor. A query runs the costly tests, and a filter goes by what is known.",
			ofVerdict:   func(found verdict.Verdict) Value { return TextValue(string(found.Kind)) },
		},
		Field{
			Name: "rank", Type: Number, Unit: metric.Count, Cost: metric.Analysis, measurement: explaining,
			Explanation: "The rank of a low_rank change, such as a merged LoRA. Null for any other.",
			ofVerdict:   rankOf,
		},
	)
	for i := range list {
		list[i].OfPair = true
	}
	return list
}

func textsOf[T ~string](words []T) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return texts
}

func dtypeOf(node *model.Node) Value {
	if node == nil {
		return Value{}
	}
	return TextValue(string(node.Tensor.DType()))
}

func rankOf(found verdict.Verdict) Value {
	if found.Kind != verdict.LowRank {
		return Value{}
	}
	return NumberValue(float64(found.Rank))
}

func (f *Field) isOfDiff() bool { return f.ofMatch != nil || f.measurement.isPass() }

func (m *measurement) isPass() bool { return m == comparing || m == explaining }

func isComparison(graph *model.Graph) bool {
	return len(graph.Tensors()) > 0 && graph.Tensors()[0].IsChange()
}

func requireComparison(from Source, span Span) {
	if !isComparison(from.Graph) {
		panic(mistake(span, "this is of the change between two models, and here is only one").
			cure("query a comparison, such as A..B"))
	}
}

// withCompanions puts its companion after a relative change or error, which alone says nothing of how it is spread.
func withCompanions(shown []*Field) []*Field {
	for _, names := range [][2]string{
		{"diff.relf", "diff.participation"}, {"quant.relf", "quant.collapsed"}, {"morph.position", "morph.offset"},
	} {
		if place := slices.Index(shown, findField(names[0])); place >= 0 {
			shown = slices.Insert(slices.Clone(shown), place+1, findField(names[1]))
		}
	}
	for place, field := range slices.Backward(shown) {
		if field.companion != nil {
			shown = slices.Insert(slices.Clone(shown), place+1, field.companion)
		}
	}
	return shown
}

func (f *frame) diffField(field *Field, node *model.Node) Value {
	pair := f.source.Comparison
	switch {
	case pair == nil:
		return Value{}
	case field.ofMatch != nil:
		if match := pair.MatchOf(node); match != nil {
			return field.ofMatch(match)
		}
		return Value{}
	case !f.canRead(node) || !pair.Comparable(node):
		return Value{}
	}
	sums := pair.Sums(node)
	if sums == nil {
		f.unmeasured = append(f.unmeasured, need{node, comparing})
		return pending
	}
	if field.ofVerdict == nil {
		f.change = metric.Subject{IsChange: true, Pair: sums}
		return field.Of(node, &f.change)
	}
	found, settled := pair.Verdict(node)
	switch {
	case found.Kind == "":
		return Value{}
	case settled, f.isFilter && field.Type == Text:
		return field.ofVerdict(found)
	}
	f.unmeasured = append(f.unmeasured, need{node, explaining})
	return pending
}

// hasPassed reports whether a node needs no more of a pass of the comparison.
func (f *frame) hasPassed(of need) bool {
	pair := f.source.Comparison
	if !pair.Comparable(of.node) {
		return true
	}
	if pair.Sums(of.node) == nil {
		return false
	}
	found, settled := pair.Verdict(of.node)
	return of.measurement == comparing || settled || found.Kind == ""
}

func nodesNeeding(pass *measurement, needs []need) []*model.Node {
	var nodes []*model.Node
	for _, one := range needs {
		if one.measurement == pass {
			nodes = append(nodes, one.node)
		}
	}
	return nodes
}

// costOfPasses leaves out the download, which is counted with that of other measurements.
func (f *frame) costOfPasses(needs []need) (cost Cost) {
	unexplained := nodesNeeding(explaining, needs)
	if len(unexplained) > 0 {
		cost.Work = f.source.Comparison.ExplainWork(unexplained)
	}
	counted := map[*model.Node]bool{}
	for _, node := range slices.Concat(nodesNeeding(comparing, needs), unexplained) {
		if !counted[node] && f.source.Comparison.Sums(node) == nil {
			price := node.Tensor.Cost()
			counted[node], cost.Scan = true, cost.Scan+max(0, price.Bytes-price.Remote)
		}
	}
	return cost
}

// takePass runs the cheaper of the passes that are needed, since its figures may spare the other. It is false if
// neither is.
func (r *run) takePass(needs []need) (taken bool, err error) {
	if nodes := nodesNeeding(comparing, needs); len(nodes) > 0 {
		return true, r.reader.Measure(r.ctx, nodes)
	}
	if nodes := nodesNeeding(explaining, needs); len(nodes) > 0 {
		return true, r.reader.Explain(r.ctx, nodes)
	}
	return false, nil
}
