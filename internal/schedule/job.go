package schedule

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"tensormorph/internal/progress"
)

// ErrCancelled is the cause of a job's context after Cancel.
var ErrCancelled = errors.New("the job was cancelled")

// Job gives a name to the steps under one context, and is listed from the first of them.
type Job struct {
	scheduler *Scheduler
	name      string
	owner     string
	cancel    context.CancelCauseFunc
	// unbooked is the bytes read since a step of the job last ended.
	unbooked atomic.Int64

	// The scheduler's lock guards these.
	record *JobState // nil until it is listed
	isOver bool
}

// Begin starts a job, which lasts until its End. What the job uses of the memos is its owner's, for Release.
func (s *Scheduler) Begin(ctx context.Context, name, owner string) (context.Context, *Job) {
	job := &Job{scheduler: s, name: name, owner: owner}
	ctx, job.cancel = context.WithCancelCause(ctx)
	return progress.WithReadCounter(withJob(ctx, job), job), job
}

// CountRead records bytes that were read for the job.
func (j *Job) CountRead(bytes int64) { j.unbooked.Add(bytes) }

// End stops whatever still runs for the job alone.
func (j *Job) End() {
	s := j.scheduler
	s.mu.Lock()
	s.activity.retire(j, time.Now())
	s.mu.Unlock()
	j.cancel(nil)
}

// Cancel stops the job with that id at its next step, if it is still running.
func (s *Scheduler) Cancel(id int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, job := range s.activity.current {
		if job.record.ID == id {
			job.record.Cancelled = true
			job.cancel(ErrCancelled)
		}
	}
}

// ReportBackend is called once by a step that did its work on a backend other than the CPU.
func ReportBackend(ctx context.Context, backend string) {
	amend(ctx, func(record *JobState) { record.countBackend(backend, 1) })
}

// ReportNote is called by a step that has something to tell the user about its job, such as why it fell back to the
// CPU. The latest note stays.
func ReportNote(ctx context.Context, note string) {
	amend(ctx, func(record *JobState) { record.Note = note })
}

func amend(ctx context.Context, change func(*JobState)) {
	job := jobOf(ctx)
	if job == nil {
		return
	}
	job.scheduler.mu.Lock()
	defer job.scheduler.mu.Unlock()
	if record := job.scheduler.activity.recordOf(job, time.Now()); record != nil {
		change(record)
	}
}
