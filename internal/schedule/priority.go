package schedule

import "context"

// Priority orders work: lower goes first.
type Priority int

// The order is fixed, from what the user points at to what nobody waits for.
const (
	Cursor Priority = iota
	Selection
	Visible
	Prefetch
	Analysis
	SavedQuery
	Background
)

// urgency is asked anew at each turn, because shared work rises when someone more urgent joins it.
type urgency interface{ priority() Priority }

func (p Priority) priority() Priority { return p }

type urgencyKey struct{}

// WithPriority gives all work done under the returned context a priority. The default is Selection.
func WithPriority(ctx context.Context, priority Priority) context.Context {
	return withUrgency(ctx, priority)
}

func withUrgency(ctx context.Context, of urgency) context.Context {
	return context.WithValue(ctx, urgencyKey{}, of)
}

func urgencyOf(ctx context.Context) urgency {
	if of, ok := ctx.Value(urgencyKey{}).(urgency); ok {
		return of
	}
	return Selection
}
