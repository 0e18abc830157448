// Package schedule runs all reading and computing as short steps, most urgent first, within a memory budget.
package schedule

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Transfers is how many downloads run at once.
const Transfers = 4

// Scheduler shares the cores and the network among jobs. A job is a context: it carries the priority, and
// cancelling it stops the job at its next step.
type Scheduler struct {
	workers int
	budget  int64
	compute lane
	network lane
}

// New returns a scheduler that runs that many steps at once, holding at most budget bytes between them.
func New(workers int, budget int64) *Scheduler {
	return &Scheduler{
		workers: workers,
		budget:  budget,
		compute: lane{slots: workers, memory: budget},
		network: lane{slots: Transfers},
	}
}

// Workers is how many steps run at once.
func (s *Scheduler) Workers() int { return s.workers }

// Step runs step when its turn comes. A step takes milliseconds, holds at most memory bytes and starts no other
// step. One that needs more than the whole budget takes the whole budget.
func (s *Scheduler) Step(ctx context.Context, memory int64, step func() error) error {
	return s.compute.run(ctx, min(memory, s.budget), step)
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
	var (
		mu     sync.Mutex
		early  = map[int]T{}
		folded int
	)
	return ForEach(ctx, s.workers, count, func(ctx context.Context, i int) error {
		return s.Step(ctx, memory, func() error {
			result, err := work(i)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			early[i] = result
			for next, ok := early[folded]; ok; next, ok = early[folded] {
				delete(early, folded)
				folded++
				fold(next)
			}
			return nil
		})
	})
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
