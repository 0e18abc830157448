package tql

import (
	"cmp"
	"strings"

	"tensormorph/internal/api"
)

var symbols = map[string]string{
	"or": "∨", "and": "∧", "not": "¬", "==": "=", "!=": "≠", "<=": "≤", ">=": "≥", "in": "∈", "not in": "∉",
	"-": "−", "*": "×", "@": "⋅", "/": "÷", "%": "mod", "//": "div", "asc": "↑", "desc": "↓",
}

// fences are the functions that are written around their argument.
var fences = map[string][2]string{"abs": {"|", "|"}, "floor": {"⌊", "⌋"}, "ceil": {"⌈", "⌉"}}

// Notation typesets the query.
func (q *Query) Notation() api.Notation {
	var steps []api.Notation
	if q.written.head != nil {
		steps = append(steps, typeset(q.written.head))
	}
	for _, next := range q.written.stages {
		steps = append(steps, typesetStage(next))
	}
	return element("mrow", separated(steps, leaf("mo", "▸"))...)
}

func leaf(tag, text string) api.Notation {
	return api.Notation{Tag: tag, Text: text, Children: []api.Notation{}}
}

func element(tag string, children ...api.Notation) api.Notation {
	return api.Notation{Tag: tag, Children: append([]api.Notation{}, children...)}
}

func space() api.Notation { return element("mspace") }

func sign(written string) api.Notation { return leaf("mo", cmp.Or(symbols[written], written)) }

func separated(entries []api.Notation, by api.Notation) []api.Notation {
	var all []api.Notation
	for i, entry := range entries {
		if i > 0 {
			all = append(all, by)
		}
		all = append(all, entry)
	}
	return all
}

func fenced(opening string, inside api.Notation, closing string) api.Notation {
	return element("mrow", leaf("mo", opening), inside, leaf("mo", closing))
}

func typesetList(parts []*syntax) api.Notation {
	entries := make([]api.Notation, len(parts))
	for i, part := range parts {
		entries[i] = typeset(part)
	}
	return element("mrow", separated(entries, leaf("mo", ","))...)
}

func typesetStage(s stageSyntax) api.Notation {
	parts := []api.Notation{leaf("mtext", s.word), space()}
	if s.count != nil {
		parts = append(parts, typeset(s.count), space())
	}
	if s.word == "group" || (s.count != nil && len(s.items) > 0) {
		parts = append(parts, leaf("mtext", "by"), space())
	}
	entries := make([]api.Notation, len(s.items))
	for i, one := range s.items {
		switch entries[i] = typeset(one.syntax); {
		case one.alias != "":
			entries[i] = element("mrow", leaf("mi", one.alias), leaf("mo", "≔"), entries[i])
		case one.direction != "":
			entries[i] = element("mrow", entries[i], sign(one.direction))
		}
	}
	return element("mrow", append(parts, separated(entries, leaf("mo", ","))...)...)
}

func typesetPart(s *syntax, i int) api.Notation {
	// ¬ binds tightly to the eye, where not binds loosely.
	if s.needsBrackets(i) || (s.level() == notLevel && s.parts[i].form == infixForm) {
		return fenced("(", typeset(s.parts[i]), ")")
	}
	return typeset(s.parts[i])
}

func typeset(s *syntax) api.Notation {
	switch s.form {
	case nameForm:
		return leaf("mi", s.word)
	case memberForm:
		return typesetMember(s)
	case callForm:
		return typesetCall(s)
	case subscriptForm:
		if s.parts[0].isName(modelName) {
			return leaf("mi", s.parts[1].value.text)
		}
		return element("msub", typesetPart(s, 0), typesetList(s.parts[1:]))
	case sliceForm:
		return leaf("mn", s.String())
	case listForm:
		return fenced("(", typesetList(s.parts), ")")
	case prefixForm:
		return element("mrow", sign(s.word), typesetPart(s, 0))
	case infixForm:
		return typesetChain(s)
	}
	switch s.value.kind {
	case textKind:
		return leaf("mtext", "“"+s.value.text+"”")
	case numberKind:
		return leaf("mn", s.word)
	}
	return leaf("mtext", strings.ToLower(s.word))
}

func typesetMember(s *syntax) api.Notation {
	switch base := s.parts[0]; {
	case base.isName(ownNamespace):
		return leaf("mi", s.word)
	case base.form == nameForm:
		return leaf("mi", base.word+"."+s.word)
	case s.word == "T":
		return element("msup", typesetPart(s, 0), leaf("mo", "⊤"))
	}
	return element("mrow", typesetPart(s, 0), leaf("mi", "."+s.word))
}

func typesetCall(s *syntax) api.Notation {
	callee, arguments := s.parts[0], typesetList(s.parts[1:])
	switch _, method, _ := methodOf(s); method {
	case "lowrank":
		return element("msub", fenced("[", typeset(callee.parts[0]), "]"), arguments)
	case "quantize":
		return element("mrow", element("msub", leaf("mi", "Q"), arguments), fenced("(", typeset(callee.parts[0]), ")"))
	}
	if callee.form == nameForm {
		if fence, isFence := fences[callee.word]; isFence {
			return fenced(fence[0], arguments, fence[1])
		}
		switch callee.word {
		case "sqrt":
			return element("msqrt", arguments)
		case "sum":
			return element("mrow", leaf("mo", "∑"), fenced("(", arguments, ")"))
		}
	}
	return element("mrow", typesetPart(s, 0), fenced("(", arguments, ")"))
}

func typesetChain(s *syntax) api.Notation {
	switch {
	case s.level() == rangeLevel:
		return fenced("[", typesetList(s.parts), "]")
	case s.level() == powerLevel:
		return element("msup", typesetPart(s, 0), typeset(s.parts[1]))
	case len(s.signs) == 1 && s.signs[0] == "/":
		return element("mfrac", typeset(s.parts[0]), typeset(s.parts[1]))
	}
	parts := []api.Notation{typesetPart(s, 0)}
	for i, written := range s.signs {
		operand := typesetPart(s, i+1)
		if next := s.parts[i+1]; next.form == listForm && strings.HasSuffix(written, "in") {
			operand = fenced("{", typesetList(next.parts), "}")
		}
		parts = append(parts, sign(written), operand)
	}
	return element("mrow", parts...)
}
