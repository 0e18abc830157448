package tql

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"tensormorph/internal/fault"
)

// Span is a stretch of a query's text, in bytes.
type Span struct {
	From, To int
}

func (s Span) through(last Span) Span { return Span{s.From, last.To} }

// Error is a mistake in a query. It wraps a fault.Error whose subject is the line and the column.
type Error struct {
	Text        string // the whole query
	Span        Span
	Cause, Cure string
	// EarlierLines is the number of lines before the query, in a file or a stream that holds several.
	EarlierLines int
}

func mistake(at Span, format string, args ...any) *Error {
	return &Error{Span: at, Cause: fmt.Sprintf(format, args...)}
}

func (e *Error) cure(format string, args ...any) *Error {
	e.Cure = fmt.Sprintf(format, args...)
	return e
}

// mistakeOf places another package's refusal in the query.
func mistakeOf(at Span, err error) *Error {
	known := fault.From(err)
	return &Error{Span: at, Cause: known.Cause, Cure: known.Cure}
}

// Place is where the mistake begins. Lines and columns count from 1, the columns in characters.
func (e *Error) Place() (line, column int) {
	before := e.Text[:e.Span.From]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	return e.EarlierLines + strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[lineStart:]) + 1
}

// Line cuts the line on which the mistake begins into what precedes it, the mistake, and the rest.
func (e *Error) Line() (before, wrong, after string) {
	start := strings.LastIndexByte(e.Text[:e.Span.From], '\n') + 1
	rest, _, _ := strings.Cut(e.Text[e.Span.From:], "\n")
	rest = strings.TrimSuffix(rest, "\r")
	length := min(len(rest), e.Span.To-e.Span.From)
	return e.Text[start:e.Span.From], rest[:length], rest[length:]
}

func (e *Error) Error() string { return e.Unwrap().Error() }

func (e *Error) Unwrap() error {
	line, column := e.Place()
	return &fault.Error{Subject: fmt.Sprintf("line %d, column %d", line, column), Cause: e.Cause, Cure: e.Cure}
}

// catch ends a parse, a compilation or a binding, whose recursion is left by panicking with the first Error.
func catch(text string, err *error) {
	switch thrown := recover().(type) {
	case nil:
	case *Error:
		thrown.Text, *err = text, thrown
	default:
		panic(thrown)
	}
}

// brief keeps a quotation from a query short enough for a message.
func brief(text string) string {
	const longest = 60
	if characters := []rune(text); len(characters) > longest {
		return string(characters[:longest]) + "…"
	}
	return text
}
