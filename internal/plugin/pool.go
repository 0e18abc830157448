package plugin

import (
	"context"
	"sync"
	"time"
)

// idleLife is how long a plugin that gets no calls keeps its instances.
const idleLife = time.Minute

// pool knows all of a plugin's instances, and lets only so many calls in at once.
type pool struct {
	seats chan struct{}

	mu      sync.Mutex
	running map[Instance]struct{} // nil once the pool is closed
	idle    []Instance
	reaper  *time.Timer
}

func newPool(seats int) *pool {
	return &pool{seats: make(chan struct{}, seats), running: map[Instance]struct{}{}}
}

func (p *pool) enter(ctx context.Context) error {
	select {
	case p.seats <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *pool) leave() { <-p.seats }

func (p *pool) start(ctx context.Context, start func(context.Context) (Instance, error)) (Instance, error) {
	if p.isClosed() {
		return nil, errClosed
	}
	instance, err := start(ctx)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running == nil {
		instance.Close()
		return nil, errClosed
	}
	p.running[instance] = struct{}{}
	return instance, nil
}

// takeIdle returns the instance that was used last, or nil.
func (p *pool) takeIdle() (instance Instance) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		instance, p.idle = p.idle[last], p.idle[:last]
	}
	return instance
}

func (p *pool) putIdle(instance Instance) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if instance == nil || p.running == nil {
		return
	}
	p.idle = append(p.idle, instance)
	if p.reaper == nil {
		p.reaper = time.AfterFunc(idleLife, p.discardIdle)
	} else {
		p.reaper.Reset(idleLife)
	}
}

func (p *pool) discardIdle() {
	for instance := p.takeIdle(); instance != nil; instance = p.takeIdle() {
		p.discard(instance)
	}
}

func (p *pool) discard(instance Instance) {
	p.mu.Lock()
	delete(p.running, instance)
	p.mu.Unlock()
	instance.Close()
}

func (p *pool) isClosed() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.running == nil
}

func (p *pool) close() {
	p.mu.Lock()
	running := p.running
	p.running, p.idle = nil, nil
	if p.reaper != nil {
		p.reaper.Stop()
	}
	p.mu.Unlock()
	for instance := range running {
		instance.Close()
	}
}
