package tql

import "tensormorph/internal/metric"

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
	// plugins is nil until the query is bound.
	plugins     Plugins
	namesPlugin bool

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
	// sourceChecks refuse a source that lacks what was named: a morph, one of its parents, or plugins.
	sourceChecks []func(Source)
	// namesExpert says that a field of the rows was expert.index.
	namesExpert bool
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
