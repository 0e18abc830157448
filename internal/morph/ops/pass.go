package ops

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
	"sync/atomic"

	"tensormorph/internal/analysis"
	"tensormorph/internal/progress"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

const (
	// stepValues is what one step of a pass takes from each tensor. Sums are grouped by it, so it decides their last bits.
	stepValues = 1 << 20
	// stepMemory covers a step's reads and its histogram.
	stepMemory = 8 << 20
	// A pass over fewer than leastKeptValues is done again sooner than its result is saved.
	leastKeptValues = 1 << 16
	// A pass over fewer than leastJobValues is over before anyone could see it in the list of jobs.
	leastJobValues = 1 << 23
)

// pass is a quantity of a call's whole tensors, such as an angle or a threshold.
type pass[T any] struct {
	call  Call
	label string
	key   func() string
	work  func(context.Context) (T, error)
	known atomic.Pointer[T]
}

// newPass reads nothing. The label is for the list of jobs. The result may depend only on the label, the call's tensors
// and the settings, which are plain values. Parameters count only if they are among those, so that moving any other
// slider reads nothing again. Only what encoding/gob saves of T is kept.
func newPass[T any](c Call, label string, work func(context.Context) (T, error), settings ...any) *pass[T] {
	key := sync.OnceValue(func() string {
		hash := sha256.New()
		for _, t := range c.Tensors() {
			_, _ = fmt.Fprintf(hash, "%q", t.Identity())
		}
		return fmt.Sprintf("morph %d %s %#v of %d %t %x",
			arithmeticVersion, label, settings, c.Shape(), c.Base != nil, hash.Sum(nil))
	})
	return &pass[T]{call: c, label: label, key: key, work: work}
}

// result is for kernels, and for the passes that come later in a definition's needs. Nobody may change it.
func (p *pass[T]) result() T { return *p.known.Load() }

func (p *pass[T]) isKept() bool { return p.call.Shape().Count() >= leastKeptValues }

func (p *pass[T]) Work() float64 {
	if p.known.Load() != nil {
		return 0
	}
	if p.isKept() {
		if value, found := analysis.Recall[T](p.call.Env, p.call.Tensors()[0].Identity(), p.key()); found {
			p.known.Store(&value)
			return 0
		}
	}
	return float64(p.call.Shape().Count()) * float64(len(p.call.Tensors()))
}

func (p *pass[T]) Run(ctx context.Context) (err error) {
	if p.known.Load() != nil {
		return nil
	}
	var value T
	if p.isKept() {
		value, err = analysis.Cached(ctx, p.call.Env, p.call.Tensors()[0].Identity(), p.key(), p.workAsJob)
	} else {
		value, err = p.work(ctx)
	}
	if err == nil {
		p.known.Store(&value)
	}
	return err
}

type taskKey struct{}

func (p *pass[T]) workAsJob(ctx context.Context) (value T, err error) {
	count := p.call.Shape().Count()
	if count < leastJobValues {
		return p.work(ctx)
	}
	err = p.call.Env.Job(ctx, p.label, count, func(ctx context.Context, task *progress.Task) error {
		value, err = p.work(context.WithValue(ctx, taskKey{}, task))
		return err
	})
	return value, err
}

// allPasses runs passes one after another.
type allPasses []tensor.Pass

func (all allPasses) Work() (total float64) {
	for _, one := range all {
		total += one.Work()
	}
	return total
}

func (all allPasses) Run(ctx context.Context) error {
	for _, one := range all {
		if err := one.Run(ctx); err != nil {
			return err
		}
	}
	return nil
}

// scan reads the call's tensors once, in steps on all cores. Each step adds its runs, in order, to a zero T of its own,
// and fold gets those in order, so the outcome is the same on any number of cores.
func scan[T any](ctx context.Context, c Call, add func(part *T, in *run), fold func(part *T)) error {
	return scanSpan(ctx, c, span{count: c.Shape().Count()}, add, fold)
}

// span is consecutive positions.
type span struct {
	start, count int64
	// rowLength, unless it is 0, makes each run one whole row of that length.
	rowLength int64
}

// stepLength is how many positions one step takes.
func (s span) stepLength() int64 {
	if s.rowLength == 0 {
		return stepValues
	}
	return max(1, stepValues/s.rowLength) * s.rowLength
}

// scanSpan is scan for some positions.
func scanSpan[T any](ctx context.Context, c Call, s span, add func(part *T, in *run), fold func(part *T)) error {
	length := s.stepLength()
	regions := make([]tensor.Region, tensor.CeilDiv(s.count, length))
	for i := range regions {
		before := int64(i) * length
		regions[i] = tensor.Run(s.start+before, min(length, s.count-before))
	}
	return scanRegions(ctx, c, regions, cmp.Or(s.rowLength, runValues), add, fold)
}

// scanRegions is scan with a step for each region, in runs of at most longest values.
func scanRegions[T any](
	ctx context.Context, c Call, regions []tensor.Region, longest int64, add func(part *T, in *run), fold func(part *T),
) error {
	memory := stepMemory + 4*longest*int64(len(c.Tensors())+len(run{}.spare))
	task, _ := ctx.Value(taskKey{}).(*progress.Task)
	return schedule.Fold(ctx, c.Env.Scheduler, len(regions), memory, func(i int) (*T, error) {
		part := new(T)
		err := c.eachRun(ctx, regions[i], longest, func(_ int64, in *run) { add(part, in) })
		if task != nil {
			task.Add(regions[i].Count())
		}
		return part, err
	}, fold)
}
