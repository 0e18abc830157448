package analysis

import (
	"context"
	"errors"

	"tensormorph/internal/compute/placement"
	"tensormorph/internal/fault"
	"tensormorph/internal/index"
	"tensormorph/internal/progress"
	"tensormorph/internal/schedule"
)

// Env is what an analysis works with.
type Env struct {
	Scheduler *schedule.Scheduler
	Backend   *placement.Engine
	Index     *index.Index
	// Board may be nil.
	Board *progress.Board
	// Cache may be nil, and then nothing is kept.
	Cache *Cache
	// NeedsCPU is set by OnCPU.
	NeedsCPU bool
}

// OnCPU is the Env for work whose bits must not depend on a device.
func (e *Env) OnCPU() *Env {
	if e == nil || e.Backend == nil {
		return e
	}
	onCPU := *e
	onCPU.Backend, onCPU.NeedsCPU = placement.On(e.Backend.CPU()), true
	return &onCPU
}

// ErrCancelled is wrapped by the error of a job that the user stopped in the list of jobs.
var ErrCancelled = errors.New("the job was cancelled")

type subjectKey struct{}

// WithSubject names what the jobs under the returned context are about, such as a tensor's path.
func WithSubject(ctx context.Context, subject string) context.Context {
	return context.WithValue(ctx, subjectKey{}, subject)
}

func subjectOf(ctx context.Context) string {
	subject, _ := ctx.Value(subjectKey{}).(string)
	return subject
}

// Job runs work as an entry in the list of jobs, where it can be cancelled. The label is such as "Singular values",
// and the context's subject follows it. Work adds up to total to its task, in any unit.
func (e *Env) Job(
	ctx context.Context, label string, total int64, work func(ctx context.Context, task *progress.Task) error,
) error {
	subject := subjectOf(ctx)
	if subject != "" {
		label += " of " + subject
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	task := e.Board.BeginJob(label, total, func() { cancel(ErrCancelled) })
	defer task.End()
	err := work(ctx, task)
	if err != nil && errors.Is(context.Cause(ctx), ErrCancelled) {
		return fault.New(subject, "the analysis was cancelled").WithCure("run it again").Wrapping(ErrCancelled)
	}
	return err
}
