package main

import (
	"sync"
	"time"
)

// traffic is the requests in flight. What they hold would hide slow growth, so a measurement is made in a lull.
type traffic struct {
	gate sync.RWMutex

	mu       sync.Mutex
	inFlight int
	// slowest is the request that took longest.
	slowest call
	longest time.Duration
}

func (t *traffic) begin(asked call) (end func()) {
	t.gate.RLock()
	defer t.gate.RUnlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.inFlight++
	began := time.Now()
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.inFlight--
		if took := time.Since(began); took > t.longest {
			t.slowest, t.longest = asked, took
		}
	}
}

func (t *traffic) isIdle() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.inFlight == 0
}

// lull holds new requests back. It waits only briefly for the others, so that one long analysis does not idle all.
func (t *traffic) lull() (resume func()) {
	t.gate.Lock()
	for end := time.Now().Add(3 * time.Second); !t.isIdle() && time.Now().Before(end); {
		time.Sleep(10 * time.Millisecond)
	}
	return t.gate.Unlock
}
