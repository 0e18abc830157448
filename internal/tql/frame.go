package tql

import (
	"tensormorph/internal/analysis"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Source is a model, and what is known of its values so far. It is asked from many goroutines.
type Source struct {
	Graph *model.Graph
	// Profile is nil for a node that is not indexed. It reads no values.
	Profile func(*model.Node) *stats.Profile
	// Analyses is nil where explicit analysis is not to be had.
	Analyses *analysis.Env
	// Comparison is nil unless the model is the change between two.
	Comparison Comparison
	// Morph is nil unless the model is one.
	Morph Morph
	// Plugins is nil where the answer must not depend on what is installed.
	Plugins Plugins
}

// row is a tensor, one of its values, or a group of either. A group also has its first member's node and hit.
type row struct {
	node    *model.Node
	hit     *hit
	members []row
}

// hit is one value of a tensor.
type hit struct {
	index []int64
	value Value
}

// frame is what an expression is evaluated in. One serves all the rows in turn, so that none costs an allocation.
type frame struct {
	source Source
	row    row
	// pinned holds the tensors whose fields the query takes by name.
	pinned []*model.Node
	// lacking collects the nodes whose profiles were wanted and are not there.
	lacking []*model.Node
	// unmeasured does the same for explicit analysis, and measured holds what has been found of it.
	unmeasured []need
	measured   map[needKey]figures
	// estimates counts those that have been read.
	estimates int
	// unreadable is nil if nobody asks which tensors gave no figures.
	unreadable map[*model.Node]bool
	// isFilter says that nothing will be read, so that a provisional verdict is the best there is.
	isFilter bool

	described       *model.Node
	subject, change metric.Subject
	gathered        []Value
}

func (f *frame) field(field *Field, node *model.Node) Value {
	// A weight is not read to find that it has no figure of a run.
	if field.OfRun && node.Capture == nil {
		return Value{}
	}
	if field.Cost != metric.Header && isEstimate(node) {
		f.estimates++
	}
	if field.isOfDiff() {
		return f.diffField(field, node)
	}
	if field.measurement != nil {
		return f.measuredField(field, node)
	}
	if f.described != node {
		f.describe(node)
	}
	if field.Cost == metric.Header || f.subject.Profile != nil {
		return field.Of(node, &f.subject)
	}
	if f.subject.Profile = f.source.Profile(node); f.subject.Profile != nil {
		return field.Of(node, &f.subject)
	}
	if !f.canRead(node) {
		return Value{}
	}
	if len(f.lacking) == 0 || f.lacking[len(f.lacking)-1] != node {
		f.lacking = append(f.lacking, node)
	}
	return pending
}

func (f *frame) describe(node *model.Node) {
	f.described = node
	f.subject = metric.Subject{
		Tensors: 1, Parameters: node.Parameters, Bytes: node.Bytes, ParameterBytes: node.Bytes,
		IsMatrix: IsMatrix(node), IsChange: node.IsChange(),
	}
}

func (f *frame) canRead(node *model.Node) bool {
	readable := tensor.WhyUnreadable(node.Tensor) == nil
	if !readable && f.unreadable != nil {
		f.unreadable[node] = true
	}
	return readable
}

// evaluate takes an expression of a row. Profiles that turn out not to matter are not counted as lacking.
func (f *frame) evaluate(e *expression, of row) Value {
	lacked, unmeasured, estimates := len(f.lacking), len(f.unmeasured), f.estimates
	f.row = of
	value := e.evaluate(f)
	if value.kind != pendingKind {
		f.lacking, f.unmeasured = f.lacking[:lacked], f.unmeasured[:unmeasured]
	}
	value.estimate = value.kind == numberKind && f.estimates > estimates
	return value
}

func (f *frame) lacks() bool { return len(f.lacking)+len(f.unmeasured) > 0 }
