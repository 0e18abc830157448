package tql

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// The limits on a query.
const (
	LongestQuery = 64 << 10 // bytes
	DeepestQuery = 64       // levels of nesting
)

var (
	stageWords = []string{"where", "sort", "top", "select", "group"}
	// keywords cannot begin an operand.
	keywords = slices.Concat(stageWords, strings.Fields("and or not in like is by as asc desc"))

	constants = map[string]Value{
		"true": TruthValue(true), "True": TruthValue(true), "false": TruthValue(false), "False": TruthValue(false),
		"null": {}, "None": {},
	}
	// foreignWords are SQL's and pandas', with what TQL has instead.
	foreignWords = map[string]string{
		"order": "sort", "limit": "top", "head": "top", "take": "top", "filter": "where", "having": "where",
		"groupby": "group by", "between": "in a..b", "contains": "like", "matches": "like",
	}
)

type parser struct {
	tokens  []token
	at      int
	nesting int
}

func parse(text string) *pipeline {
	if len(text) > LongestQuery {
		panic(mistake(Span{}, "the query is %s long, and the limit is %s",
			humanize.IBytes(uint64(len(text))), humanize.IBytes(LongestQuery)).
			cure("shorten it: a glob can stand for many names"))
	}
	p := &parser{tokens: lex(text)}
	if p.peek().kind == endToken {
		panic(mistake(Span{}, "the query is empty").cure("try tensor.absmax > 10, or top 10 by tensor.parameters"))
	}
	query := &pipeline{}
	if p.sees(stageWords...) {
		query.stages = p.stage()
	} else {
		query.head = p.expression()
	}
	for p.accept("|") {
		if query.stages = append(query.stages, p.stage()...); len(query.stages) > DeepestQuery {
			panic(mistake(p.last(), "the query has more than %d stages", DeepestQuery).cure("join conditions with and"))
		}
	}
	if p.sees(stageWords...) {
		panic(mistake(p.peek().span, "%s begins a new stage", p.peek().text).cure("put a | before it"))
	}
	if p.peek().kind != endToken {
		panic(p.unexpected("an operator, a | or the end"))
	}
	return query
}

func (p *parser) peek() token {
	next := p.tokens[p.at]
	if next.kind == brokenToken {
		panic(next.problem)
	}
	return next
}

// ahead is the token that lies so many places after the next.
func (p *parser) ahead(places int) token { return p.tokens[min(p.at+places, len(p.tokens)-1)] }

func (p *parser) last() Span { return p.tokens[p.at-1].span }

func (p *parser) sees(texts ...string) bool { return slices.Contains(texts, p.peek().text) }

func (p *parser) accept(text string) bool {
	found := p.sees(text)
	if found {
		p.at++
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		panic(p.unexpected(text))
	}
}

func (p *parser) unexpected(wanted string) *Error {
	next := p.peek()
	if next.kind == endToken {
		return mistake(next.span, "the query ends too soon").cure("add %s", wanted)
	}
	err := mistake(next.span, "%s cannot stand here", brief(next.text))
	lower := strings.ToLower(next.text)
	switch {
	case foreignWords[lower] != "":
		return err.cure("TQL's word is %s", foreignWords[lower])
	case lower != next.text && slices.Contains(keywords, lower):
		return err.cure("write %s, in lower case", lower)
	case next.text == "...":
		return err.cure("write .. for a range; ... stands for whole axes in a slice")
	case next.value.kind == numberKind && next.text[0] == '.':
		return err.cure(`put a path in quotes, as in model["layer.12"]`)
	case multiples[next.text] > 0 && p.at > 0 && p.tokens[p.at-1].value.kind == numberKind:
		return err.cure("join a size to its number, as in 10%s", next.text)
	}
	return err.cure("write %s", wanted)
}

// stage returns two for a group that a select follows.
func (p *parser) stage() []stageSyntax {
	if !p.sees(stageWords...) {
		panic(p.unexpected("a stage (where, sort, top, select or group by), or join conditions with or"))
	}
	stage := stageSyntax{word: p.peek().text, span: p.peek().span}
	p.at++
	switch stage.word {
	case "where":
		stage.items = []item{{syntax: p.expression()}}
	case "sort":
		p.accept("by")
		stage.items = p.items(p.direction)
	case "top":
		if stage.count = p.operand(atomLevel); p.accept("by") {
			stage.items = p.items(p.direction)
		}
	case "select":
		stage.items = p.items(p.alias)
	case "group":
		p.expect("by")
		if stage.items = p.items(p.alias); p.sees("select") {
			return append([]stageSyntax{stage}, p.stage()...)
		}
	}
	return []stageSyntax{stage}
}

func (p *parser) items(finish func(*item)) []item {
	var items []item
	for more := true; more; more = p.accept(",") {
		next := item{syntax: p.expression()}
		finish(&next)
		items = append(items, next)
	}
	return items
}

func (p *parser) direction(key *item) {
	if p.sees("asc", "desc") {
		key.direction = p.peek().text
		p.at++
	}
}

func (p *parser) alias(column *item) {
	if !p.accept("as") {
		return
	}
	name := p.peek()
	if _, isConstant := constants[name.text]; name.kind != wordToken || isConstant || slices.Contains(keywords, name.text) {
		panic(p.unexpected("a name for the column"))
	}
	column.alias, column.aliasSpan = name.text, name.span
	p.at++
}

func (p *parser) expression() *syntax { return p.nested(orLevel) }

// nested stands in every cycle of the recursion, so that brackets alone cannot exhaust the stack.
func (p *parser) nested(level int) *syntax {
	if p.nesting++; p.nesting > DeepestQuery {
		panic(tooDeep(p.peek().span))
	}
	defer func() { p.nesting-- }()
	return p.operand(level)
}

func tooDeep(at Span) *Error {
	return mistake(at, "the query nests more than %d deep", DeepestQuery).cure("write it with fewer brackets")
}

// finish completes an expression that began at first, and whose last token has just been taken.
func (p *parser) finish(s *syntax, first Span) *syntax {
	s.span = first.through(p.last())
	for _, part := range s.parts {
		if part != nil {
			s.depth = max(s.depth, part.depth+1)
		}
	}
	if s.depth > DeepestQuery {
		panic(tooDeep(p.last()))
	}
	return s
}

// operand reads an expression whose operators bind at least as tightly as level.
func (p *parser) operand(level int) *syntax {
	first := p.peek()
	switch {
	case level == atomLevel:
		return p.suffixes(p.atom(), first.span)
	case level == notLevel && p.accept("not"), level == signLevel && (p.accept("-") || p.accept("+")):
		return p.finish(&syntax{form: prefixForm, word: first.text, parts: []*syntax{p.nested(level)}}, first.span)
	}
	chain := &syntax{form: infixForm, parts: []*syntax{p.operand(level + 1)}}
	for sign := p.operator(level); sign != ""; sign = p.operator(level) {
		chain.signs = append(chain.signs, sign)
		if level == powerLevel {
			chain.parts = append(chain.parts, p.nested(signLevel))
		} else {
			chain.parts = append(chain.parts, p.operand(level+1))
		}
	}
	if len(chain.signs) == 0 {
		return chain.parts[0]
	}
	return p.finish(chain, first.span)
}

// operator takes the next one if it is of the given precedence, and otherwise returns "".
func (p *parser) operator(level int) string {
	one := p.peek().text
	for _, sign := range []string{one + " " + p.ahead(1).text, one} {
		if found, known := levelOf[sign]; known && found == level {
			p.at += 1 + strings.Count(sign, " ")
			return sign
		}
	}
	return ""
}

func (p *parser) atom() *syntax {
	first := p.peek()
	constant, isConstant := constants[first.text]
	switch {
	case first.kind == literalToken:
		return p.literal()
	case isConstant:
		p.at++
		return &syntax{form: literalForm, span: first.span, word: first.text, value: constant}
	case first.kind == wordToken && !slices.Contains(keywords, first.text):
		p.at++
		return &syntax{form: nameForm, span: first.span, word: first.text}
	case p.accept("["):
		return p.finish(&syntax{form: listForm, parts: p.list("]", p.expression)}, first.span)
	case p.accept("("):
		parts := p.list(")", p.expression)
		if len(parts) == 1 && p.tokens[p.at-2].text != "," {
			return parts[0]
		}
		return p.finish(&syntax{form: listForm, parts: parts}, first.span)
	}
	panic(p.unexpected("a field, a number or a text in quotes"))
}

// literal takes a % with no operand after it as a percentage.
func (p *parser) literal() *syntax {
	first := p.peek()
	s := &syntax{form: literalForm, word: first.text, value: first.value}
	p.at++
	if first.value.kind == numberKind && p.sees("%") && !beginsOperand(p.ahead(1)) {
		p.at++
		s.word, s.value = s.word+"%", NumberValue(first.value.number/100)
	}
	return p.finish(s, first.span)
}

func beginsOperand(t token) bool {
	isName := t.kind == wordToken && !slices.Contains(keywords, t.text)
	return isName || t.kind == literalToken || slices.Contains([]string{"(", "-", "+"}, t.text)
}

func (p *parser) list(closing string, entry func() *syntax) []*syntax {
	var entries []*syntax
	for !p.accept(closing) {
		entries = append(entries, entry())
		if !p.accept(",") {
			p.expect(closing)
			break
		}
	}
	return entries
}

func (p *parser) suffixes(base *syntax, first Span) *syntax {
	for {
		next := &syntax{parts: []*syntax{base}}
		switch {
		case p.accept("."):
			if p.peek().kind != wordToken {
				panic(p.unexpected("a field's name after the dot"))
			}
			next.form, next.word = memberForm, p.peek().text
			p.at++
		case p.accept("("):
			next.form, next.parts = callForm, append(next.parts, p.list(")", p.argument)...)
		case p.accept("["):
			next.form, next.parts = subscriptForm, append(next.parts, p.list("]", p.subscript)...)
		default:
			return base
		}
		base = p.finish(next, first)
	}
}

func (p *parser) argument() *syntax {
	if p.sees(axisWords...) && p.ahead(1).text == "=" {
		panic(noAxes(p.peek().span))
	}
	return p.expression()
}

func (p *parser) subscript() *syntax {
	first := p.peek().span
	if p.accept("...") {
		return &syntax{form: ellipsisForm, span: first, word: "..."}
	}
	var bounds [3]*syntax
	for i := range bounds {
		if !p.sees(":", ",", "]") {
			bounds[i] = p.expression()
		}
		if i < len(bounds)-1 && p.accept(":") {
			continue
		}
		if i > 0 {
			break
		}
		if bounds[0] == nil {
			panic(p.unexpected("a coordinate or a slice"))
		}
		return bounds[0]
	}
	return p.finish(&syntax{form: sliceForm, parts: bounds[:]}, first)
}
