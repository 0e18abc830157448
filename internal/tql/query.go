// Package tql is the query language. Compile checks a query's types without a model, and Bind finds its names in one.
// A Plan then either filters by what is known, or runs and reads what it needs. docs/tql.md is the reference.
package tql

import (
	"maps"
	"slices"

	"tensormorph/internal/metric"
)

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

// builder turns a pipeline into a Query.
type builder struct {
	*Query
	compiler
	// groupKeys lead the columns of groups, and sortKeys follow the columns that no select has chosen.
	groupKeys, sortKeys []column
	selected            bool
}

func (b *builder) head(s *syntax) {
	switch {
	case s == nil:
	case isSearch(s):
		receiver, _, _ := methodOf(s)
		b.source, b.scope = b.selection(receiver), hitScope()
		b.Query.search = b.compiler.search(s)
		if b.source.computed {
			b.mentioned = nil // they were a slice's fields, and the rows have those of the whole
		}
	case isSelection(s):
		if b.source = b.selection(s); b.source.sliced {
			b.scope = hitScope()
		} else {
			b.where(b.source.conditions...)
		}
	case s.value.kind == textKind:
		panic(mistake(s.span, "a text alone asks nothing").cure("to match names, write tensor.name like %s", brief(s.word)))
	default:
		b.bare(s)
	}
}

// bare takes a condition on the rows as a where, and any other expression as a select.
func (b *builder) bare(s *syntax) {
	if !s.contains(isAggregate) {
		probe := compiler{scope: b.scope, plugins: b.plugins}
		e := probe.compile(s)
		if e.typ == Boolean && e.perRow {
			b.where(b.compile(s))
			return
		}
		if !e.perRow {
			b.group(stageSyntax{})
		}
	}
	b.choose([]item{{syntax: s}})
}

func (b *builder) stage(s stageSyntax) {
	switch s.word {
	case "where":
		b.where(b.typed(s.items[0].syntax, Boolean))
	case "sort":
		b.sort(s.items, "asc")
	case "top":
		count := b.whole(s.count)
		if count < 0 {
			panic(mistake(s.count.span, "top cannot keep %d rows", count).cure("for the other end, write top 10 by … asc"))
		}
		if len(s.items) > 0 {
			b.sort(s.items, "desc")
		}
		b.stages = append(b.stages, stage{kind: topStage, count: int(count)})
	case "group":
		b.group(s)
	case "select":
		b.choose(s.items)
	}
}

// where goes before any sorting and joins the conditions there, so that no figure is read of a row that is dropped.
func (b *builder) where(conditions ...*expression) {
	place := len(b.stages)
	for place > 0 && b.stages[place-1].kind == sortStage {
		place--
	}
	switch {
	case len(conditions) == 0:
	case place > 0 && b.stages[place-1].kind == whereStage:
		b.stages[place-1].terms = append(b.stages[place-1].terms, conditions...)
	default:
		b.stages = slices.Insert(b.stages, place, stage{kind: whereStage, terms: slices.Clone(conditions)})
	}
}

func (b *builder) sort(keys []item, usually string) {
	sorting := stage{kind: sortStage}
	for _, key := range keys {
		e := b.column(key)
		if !e.variable {
			panic(mistake(key.span, "%s is the same for every row", brief(key.String())).cure("sort by a field, without quotes"))
		}
		sorting.terms, b.sortKeys = append(sorting.terms, e.expression), append(b.sortKeys, e)
		sorting.descending = append(sorting.descending, key.direction == "desc" || (key.direction == "" && usually == "desc"))
	}
	b.stages = append(b.stages, sorting)
}

func (b *builder) column(of item) column {
	e := b.compile(of.syntax)
	switch {
	case of.alias == "name" && !b.grouped && e.field != findField("tensor.name"), of.alias == modelName:
		panic(mistake(of.aliasSpan, "%s has a meaning of its own", of.alias).cure("call the column something else"))
	case of.alias != "":
		return column{of.alias, e}
	case e.field != nil && e.perRow && of.form == callForm:
		return column{e.field.columnID(), e}
	}
	return column{of.String(), e}
}

// group without keys makes one group of all the rows.
func (b *builder) group(s stageSyntax) {
	if b.grouped {
		panic(mistake(s.span, "the rows are groups already").cure("give one group by several keys"))
	}
	b.grouped, b.selected, b.sortKeys = true, false, nil
	grouping := stage{kind: groupStage}
	groups := &scope{aliases: map[string]*expression{}, keys: map[string]*expression{}, members: b.scope}
	for _, key := range s.items {
		e := b.column(key)
		grouping.terms, b.groupKeys = append(grouping.terms, e.expression), append(b.groupKeys, e)
		groups.keys[key.String()], groups.aliases[e.id] = e.expression, e.expression
	}
	b.stages, b.scope = append(b.stages, grouping), groups
}

// choose is select. Its names hold from the next stage on.
func (b *builder) choose(items []item) {
	if !b.grouped && slices.ContainsFunc(items, func(one item) bool { return one.contains(isAggregate) }) {
		b.group(stageSyntax{})
	}
	b.columns, b.selected = nil, true
	aliases := map[string]*expression{}
	maps.Copy(aliases, b.scope.aliases)
	taken := map[string]bool{}
	for _, one := range items {
		chosen := b.column(one)
		if taken[chosen.id] {
			panic(mistake(one.span, "two columns are called %s", brief(chosen.id)).cure("rename one with as"))
		}
		if b.columns, taken[chosen.id] = append(b.columns, chosen), true; one.alias != "" {
			aliases[one.alias] = chosen.expression
		}
	}
	b.scope = &scope{aliases: aliases, keys: b.scope.keys, members: b.scope.members}
}

// finishColumns puts first what tells the rows apart. Without a select, it shows what the query speaks of.
func (b *builder) finishColumns() {
	leading := b.groupKeys
	if !b.grouped {
		leading = fieldColumns(findField("tensor.name"))
	}
	if !b.selected {
		b.columns = slices.Concat(b.usualColumns(), b.sortKeys)
	}
	leading = slices.DeleteFunc(slices.Clone(leading), func(first column) bool {
		return b.selected && slices.ContainsFunc(b.columns, func(other column) bool {
			return other.id == first.id || (b.grouped && other.expression == first.expression)
		})
	})
	taken := map[string]bool{}
	b.columns = slices.DeleteFunc(slices.Concat(leading, b.columns), func(one column) bool {
		defer func() { taken[one.id] = true }()
		return taken[one.id]
	})
}

func (b *builder) usualColumns() []column {
	shown := withCompanions(b.mentioned)
	switch {
	case b.grouped:
		return []column{b.column(item{syntax: parse("count()").head})}
	case b.listsValues():
		of := hitScope().aliases
		return slices.Concat([]column{{indexName, of[indexName]}, {valueName, of[valueName]}}, fieldColumns(shown...))
	case b.source.computed:
		shown = slices.DeleteFunc(slices.Clone(fields), func(field *Field) bool {
			return field.Cost != metric.Index || before(field.Name, '.') != ownNamespace
		})
	}
	return fieldColumns(slices.Concat([]*Field{findField("tensor.dtype"), findField("tensor.shape")}, shown)...)
}

func fieldColumns(list ...*Field) []column {
	columns := make([]column, len(list))
	for i, field := range list {
		columns[i] = column{field.columnID(), fieldExpression(field)}
	}
	return columns
}
