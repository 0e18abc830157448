package tql

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"tensormorph/internal/metric"
)

// mostTerms bounds an expression with its aliases written out, since each can double the one before.
const mostTerms = LongestQuery

// expression is checked, and compiled to a closure.
type expression struct {
	evaluate func(*frame) Value
	typ      Type
	unit     metric.Unit
	field    *Field // if it is no more than one
	terms    int
	// stored says that it is one of a tensor's values, or the magnitude of one.
	stored bool

	variable bool // it is not known before the query runs
	perRow   bool
	indexed  bool // it may need a profile
	// scansRows says that the profiles may be those of the rows, and not only of tensors that the query names.
	scansRows bool
}

// scope is the names that mean something at one point of a pipeline, besides the fields.
type scope struct {
	aliases map[string]*expression
	// keys and members are set once the rows are groups: the keys by their text, and the scope inside an aggregate.
	keys    map[string]*expression
	members *scope
}

// pin is a tensor of which the query takes a field by name.
type pin struct {
	*selection
	measured bool // the field needs its profile
	// measurement is the explicit analysis that it needs, if any.
	measurement *measurement
}

type compiler struct {
	scope *scope
	// mentioned lists the fields in the order that they were written.
	mentioned []*Field
	pinned    []pin
	lookups   []lookup
	// measurements are those that the fields of the rows need, and analysed is where the first of any was asked for.
	measurements []*measurement
	analysed     *Span
	// compared is where the first field of a comparison was.
	compared *Span
	// operations counts those on tensors.
	operations int
}

func constant(value Value) *expression {
	typ := map[kind]Type{nullKind: nullType, truthKind: Boolean, numberKind: Number, textKind: Text, shapeKind: Shape}
	return &expression{evaluate: func(*frame) Value { return value }, typ: typ[value.kind], terms: 1}
}

// derive makes an expression of others, and works it out at once if they are all constant.
func derive(typ Type, evaluate func(*frame) Value, operands ...*expression) *expression {
	e := &expression{evaluate: evaluate, typ: typ, terms: 1}
	for _, operand := range operands {
		e.terms += operand.terms
		e.variable = e.variable || operand.variable
		e.perRow = e.perRow || operand.perRow
		e.indexed = e.indexed || operand.indexed
		e.scansRows = e.scansRows || operand.scansRows
	}
	if !e.variable {
		value := evaluate(nil)
		e.evaluate, e.terms = func(*frame) Value { return value }, 1
	}
	return e
}

func (c *compiler) compile(s *syntax) *expression {
	e := c.dispatch(s)
	if e.terms > mostTerms {
		panic(mistake(s.span, "with its named columns written out, this has over %d terms", mostTerms).cure("simplify it"))
	}
	return e
}

func (c *compiler) dispatch(s *syntax) *expression {
	if alias := c.scope.aliases[s.word]; alias != nil && s.form == nameForm {
		return alias
	}
	if len(c.scope.keys) > 0 {
		if key := c.scope.keys[s.String()]; key != nil {
			return key
		}
	}
	if isSelection(s) || isSearch(s) {
		panic(mistake(s.span, "this is a tensor or a set of them, where a single value is needed").
			cure("take a field of it, such as .absmax, or search it with .where(value > 0)"))
	}
	switch s.form {
	case nameForm:
		return c.field(s, ownNamespace+"."+s.word)
	case memberForm:
		return c.member(s)
	case callForm:
		return c.call(s)
	case subscriptForm:
		return c.dimension(s)
	case listForm:
		return c.shape(s)
	case prefixForm:
		return c.prefix(s)
	case infixForm:
		return c.infix(s)
	case sliceForm, ellipsisForm:
		panic(mistake(s.span, "only a tensor can be sliced").cure("take one dimension, as in tensor.shape[0]"))
	}
	return constant(s.value)
}

// typed compiles an expression that must be of one type.
func (c *compiler) typed(s *syntax, wanted Type) *expression {
	e := c.compile(s)
	requireType(s, e.typ, wanted)
	return e
}

func requireType(s *syntax, found, wanted Type) {
	if found == wanted {
		return
	}
	written := brief(s.String())
	err := mistake(s.span, "%s is a %s, where a %s is needed", written, found, wanted)
	switch {
	case found == nullType:
		panic(err.cure("test for it with is null, or is not null"))
	case wanted == Boolean:
		panic(err.cure("compare it with something"))
	case wanted == Text && s.form == literalForm:
		panic(err.cure("put it in quotes"))
	case found == Text && s.form == literalForm:
		panic(err.cure("write it without quotes"))
	case found == Shape:
		panic(err.cure("take one dimension, as in %s[0]", written))
	}
	panic(err.cure("write a %s here", wanted))
}

// known is the value of an expression that must not depend on the model.
func (c *compiler) known(s *syntax, wanted Type) Value {
	e := c.typed(s, wanted)
	if e.variable {
		panic(mistake(s.span, "%s is not known before the query runs", brief(s.String())).cure("write the %s itself", wanted))
	}
	value := e.evaluate(nil)
	if !value.isKnown() {
		panic(mistake(s.span, "%s is undefined", brief(s.String())).cure("write the %s itself", wanted))
	}
	return value
}

func (c *compiler) whole(s *syntax) int64 {
	value := c.known(s, Number)
	if !value.isWhole() {
		panic(mistake(s.span, "%s is not a whole number below 2^53", brief(s.String())).cure("write one such as 10"))
	}
	return int64(value.number)
}

func (c *compiler) member(s *syntax) *expression {
	base := s.parts[0]
	switch {
	case isSelection(base):
		return c.pinnedField(s)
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
	if field.wantsScheme() {
		panic(noScheme(s, field))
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
	if field.measurement != nil {
		c.measurements = append(c.measurements, field.measurement)
	}
	if field.Cost == metric.Analysis {
		c.analysed = cmp.Or(c.analysed, &s.span)
	}
	if field.OfPair {
		c.compared = cmp.Or(c.compared, &s.span)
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
	return field != nil && field.OfPair && findField(ownNamespace+"."+word) != nil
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
	owner := c.operand(s.parts[0])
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

// dimension is one entry of a shape, or null if there is none at that place.
func (c *compiler) dimension(s *syntax) *expression {
	checkLayerList(s)
	shape := c.typed(s.parts[0], Shape)
	if len(s.parts) != 2 {
		panic(mistake(s.span, "a shape takes one index").cure("write it as in tensor.shape[0]"))
	}
	place := c.whole(s.parts[1])
	e := derive(Number, func(f *frame) Value {
		of := shape.evaluate(f)
		at := place
		if at < 0 {
			at += int64(len(of.shape))
		}
		if at < 0 || at >= int64(len(of.shape)) {
			return unknown(of)
		}
		return NumberValue(float64(of.shape[at]))
	}, shape)
	e.unit = metric.Count
	return e
}

func (c *compiler) shape(s *syntax) *expression {
	dimensions := make([]int64, len(s.parts))
	for i, part := range s.parts {
		if part.value.kind == textKind {
			panic(mistake(s.span, "a list of texts can only follow in").cure(`write it as in tensor.dtype in ["F16", "BF16"]`))
		}
		dimensions[i] = c.whole(part)
	}
	return constant(shapeValue(dimensions))
}

// unknown is the outcome of an operation that lacks an operand: pending if this one is, and otherwise null.
func unknown(operand Value) Value {
	if operand.kind == pendingKind {
		return pending
	}
	return Value{}
}

// hitScope names the two things that a row of values has beyond its tensor's fields. Before a search, they are pending.
func hitScope() *scope {
	of := func(typ Type, take func(*hit) Value) *expression {
		return &expression{typ: typ, terms: 1, variable: true, perRow: true, evaluate: func(f *frame) Value {
			if f.row.hit == nil {
				return pending
			}
			if typ == Number && isEstimate(f.row.node) {
				f.estimates++
			}
			return take(f.row.hit)
		}}
	}
	value := of(Number, func(found *hit) Value { return found.value })
	value.stored = true
	return &scope{aliases: map[string]*expression{
		valueName: value,
		indexName: of(Shape, func(found *hit) Value { return shapeValue(found.index) }),
	}}
}

func (c *compiler) within(inner *scope, compile func()) {
	outer := c.scope
	c.scope = inner
	compile()
	c.scope = outer
}
