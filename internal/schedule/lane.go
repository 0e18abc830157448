package schedule

import (
	"context"
	"slices"
	"time"
)

// lane admits steps in order of priority, then of arrival, while it has slots and memory for them. The scheduler's
// lock guards it.
type lane struct {
	scheduler *Scheduler
	slots     int
	isNetwork bool

	waiting, running []*ticket
	held             int64 // by the running steps
}

// ticket is one goroutine's place in a lane, for one step or for several in a row.
type ticket struct {
	lane     *lane
	origin   origin
	memory   int64
	admitted chan struct{}

	queuedAt time.Time
	// These are set on admission.
	startedAt time.Time
	priority  Priority
	job       *Job
}

func (l *lane) ticket(ctx context.Context, memory int64) *ticket {
	return &ticket{lane: l, origin: originOf(ctx), memory: memory, admitted: make(chan struct{}, 1)}
}

func (l *lane) run(ctx context.Context, memory int64, step func() error) error {
	t := l.ticket(ctx, memory)
	defer t.leave()
	if err := t.await(ctx); err != nil {
		return err
	}
	return step()
}

// await ends the ticket's step, if it has one, and waits for its next turn. Doing both at once keeps less urgent work
// from slipping in between two steps.
func (t *ticket) await(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	l, s := t.lane, t.lane.scheduler
	s.mu.Lock()
	now := time.Now()
	l.remove(t, now)
	t.queuedAt = now
	l.waiting = append(l.waiting, t)
	s.activity.list(t.origin, now)
	l.admit(now)
	s.mu.Unlock()

	select {
	case <-t.admitted:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (t *ticket) leave() {
	l, s := t.lane, t.lane.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	l.remove(t, now)
	l.admit(now)
}

func (l *lane) remove(t *ticket, now time.Time) {
	if place := slices.Index(l.running, t); place >= 0 {
		l.running = slices.Delete(l.running, place, place+1)
		l.held -= t.memory
		l.scheduler.activity.book(t, now)
	} else if place := slices.Index(l.waiting, t); place >= 0 {
		l.waiting = slices.Delete(l.waiting, place, place+1)
	}
}

// admit never lets a small step pass a large one that is ahead of it, which could wait for ever.
func (l *lane) admit(now time.Time) {
	memory := &l.scheduler.memory
	for len(l.waiting) > 0 && len(l.running) <= l.slots {
		place, priority, job := l.mostUrgent()
		next := l.waiting[place]
		if !l.hasSlotFor(priority) || l.held+next.memory > memory.budget {
			break
		}
		l.waiting = slices.Delete(l.waiting, place, place+1)
		l.running = append(l.running, next)
		l.held += next.memory
		next.startedAt, next.priority, next.job = now, priority, job
		next.admitted <- struct{}{}
	}
	if !l.isNetwork {
		memory.reserveForSteps(l.held)
	}
}

func (l *lane) mostUrgent() (place int, priority Priority, job *Job) {
	for i, t := range l.waiting {
		if claimed, claimant := t.origin.claim(); i == 0 || claimed < priority {
			place, priority, job = i, claimed, claimant
		}
	}
	return place, priority, job
}

// hasSlotFor gives what the user waits for one slot more than there are cores, if less urgent work holds one of them.
// A step cannot be interrupted, and one that reads from a slow disk is not short.
func (l *lane) hasSlotFor(priority Priority) bool {
	if len(l.running) < l.slots {
		return true
	}
	isLessUrgent := func(t *ticket) bool { return t.priority > priority }
	return !l.isNetwork && priority <= Visible && slices.ContainsFunc(l.running, isLessUrgent)
}
