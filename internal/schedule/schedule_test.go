package schedule_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"tensormorph/internal/schedule"
)

// hold takes a step's place until the returned function is called.
func hold(t *testing.T, s *schedule.Scheduler, memory int64) (release func()) {
	released := make(chan struct{})
	go func() {
		_ = s.Step(t.Context(), memory, func() error {
			<-released
			return nil
		})
	}()
	synctest.Wait()
	return func() {
		close(released)
		synctest.Wait()
	}
}

// log records the order in which steps ran.
type log struct {
	mu  sync.Mutex
	ran []string
}

func (l *log) add(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ran = append(l.ran, name)
}

func (l *log) step(ctx context.Context, s *schedule.Scheduler, memory int64, name string) error {
	return s.Step(ctx, memory, func() error {
		l.add(name)
		return nil
	})
}

func (l *log) queue(ctx context.Context, s *schedule.Scheduler, memory int64, name string) {
	go func() { _ = l.step(ctx, s, memory, name) }()
	synctest.Wait()
}

func (l *log) want(t *testing.T, order ...string) {
	t.Helper()
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.Equal(l.ran, order) {
		t.Errorf("ran %q, want %q", l.ran, order)
	}
}

func TestUrgentStepsGoFirstAndCancelledOnesNever(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, l := schedule.New(1, 100), new(log)
		release := hold(t, s, 0)
		leaving, leave := context.WithCancel(t.Context())
		l.queue(schedule.WithPriority(t.Context(), schedule.Background), s, 0, "index")
		l.queue(schedule.WithPriority(t.Context(), schedule.Visible), s, 0, "first tile")
		l.queue(schedule.WithPriority(leaving, schedule.Visible), s, 0, "left behind")
		l.queue(schedule.WithPriority(t.Context(), schedule.Visible), s, 0, "second tile")
		l.queue(schedule.WithPriority(t.Context(), schedule.Cursor), s, 0, "cursor")
		leave()
		synctest.Wait()
		release()
		l.want(t, "cursor", "first tile", "second tile", "index")
	})
}

func TestStepsWaitForMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, l := schedule.New(4, 100), new(log)
		release := hold(t, s, 60)
		l.queue(t.Context(), s, 40, "fits")
		l.queue(t.Context(), s, 1000, "over the whole budget")
		l.queue(t.Context(), s, 1, "behind it")
		l.want(t, "fits")
		release()
		l.want(t, "fits", "over the whole budget", "behind it")
	})
}

func TestFoldKeepsOrderAndStopsAtAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var folded []int
		failure := errors.New("the eighth fails")
		work := func(i int) (int, error) {
			time.Sleep(time.Duration(100-i) * time.Second) // the bubble's clock: later ones finish first
			if i == 7 {
				return 0, failure
			}
			return i, nil
		}
		s := schedule.New(4, 100)
		err := schedule.Fold(t.Context(), s, 7, 0, work, func(i int) { folded = append(folded, i) })
		if err != nil || !slices.Equal(folded, []int{0, 1, 2, 3, 4, 5, 6}) {
			t.Errorf("folded %v, error %v", folded, err)
		}
		if err := schedule.Fold(t.Context(), s, 50, 0, work, func(int) {}); !errors.Is(err, failure) {
			t.Errorf("error %v", err)
		}
	})
}

func TestSharedWorkRunsOnceAtItsMostUrgentCallersPriority(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, l := schedule.New(1, 100), new(log)
		var shared schedule.Shared[string, int]
		ask := func(priority schedule.Priority) {
			got, err := shared.Do(schedule.WithPriority(t.Context(), priority), "key", func(ctx context.Context) (int, error) {
				return 42, l.step(ctx, s, 0, "shared")
			})
			if got != 42 || err != nil {
				t.Errorf("got %d, %v", got, err)
			}
		}
		release := hold(t, s, 0)
		go ask(schedule.Background)
		l.queue(schedule.WithPriority(t.Context(), schedule.Visible), s, 0, "tile")
		go ask(schedule.Selection)
		synctest.Wait()
		release()
		l.want(t, "shared", "tile")
	})
}

func TestSharedWorkEndsWithItsLastCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var shared schedule.Shared[string, int]
		works := make(chan context.Context, 2)
		ask := func() (leave func()) {
			ctx, cancel := context.WithCancel(t.Context())
			go func() {
				_, _ = shared.Do(ctx, "key", func(ctx context.Context) (int, error) {
					works <- ctx
					<-ctx.Done()
					return 0, ctx.Err()
				})
			}()
			synctest.Wait()
			return func() {
				cancel()
				synctest.Wait()
			}
		}
		first, second := ask(), ask()
		work := <-works
		if first(); work.Err() != nil {
			t.Error("cancelled while a caller waits")
		}
		if second(); work.Err() == nil {
			t.Error("still running for nobody")
		}
	})
}
