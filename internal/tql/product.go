package tql

import (
	"slices"
	"strings"
)

// Multiplication is one @ of an expression. Each part is a reference that Resolve finds.
type Multiplication struct {
	Left, Right Factor
	Result      string
}

// Factor is one side of an @.
type Factor struct {
	// Reference leaves out any .T at the factor's end. Transposed says that there was one.
	Reference  string
	Transposed bool
}

// Multiplications lists each @ of a reference that Resolve has accepted, after those that it builds on.
func Multiplications(reference string) (list []Multiplication, err error) {
	text, isExpression := strings.CutPrefix(reference, ReferencePrefix)
	if !isExpression {
		return nil, nil
	}
	defer catch(text, &err)
	return appendMultiplications(nil, parse(text).head), nil
}

func appendMultiplications(list []Multiplication, s *syntax) []Multiplication {
	if s == nil {
		return list
	}
	for i, part := range s.parts {
		list = appendMultiplications(list, part)
		if s.form != infixForm || i == 0 || s.signs[i-1] != "@" {
			continue
		}
		next := Multiplication{Left: factorOf(s.firstParts(i)), Right: factorOf(part), Result: referenceTo(s.firstParts(i + 1))}
		if !slices.Contains(list, next) {
			list = append(list, next)
		}
	}
	return list
}

// firstParts is the start of a chain of operators, which is evaluated from the left.
func (s *syntax) firstParts(count int) *syntax {
	if count == 1 {
		return s.parts[0]
	}
	return &syntax{form: infixForm, parts: s.parts[:count], signs: s.signs[:count-1]}
}

func factorOf(s *syntax) Factor {
	transposed := false
	for s.form == memberForm && s.word == "T" {
		s, transposed = s.parts[0], !transposed
	}
	return Factor{Reference: referenceTo(s), Transposed: transposed}
}
