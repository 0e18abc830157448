package schedule

import (
	"context"
	"slices"
	"sync"
)

// lane admits steps in order of priority, then of arrival, while it has slots and memory for them.
type lane struct {
	mu      sync.Mutex
	slots   int
	memory  int64
	waiting []*ticket
}

type ticket struct {
	urgency  urgency
	memory   int64
	admitted chan struct{}
}

func (l *lane) run(ctx context.Context, memory int64, step func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ticket := &ticket{urgency: urgencyOf(ctx), memory: memory, admitted: make(chan struct{})}
	l.join(ticket)
	defer l.leave(ticket)
	select {
	case <-ticket.admitted:
		return step()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l *lane) join(t *ticket) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = append(l.waiting, t)
	l.admit()
}

func (l *lane) leave(t *ticket) {
	l.mu.Lock()
	defer l.mu.Unlock()
	select {
	case <-t.admitted:
		l.slots++
		l.memory += t.memory
	default:
		l.waiting = slices.DeleteFunc(l.waiting, func(other *ticket) bool { return other == t })
	}
	l.admit()
}

// admit never lets a small step pass a large one that is ahead of it, which could wait for ever.
func (l *lane) admit() {
	for l.slots > 0 && len(l.waiting) > 0 {
		first, firstPriority := 0, l.waiting[0].urgency.priority()
		for i, t := range l.waiting {
			if priority := t.urgency.priority(); priority < firstPriority {
				first, firstPriority = i, priority
			}
		}
		next := l.waiting[first]
		if next.memory > l.memory {
			return
		}
		l.waiting = slices.Delete(l.waiting, first, first+1)
		l.slots--
		l.memory -= next.memory
		close(next.admitted)
	}
}
