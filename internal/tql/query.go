// Package tql is the query language. Compile checks a query's types without a model, and Bind finds its names in one.
// A Plan then either filters by what is known, or runs and reads what it needs. docs/inspect/tql.md is the reference.
package tql

import "slices"

// Query is compiled, and may be bound to any number of models.
type Query struct {
	text    string
	written *pipeline

	source  *selection
	search  *search // nil unless the source's values are searched
	pinned  []pin
	lookups []lookup
	// These are as the compiler left them.
	measurements       []*measurement
	analysed, compared *Span
	sourceChecks       []func(Source)
	// namesExpert says that it uses the field expert.index.
	namesExpert bool
	// awaitsPlugins says that it names a plugin's figure, and must be compiled again once that is known.
	awaitsPlugins bool

	stages  []stage
	columns []column
	grouped bool
}

type stageKind uint8

const (
	whereStage stageKind = iota
	sortStage
	topStage
	groupStage
)

// stage is a step that changes the rows. A select is none: it only names expressions.
type stage struct {
	kind stageKind
	// terms are the conditions, all of which must hold, or the keys.
	terms      []*expression
	descending []bool
	count      int
}

type column struct {
	id string
	*expression
}

// Compile parses a query and checks its types. The error is an *Error.
func Compile(text string) (*Query, error) { return compileFor(nil, text) }

func compileFor(plugins Plugins, text string) (query *Query, err error) {
	defer catch(text, &err)
	b := &builder{Query: &Query{text: text, written: parse(text), source: everything()}, compiler: compiler{scope: &scope{}}}
	b.plugins = plugins
	b.head(b.written.head)
	for _, next := range b.written.stages {
		b.stage(next)
	}
	b.finishColumns()
	b.Query.pinned, b.Query.lookups = b.compiler.pinned, b.compiler.lookups
	b.Query.measurements, b.Query.analysed = b.compiler.measurements, b.compiler.analysed
	b.Query.compared, b.Query.namesExpert = b.compiler.compared, b.compiler.namesExpert
	b.Query.sourceChecks, b.awaitsPlugins = b.compiler.sourceChecks, b.namesPlugin && plugins == nil
	return b.Query, nil
}

// CompileFilter is Compile for a query that must be a filter, such as a condition.
func CompileFilter(text string) (*Query, error) {
	query, err := Compile(text)
	if err == nil && !query.IsFilter() {
		return nil, &Error{
			Text: text, Span: Span{0, len(text)}, Cause: "this query does not choose among the model's tensors",
			Cure: "write a condition, such as tensor.absmax > 10",
		}
	}
	return query, err
}

// IsFilter reports whether the query yields a set of the model's own tensors.
func (q *Query) IsFilter() bool {
	narrows := len(q.stages) > 0 || (q.written.head != nil && isSelection(q.written.head))
	return narrows && !q.grouped && !q.source.computed && q.search == nil
}

// NeedsIndex reports whether the choice of rows may depend on more than headers.
func (q *Query) NeedsIndex() bool { return needIndex(q.stages) }

func needIndex(stages []stage) bool {
	return slices.ContainsFunc(stages, func(s stage) bool {
		return slices.ContainsFunc(s.terms, func(term *expression) bool { return term.indexed })
	})
}

// Measures reports whether the query reads a plugin's figure, named by its id in the table.
func (q *Query) Measures(id string) bool {
	return slices.ContainsFunc(q.measurements, func(m *measurement) bool { return m.name == id })
}

func (q *Query) listsValues() bool { return q.search != nil || q.source.sliced }
