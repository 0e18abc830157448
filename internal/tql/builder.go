package tql

import (
	"maps"
	"slices"

	"tensormorph/internal/metric"
)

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
