package tql

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"tensormorph/internal/metric"
)

func (c *compiler) member(s *syntax) *expression {
	base := s.parts[0]
	switch {
	case isSelection(base):
		return c.pinnedField(s)
	case base.isName(pluginNamespace):
		return c.mention(s, c.pluginField(s))
	case base.form == memberForm && base.word == pluginNamespace && isSelection(base.parts[0]):
		return c.fieldOf(base.parts[0], s, c.pluginField(s))
	case isFromLibrary(s):
		panic(noLibrary(s))
	case base.form == nameForm && (isNamespace(base.word) || findField(ownNamespace+"."+base.word) == nil):
		return c.field(s, base.word+"."+s.word)
	case isSearch(base):
		panic(mistake(wordSpan(s), "a search gives rows, which have no %s", brief(s.word)).cure("go on with a | and a stage"))
	}
	owner := c.compile(base)
	panic(mistake(wordSpan(s), "a %s has no %s", owner.typ, brief(s.word)).suggesting(s.word, nil, "remove it"))
}

// wordSpan is where a member's own word stands.
func wordSpan(s *syntax) Span { return Span{max(s.span.From, s.span.To-len(s.word)), s.span.To} }

func (c *compiler) field(s *syntax, name string) *expression {
	field := findField(name)
	if field == nil {
		panic(c.noSuchField(s))
	}
	if field.wantsArgument() {
		panic(noArgument(s, field))
	}
	return c.mention(s, field)
}

// mention is a field of the row.
func (c *compiler) mention(s *syntax, field *Field) *expression {
	if c.scope.members != nil {
		err := mistake(s.span, "%s may differ within a group", field.Name)
		if field.Type == Number {
			panic(err.cure("group by it too, or take an aggregate such as max(%s)", field.Name))
		}
		panic(err.cure("group by it too, or use top 1 by … to see the row with the largest figure"))
	}
	c.mentioned = append(c.mentioned, field)
	c.namesExpert = c.namesExpert || field.Name == "expert.index"
	if field.measurement != nil {
		c.measurements = append(c.measurements, field.measurement)
	}
	if field.Cost == metric.Analysis {
		c.analysed = cmp.Or(c.analysed, &s.span)
	}
	if field.OfPair {
		c.compared = cmp.Or(c.compared, &s.span)
	}
	if field.isOfMorph() {
		c.sourceChecks = append(c.sourceChecks, func(from Source) { requireMorph(from, s.span) })
	}
	return fieldExpression(field)
}

func fieldExpression(field *Field) *expression {
	return &expression{
		evaluate: func(f *frame) Value { return f.field(field, f.row.node) },
		typ:      field.Type, unit: field.Unit, field: field, terms: 1,
		variable: true, perRow: true, indexed: field.Cost != metric.Header,
		scansRows: field.Cost != metric.Header && !field.isOfDiff(),
	}
}

func (c *compiler) noSuchField(s *syntax) *Error {
	written := s.word
	if s.form == memberForm {
		written = s.parts[0].word + "." + s.word
	}
	err := mistake(s.span, "there is no field %s", brief(written))
	lower := strings.ToLower(written)
	switch {
	case written == valueName:
		return err.cure("search for values, as in model.where(abs(value) > 5)")
	case written == pluginNamespace:
		return err.cure("add the id of a figure that `tmorph plugin list` shows, as in plugin.exponent_entropy")
	case isNamespace(written):
		return err.cure("%s", fieldsOf(written))
	case habitCure(s.word) != "":
		return err.cure("%s", habitCure(s.word))
	case foreignWords[lower] != "":
		return err.cure("TQL's word is %s", foreignWords[lower])
	case slices.Contains(keywords, lower):
		return err.cure("write %s, in lower case", lower)
	}
	candidates := slices.Concat(slices.Sorted(maps.Keys(c.scope.aliases)), namesIn(""), []string{modelName})
	if s.form == memberForm && isNamespace(s.parts[0].word) {
		return err.suggesting(written, candidates, fieldsOf(s.parts[0].word))
	}
	return err.suggesting(written, slices.DeleteFunc(candidates, isNamesakeInPair), `to match names, write tensor.name like "*`+brief(written)+`*"`)
}

// isNamesakeInPair reports whether a field of comparisons shares its word with one of the tensor's, the likelier meaning.
func isNamesakeInPair(name string) bool {
	_, word, _ := strings.Cut(name, ".")
	field := findField(name)
	return field != nil && (field.OfPair || field.OfRun || field.isOfMorph()) && findField(ownNamespace+"."+word) != nil
}

// fieldsOf offers a namespace's fields in one short line.
func fieldsOf(namespace string) string {
	names := namesIn(namespace)
	if len(names) > mostOffers {
		return "`tmorph query --help` lists the fields"
	}
	return "try " + strings.Join(names, ", ")
}

// namesIn lists the fields of a namespace, or for "" all of them.
func namesIn(namespace string) []string {
	var names []string
	for _, field := range fields {
		if namespace == "" || before(field.Name, '.') == namespace {
			names = append(names, field.Name)
		}
	}
	return names
}

// pinnedField is a field of one tensor that the query names, as in model["wte.weight"].rms.
func (c *compiler) pinnedField(s *syntax) *expression {
	field := findField(ownNamespace + "." + s.word)
	if field == nil {
		panic(noSuchMember(s))
	}
	return c.fieldOf(s.parts[0], s, field)
}

func (c *compiler) fieldOf(tensor, s *syntax, field *Field) *expression {
	owner := c.operand(tensor)
	slot := len(c.pinned)
	e := fieldExpression(field)
	e.evaluate = func(f *frame) Value { return f.field(field, f.pinned[slot]) }
	e.perRow, e.scansRows = false, false
	c.pinned = append(c.pinned, pin{owner, e.indexed, field.measurement})
	if field.measurement != nil {
		c.analysed = cmp.Or(c.analysed, &s.span)
	}
	return e
}

func noSuchMember(s *syntax) *Error {
	if method, isMethod := methods[s.word]; isMethod {
		return mistake(wordSpan(s), "%s is a method", s.word).cure("call it, as in %s", method.example)
	}
	candidates := slices.Concat(slices.Sorted(maps.Keys(methods)), namesIn(ownNamespace))
	err := mistake(wordSpan(s), "tensors have no field or method %s", brief(s.word))
	if cure := habitCure(s.word); cure != "" {
		return err.cure("%s", cure)
	}
	if found := nearest(s.word, candidates); found != "" {
		return err.cure("try %s", strings.TrimPrefix(found, ownNamespace+"."))
	}
	if s.parts[0].isName(modelName) {
		return err.cure(`name a layer or a tensor in brackets, as in model["layer.12"]`)
	}
	return err.cure("take a field such as .absmax, a value such as [3, 7], or a search such as .largest(10)")
}
