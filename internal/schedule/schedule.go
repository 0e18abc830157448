// Package schedule runs all reading and computing as short steps, most urgent first, within a memory budget.
package schedule

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// Transfers is how many downloads run at once.
const Transfers = 4

// Scheduler shares the cores and the network among jobs. A job is a context: it carries the priority, and
// cancelling it stops the job at its next step.
type Scheduler struct {
	workers int
	memory  memory

	mu       sync.Mutex // taken before the lock of memory
	compute  lane
	network  lane
	activity activity
}

// New returns a scheduler that runs that many steps at once, within a budget of bytes that they share with its memos.
func New(workers int, budget int64) *Scheduler {
	s := &Scheduler{workers: workers, memory: memory{budget: budget}, activity: activity{since: time.Now()}}
	s.compute = lane{scheduler: s, slots: workers}
	s.network = lane{scheduler: s, slots: Transfers, isNetwork: true}
	return s
}

// Workers is how many steps run at once.
func (s *Scheduler) Workers() int { return s.workers }

// Step runs step when its turn comes. A step takes milliseconds, holds at most memory bytes and starts no other
// step. One that needs more than the whole budget takes the whole budget.
func (s *Scheduler) Step(ctx context.Context, memory int64, step func() error) error {
	return s.compute.run(ctx, min(memory, s.memory.budget), step)
}

// Transfer runs a download when its turn comes. It takes no core from the steps.
func (s *Scheduler) Transfer(ctx context.Context, download func() error) error {
	return s.network.run(ctx, 0, download)
}

// Fold runs work(0) … work(count−1) as steps on all cores, and hands the results to fold one at a time and in
// that order, so that the outcome does not depend on the number of cores.
func Fold[T any](
	ctx context.Context, s *Scheduler, count int, memory int64, work func(i int) (T, error), fold func(T),
) error {
	var taken atomic.Int64
	ordered := inOrder[T]{fold: fold, early: map[int]T{}}
	width := min(s.workers, count)
	return ForEach(ctx, width, width, func(ctx context.Context, _ int) error {
		turn := s.compute.ticket(ctx, min(memory, s.memory.budget))
		defer turn.leave()
		for i := int(taken.Add(1)) - 1; i < count; i = int(taken.Add(1)) - 1 {
			if err := turn.await(ctx); err != nil {
				return err
			}
			result, err := work(i)
			if err != nil {
				return err
			}
			ordered.add(i, result)
		}
		return nil
	})
}

// inOrder holds results back until all before them have been folded.
type inOrder[T any] struct {
	mu     sync.Mutex
	fold   func(T)
	early  map[int]T
	folded int
}

func (o *inOrder[T]) add(i int, result T) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.early[i] = result
	for next, ok := o.early[o.folded]; ok; next, ok = o.early[o.folded] {
		delete(o.early, o.folded)
		o.folded++
		o.fold(next)
	}
}

// ForEach calls visit(0) … visit(count−1), begun in that order, on at most width goroutines, until one fails.
// It takes no turn itself: visit does, for whatever it reads or computes.
func ForEach(ctx context.Context, width, count int, visit func(ctx context.Context, i int) error) error {
	if count == 1 {
		return visit(ctx, 0)
	}
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(width, count) {
		group.Go(func() error {
			for ctx.Err() == nil {
				i := int(taken.Add(1)) - 1
				if i >= count {
					return nil
				}
				if err := visit(ctx, i); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}
