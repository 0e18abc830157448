package tql

import (
	"slices"
	"strings"
)

// CompileCondition is Compile for a condition that one tensor meets or fails by its own place and statistics.
func CompileCondition(text string) (*Query, error) {
	query, err := Compile(text)
	if err != nil {
		return nil, err
	}
	refusal := &Error{Text: text, Span: Span{0, len(text)}}
	head := query.written.head
	switch {
	case head == nil || isSelection(head) || len(query.written.stages) > 0 || !query.IsFilter():
		refusal.Cause = "this is not a condition on one tensor"
	case len(query.pinned) > 0:
		refusal.Cause = "this condition cannot name another tensor"
	case query.compared != nil:
		refusal.Span, refusal.Cause = *query.compared, "this needs a comparison of two models"
	case query.analysed != nil:
		refusal.Span, refusal.Cause = *query.analysed, "this needs more than a tensor's statistics"
	default:
		return query, nil
	}
	return nil, refusal.cure("write one such as run.nan_count > 0")
}

// Shows reports whether a field, given with its namespace, is among the result's columns. Without a select, those
// are the name, the type, the shape and the fields that the query names.
func (q *Query) Shows(field string) bool {
	id := strings.TrimPrefix(field, ownNamespace+".")
	return slices.ContainsFunc(q.columns, func(shown column) bool { return shown.id == id })
}
