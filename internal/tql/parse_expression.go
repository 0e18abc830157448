package tql

import (
	"slices"
	"strings"
)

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
