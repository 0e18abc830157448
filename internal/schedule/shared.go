package schedule

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"

	"tensormorph/internal/progress"
)

// Shared does equal requests once. The work runs at the priority of the most urgent caller that waits for it,
// and is cancelled when the last of them leaves. The zero Shared is ready for use.
type Shared[K comparable, V any] struct {
	mu    sync.Mutex
	calls map[K]*call[V]
}

type call[V any] struct {
	mu      sync.Mutex
	callers []origin

	cancel context.CancelFunc
	done   chan struct{}
	value  V
	err    error
}

// claim is that of the most urgent caller, whose job the work is booked to.
func (c *call[V]) claim() (priority Priority, job *Job) {
	c.mu.Lock()
	defer c.mu.Unlock()
	priority = Background
	for i, caller := range c.callers {
		if claimed, claimant := caller.claim(); i == 0 || claimed < priority {
			priority, job = claimed, claimant
		}
	}
	return priority, job
}

// CountRead passes the bytes on to that job.
func (c *call[V]) CountRead(bytes int64) {
	if _, job := c.claim(); job != nil {
		job.CountRead(bytes)
	}
}

// Do returns the result of work, or of the work already under way for key.
func (s *Shared[K, V]) Do(ctx context.Context, key K, work func(context.Context) (V, error)) (V, error) {
	caller := originOf(ctx)
	shared, isOwn := s.join(key, caller, work)
	defer s.leave(key, shared, caller)
	select {
	case <-shared.done:
		// Another's work reads through that caller's files, which it may have closed since it left.
		if !isOwn && (errors.Is(shared.err, fs.ErrClosed) || errors.Is(shared.err, context.Canceled)) {
			s.forget(key, shared)
			return s.Do(ctx, key, work)
		}
		return shared.value, shared.err
	case <-ctx.Done():
		var none V
		return none, ctx.Err()
	}
}

func (s *Shared[K, V]) forget(key K, failed *call[V]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.calls[key] == failed {
		delete(s.calls, key)
	}
}

func (s *Shared[K, V]) join(key K, caller origin, work func(context.Context) (V, error)) (_ *call[V], isOwn bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if shared, ok := s.calls[key]; ok {
		shared.mu.Lock()
		defer shared.mu.Unlock()
		shared.callers = append(shared.callers, caller)
		return shared, false
	}
	ctx, cancel := context.WithCancel(context.Background())
	shared := &call[V]{callers: []origin{caller}, cancel: cancel, done: make(chan struct{})}
	if s.calls == nil {
		s.calls = map[K]*call[V]{}
	}
	s.calls[key] = shared
	go func() {
		defer close(shared.done)
		shared.value, shared.err = work(progress.WithReadCounter(withOrigin(ctx, shared), shared))
	}()
	return shared, true
}

func (s *Shared[K, V]) leave(key K, shared *call[V], caller origin) {
	s.mu.Lock()
	defer s.mu.Unlock()
	shared.mu.Lock()
	defer shared.mu.Unlock()
	place := slices.Index(shared.callers, caller)
	shared.callers = slices.Delete(shared.callers, place, place+1)
	if len(shared.callers) == 0 {
		shared.cancel()
		if s.calls[key] == shared {
			delete(s.calls, key)
		}
	}
}
