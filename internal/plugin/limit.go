package plugin

import (
	"context"
	"sync"
	"time"
)

const (
	// A deadline is counted in slices, so that a program that was suspended for a while blames no plugin.
	deadlineSlices = 4
	// lastChance lets a cancelled call finish, which is cheaper than starting another instance.
	lastChance = 50 * time.Millisecond
)

// limit ends a call when its time is up, or soon after it is cancelled.
type limit struct {
	end    func()
	forget func() bool

	mu         sync.Mutex
	timer      *time.Timer
	slice      time.Duration
	slicesLeft int
	struck     bool
}

func startLimit(ctx context.Context, allowed time.Duration, end func()) *limit {
	l := &limit{end: end, slice: allowed / deadlineSlices, slicesLeft: deadlineSlices}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.timer, l.forget = time.AfterFunc(l.slice, l.tick), context.AfterFunc(ctx, l.hurry)
	return l
}

func (l *limit) tick() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.slicesLeft--
	if l.slicesLeft > 0 {
		l.timer.Reset(l.slice)
	} else if l.slicesLeft == 0 {
		l.struck = true
		l.end()
	}
}

func (l *limit) hurry() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.slicesLeft > 0 {
		l.slicesLeft = 1
		l.timer.Reset(lastChance)
	}
}

// disarm says whether it came too late.
func (l *limit) disarm() (struck bool) {
	l.forget()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.slicesLeft = 0
	l.timer.Stop()
	return l.struck
}
