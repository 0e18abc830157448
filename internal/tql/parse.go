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
