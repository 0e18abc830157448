package schedule_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"tensormorph/internal/progress"
	"tensormorph/internal/schedule"
)

func begin(t *testing.T, s *schedule.Scheduler, name string, priority schedule.Priority) (context.Context, *schedule.Job) {
	return s.Begin(schedule.WithPriority(t.Context(), priority), name, "")
}

// read is a step that takes so long on the bubble's clock.
func read(ctx context.Context, s *schedule.Scheduler, bytes int64, duration time.Duration) error {
	return s.Step(ctx, 0, func() error {
		progress.CountRead(ctx, bytes)
		time.Sleep(duration)
		return nil
	})
}

func TestAllSevenPrioritiesKeepTheirOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, l := schedule.New(1, 100), new(log)
		release := hold(t, s, 100) // with all the memory, so that nothing can take the spare slot
		for priority := schedule.Background; priority >= schedule.Cursor; priority-- {
			l.queue(schedule.WithPriority(t.Context(), priority), s, 100, fmt.Sprint(priority))
		}
		release()
		l.want(t, "0", "1", "2", "3", "4", "5", "6")
	})
}

func TestWorkIsNoMoreUrgentThanWhatItIsFor(t *testing.T) {
	s := schedule.New(1, 100)
	for _, c := range []struct{ outer, inner, want schedule.Priority }{
		{schedule.Analysis, schedule.Visible, schedule.Analysis},
		{schedule.Cursor, schedule.Analysis, schedule.Analysis},
		{schedule.Cursor, schedule.Cursor, schedule.Cursor},
	} {
		ctx, job := begin(t, s, "job", c.outer)
		_ = read(schedule.WithPriority(ctx, c.inner), s, 0, 0)
		if got := s.Snapshot().Jobs[0].Priority; got != c.want {
			t.Errorf("%+v ran at %d", c, got)
		}
		job.End()
	}
}

func TestWhatTheUserWaitsForDoesNotWaitForALongStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, l := schedule.New(1, 100), new(log)
		go func() { _ = read(schedule.WithPriority(t.Context(), schedule.Background), s, 0, time.Hour) }()
		synctest.Wait()
		l.queue(schedule.WithPriority(t.Context(), schedule.Prefetch), s, 0, "prefetch")
		l.queue(schedule.WithPriority(t.Context(), schedule.Visible), s, 0, "tile")
		l.queue(schedule.WithPriority(t.Context(), schedule.Cursor), s, 0, "cursor")
		l.want(t, "tile", "cursor")
		time.Sleep(2 * time.Hour)
		l.want(t, "tile", "cursor", "prefetch")
	})
}

func TestLongWorkYieldsAtItsNextStepAndDoesNotSlipBackIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, l := schedule.New(1, 100), new(log)
		fold := func(priority schedule.Priority, name string) {
			_ = schedule.Fold(schedule.WithPriority(t.Context(), priority), s, 3, 0, func(int) (string, error) {
				time.Sleep(time.Second)
				return name, nil
			}, l.add)
		}
		go fold(schedule.Background, "index")
		synctest.Wait()
		fold(schedule.Analysis, "query")
		time.Sleep(time.Minute)
		l.want(t, "index", "query", "query", "query", "index", "index")
	})
}

func TestJobsAndPrioritiesAreAccountedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := schedule.New(1, 100)
		indexing, index := begin(t, s, "index", schedule.Background)
		querying, _ := begin(t, s, "query", schedule.Analysis)
		_, _ = begin(t, s, "takes no step", schedule.Cursor)
		go func() { _ = read(indexing, s, 100, 2*time.Second) }()
		synctest.Wait()
		go func() { _ = read(querying, s, 7, time.Second) }()
		synctest.Wait()
		shot := s.Snapshot()
		if shot.Queues[schedule.Background].Running != 1 || shot.Queues[schedule.Analysis].Waiting != 1 ||
			len(shot.Jobs) != 2 || shot.Jobs[0].Running != 1 || shot.Jobs[1].Waiting != 1 {
			t.Errorf("queues %v, jobs %+v", shot.Queues, shot.Jobs)
		}

		time.Sleep(5 * time.Second)
		index.End()
		shot = s.Snapshot()
		want := schedule.Tally{Steps: 1, Bytes: 7, Busy: time.Second, Waited: 2 * time.Second, LongestWait: 2 * time.Second}
		if query := shot.Jobs[0]; query.Name != "query" || query.Tally != want || !query.Ended.IsZero() {
			t.Errorf("%+v", query)
		}
		if got := shot.History[schedule.Seconds-2][schedule.Analysis]; got != want || shot.Jobs[1].Bytes != 100 {
			t.Errorf("two seconds ago %+v; %+v", got, shot.Jobs[1])
		}

		time.Sleep(time.Minute)
		if shot = s.Snapshot(); shot.History != [schedule.Seconds]schedule.Second{} || shot.Present != (schedule.Second{}) {
			t.Error("the history keeps what is over a minute old")
		}
	})
}

func TestSharedWorkIsBookedToItsMostUrgentCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := schedule.New(1, 100)
		var shared schedule.Shared[string, int]
		ask := func(name string, priority schedule.Priority) {
			ctx, job := begin(t, s, name, priority)
			defer job.End()
			_, _ = shared.Do(ctx, "key", func(ctx context.Context) (int, error) {
				return 0, errors.Join(read(ctx, s, 1, 2*time.Second), read(ctx, s, 20, 2*time.Second))
			})
		}
		go ask("index", schedule.Background)
		synctest.Wait()
		ask("figures", schedule.Selection)
		synctest.Wait()
		for _, job := range s.Snapshot().Jobs {
			if want := map[string]int64{"index": 1, "figures": 20}[job.Name]; job.Bytes != want || job.Steps != 1 {
				t.Errorf("%+v", job)
			}
		}
	})
}

func TestABurstOfShortJobsIsOneRecord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := schedule.New(1, 100)
		for _, pause := range []time.Duration{0, 0, 0, time.Minute} {
			time.Sleep(pause)
			ctx, job := begin(t, s, "tiles", schedule.Visible)
			_ = read(ctx, s, 10, time.Millisecond)
			job.End()
		}
		if jobs := s.Snapshot().Jobs; len(jobs) != 2 || jobs[0].Requests != 1 || jobs[1].Requests != 3 || jobs[1].Bytes != 30 {
			t.Errorf("%+v", jobs)
		}
	})
}

func TestACancelledJobStopsAtItsNextStep(t *testing.T) {
	s := schedule.New(1, 100)
	ctx, job := begin(t, s, "query", schedule.Analysis)
	err := schedule.Fold(ctx, s, 100, 0, func(i int) (int, error) { return i, nil }, func(i int) {
		if i == 2 {
			s.Cancel(s.Snapshot().Jobs[0].ID)
		}
	})
	job.End()
	state := s.Snapshot().Jobs[0]
	if err == nil || !errors.Is(context.Cause(ctx), schedule.ErrCancelled) || state.Steps != 3 || !state.Cancelled {
		t.Errorf("error %v, %+v", err, state)
	}
}

func TestAStepReportsItsBackendAndAFallback(t *testing.T) {
	s := schedule.New(1, 100)
	ctx, _ := begin(t, s, "index", schedule.Background)
	_ = schedule.Fold(ctx, s, 3, 0, func(i int) (int, error) {
		if i < 2 {
			schedule.ReportBackend(ctx, "gpu")
		} else {
			schedule.ReportNote(ctx, "the device is full")
		}
		return i, nil
	}, func(int) {})
	if job := s.Snapshot().Jobs[0]; job.Steps != 3 || job.Backends["gpu"] != 2 || job.Note != "the device is full" {
		t.Errorf("%+v", job)
	}
}

func BenchmarkStep(b *testing.B) {
	s := schedule.New(1, 100)
	ctx, _ := s.Begin(schedule.WithPriority(b.Context(), schedule.Background), "index", "")
	_ = schedule.Fold(ctx, s, b.N, 1, func(i int) (int, error) { return i, nil }, func(int) {})
}
