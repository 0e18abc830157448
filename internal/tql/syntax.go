package tql

import (
	"strconv"
	"strings"
)

type form uint8

const (
	literalForm   form = iota
	nameForm           // word
	memberForm         // parts[0].word
	callForm           // parts[0](parts[1:]…)
	subscriptForm      // parts[0][parts[1:]…]
	sliceForm          // parts[0]:parts[1]:parts[2], of which any may be nil
	ellipsisForm       // ... among subscripts
	listForm           // [parts…]
	prefixForm         // word parts[0]
	infixForm          // parts[0] signs[0] parts[1] signs[1] parts[2]…, all of one precedence
)

// The precedences, from the loosest.
const (
	orLevel = iota
	andLevel
	notLevel
	comparisonLevel
	rangeLevel
	sumLevel
	productLevel
	signLevel
	powerLevel
	atomLevel
)

var levelOf = map[string]int{
	"or": orLevel, "and": andLevel,
	"==": comparisonLevel, "!=": comparisonLevel, "<": comparisonLevel, "<=": comparisonLevel,
	">": comparisonLevel, ">=": comparisonLevel, "in": comparisonLevel, "not in": comparisonLevel,
	"like": comparisonLevel, "not like": comparisonLevel, "is": comparisonLevel, "is not": comparisonLevel,
	"..": rangeLevel, "+": sumLevel, "-": sumLevel,
	"*": productLevel, "/": productLevel, "//": productLevel, "%": productLevel, "@": productLevel,
	"**": powerLevel,
}

// syntax is an expression as it was written.
type syntax struct {
	form  form
	span  Span
	word  string // also a literal's spelling
	value Value
	parts []*syntax
	signs []string
	depth int
}

// stageSyntax is one step of a pipeline.
type stageSyntax struct {
	word  string // where, sort, top, select or group
	span  Span
	count *syntax // of top
	items []item
}

// item is an entry of a stage's list.
type item struct {
	*syntax
	alias     string
	aliasSpan Span
	direction string // asc, desc or empty
}

// pipeline is a whole query. Its head is nil if it begins with a stage.
type pipeline struct {
	head   *syntax
	stages []stageSyntax
}

func (s *syntax) level() int {
	switch {
	case s.form == infixForm:
		return levelOf[s.signs[0]]
	case s.form == prefixForm && s.word == "not":
		return notLevel
	case s.form == prefixForm:
		return signLevel
	}
	return atomLevel
}

func (s *syntax) isName(word string) bool { return s.form == nameForm && s.word == word }

// contains reports whether the expression or any within it passes the test.
func (s *syntax) contains(test func(*syntax) bool) bool {
	if s == nil {
		return false
	}
	for _, part := range s.parts {
		if part.contains(test) {
			return true
		}
	}
	return test(s)
}

// needsBrackets reports whether part number i would be read otherwise without them.
func (s *syntax) needsBrackets(i int) bool {
	inner := s.parts[i].level()
	switch s.form {
	case infixForm:
		return inner <= s.level()
	case prefixForm:
		return inner < s.level()
	case memberForm, callForm, subscriptForm:
		return i == 0 && inner < atomLevel
	}
	return false
}

// String writes the expression in one standard way, which names its column. The tensor's own fields lose their prefix.
func (s *syntax) String() string {
	if s == nil {
		return ""
	}
	parts := make([]string, len(s.parts))
	for i, part := range s.parts {
		if parts[i] = part.String(); part != nil && s.needsBrackets(i) {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	switch s.form {
	case memberForm:
		if s.parts[0].isName(ownNamespace) {
			return s.word
		}
		return parts[0] + "." + s.word
	case callForm:
		return parts[0] + "(" + strings.Join(parts[1:], ", ") + ")"
	case subscriptForm:
		return parts[0] + "[" + strings.Join(parts[1:], ", ") + "]"
	case sliceForm:
		if s.parts[2] == nil {
			parts = parts[:2]
		}
		return strings.Join(parts, ":")
	case listForm:
		return "[" + strings.Join(parts, ", ") + "]"
	case prefixForm:
		if s.word == "not" {
			return "not " + parts[0]
		}
		return s.word + parts[0]
	case infixForm:
		for i, sign := range s.signs {
			parts[i] += " " + sign
		}
		return strings.Join(parts, " ")
	}
	if s.value.kind == textKind {
		return strconv.Quote(s.value.text)
	}
	return s.word
}
