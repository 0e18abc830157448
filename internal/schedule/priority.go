package schedule

import (
	"cmp"
	"context"
)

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

	// Priorities is how many there are.
	Priorities = int(Background) + 1
)

// origin says for whom work is done. It is asked anew at each turn, because shared work rises when someone more
// urgent joins it.
type origin interface {
	// claim gives a nil job for work that has none.
	claim() (Priority, *Job)
}

// scope is the origin that WithPriority and Begin give a context.
type scope struct {
	outer    origin   // nil if nothing further out has set a priority
	priority Priority // the most urgent that work within may be
	isSet    bool     // false for a job that leaves the priority to the work within it
	job      *Job
}

func (s *scope) claim() (Priority, *Job) {
	if s.outer == nil {
		return s.priority, s.job
	}
	priority, job := s.outer.claim()
	return max(priority, s.priority), cmp.Or(s.job, job)
}

var unscoped = &scope{priority: Selection}

type originKey struct{}

// WithPriority gives the work under the returned context a priority, unless the context has a less urgent one: a tile
// that is drawn for a report is as urgent as the report. Work that was given none runs at Selection.
func WithPriority(ctx context.Context, priority Priority) context.Context {
	outer := originOf(ctx)
	if open, is := outer.(*scope); is && !open.isSet {
		return withOrigin(ctx, &scope{priority: priority, isSet: true, job: open.job})
	}
	return withOrigin(ctx, &scope{outer: outer, priority: priority, isSet: true})
}

func withJob(ctx context.Context, job *Job) context.Context {
	outer := originOf(ctx)
	if open, is := outer.(*scope); is && !open.isSet {
		return withOrigin(ctx, &scope{priority: Selection, job: job})
	}
	return withOrigin(ctx, &scope{outer: outer, priority: Cursor, isSet: true, job: job})
}

func withOrigin(ctx context.Context, of origin) context.Context {
	return context.WithValue(ctx, originKey{}, of)
}

func originOf(ctx context.Context) origin {
	if of, ok := ctx.Value(originKey{}).(origin); ok {
		return of
	}
	return unscoped
}

func jobOf(ctx context.Context) *Job {
	_, job := originOf(ctx).claim()
	return job
}
