package workspace

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"tensormorph/internal/api"
	"tensormorph/internal/cache"
	"tensormorph/internal/fault"
	"tensormorph/internal/schedule"
)

var queues = [schedule.Priorities]api.Queue{
	schedule.Cursor:     {Title: "Cursor", Purpose: "The exact value under the pointer."},
	schedule.Selection:  {Title: "Selection", Purpose: "The figures of what is selected."},
	schedule.Visible:    {Title: "Visible", Purpose: "The tiles and plots that are on screen."},
	schedule.Prefetch:   {Title: "Prefetch", Purpose: "The tiles just off screen, and the Inspector's histogram."},
	schedule.Analysis:   {Title: "Analysis", Purpose: "What you asked for: queries, spectra, reports, exports and written morphs."},
	schedule.SavedQuery: {Title: "Saved queries", Purpose: "The project's saved queries, and the rules behind Problems."},
	schedule.Background: {Title: "Background", Purpose: "Indexing and measuring the open models."},
}

// BeginJob gives a name to the steps under the returned context, by which they are listed and can be cancelled. They
// are for the model with that id, or for none if it is empty.
func (w *Workspace) BeginJob(ctx context.Context, name, modelID string) (context.Context, *schedule.Job) {
	return w.scheduler.Begin(ctx, name, modelID)
}

// explainCancelledIndex words the error of indexing in the background, if the user has cancelled that.
func (m *Model) explainCancelledIndex(ctx context.Context, err error) error {
	if err != nil && errors.Is(context.Cause(ctx), schedule.ErrCancelled) {
		return fault.New(m.Label, "indexing was cancelled, so each tensor is read when you select it").
			WithCure("close the model and open it again to resume")
	}
	return err
}

// CancelScheduled stops the job with the id that Performance gave it, if it is still running.
func (w *Workspace) CancelScheduled(id int) { w.scheduler.Cancel(id) }

// Performance says what the scheduler does now, and did in the last minute.
func (w *Workspace) Performance() api.Performance {
	shot := w.scheduler.Snapshot()
	performance := api.Performance{
		Workers: w.scheduler.Workers(), Transfers: api.Steps(shot.Transfers), Memory: describeMemory(shot.Memory),
		Lag: shot.Lag.Seconds(), Jobs: []api.ScheduledJob{}, Backends: w.describeBackends(),
	}
	for priority, queue := range queues {
		minute := shot.Present[priority]
		for i := range shot.History {
			minute.Add(shot.History[i][priority])
		}
		queue.Now, queue.Work = api.Steps(shot.Queues[priority]), describeWork(minute)
		performance.Queues = append(performance.Queues, queue)
	}
	for i := range shot.History {
		var second schedule.Tally
		for _, tally := range &shot.History[i] {
			second.Add(tally)
		}
		performance.Throughput = append(performance.Throughput, api.Throughput{Bytes: second.Bytes, Busy: second.Busy.Seconds()})
	}
	for i := range shot.Jobs {
		performance.Jobs = append(performance.Jobs, w.describeJob(&shot.Jobs[i], shot.At))
	}
	return performance
}

func describeWork(tally schedule.Tally) api.Work {
	return api.Work{
		Steps: tally.Steps, Bytes: tally.Bytes, Busy: tally.Busy.Seconds(),
		MeanWait: tally.Waited.Seconds() / float64(max(tally.Steps, 1)), LongestWait: tally.LongestWait.Seconds(),
	}
}

func (w *Workspace) describeJob(job *schedule.JobState, now time.Time) api.ScheduledJob {
	isRunning, ended := job.Ended.IsZero(), job.Ended
	if isRunning {
		ended = now
	}
	return api.ScheduledJob{
		ID: job.ID, Name: job.Name, Priority: int(job.Priority), Requests: job.Requests,
		Age: now.Sub(job.Began).Seconds(), Duration: ended.Sub(job.Began).Seconds(),
		IsRunning: isRunning, Cancelled: job.Cancelled,
		CanCancel: !w.IsReadOnly() && isRunning && !job.Cancelled && job.Priority >= schedule.Analysis,
		Now:       api.Steps(job.Queue), Work: describeWork(job.Tally), Backends: w.backendsOf(job), Note: job.Note,
	}
}

func (w *Workspace) backendsOf(job *schedule.JobState) []string {
	backends := append([]string{}, slices.Sorted(maps.Keys(job.Backends))...)
	onCPU := job.Steps
	for _, steps := range job.Backends {
		onCPU -= steps
	}
	if onCPU > 0 {
		backends = append(backends, w.backend.CPU().Name())
	}
	if job.Transfers > 0 {
		backends = append(backends, "I/O")
	}
	return backends
}

func describeMemory(memory schedule.Memory) api.MemoryUse {
	use := api.MemoryUse{Budget: memory.Budget, Steps: memory.Steps, CacheRoom: memory.CacheRoom}
	for _, cache := range memory.Caches {
		use.Caches = append(use.Caches, api.MemoryCache(cache))
	}
	return use
}

// DiskCaches measures the cache's folder, which takes a look at each of its files.
func (w *Workspace) DiskCaches() ([]api.DiskCache, error) {
	parts, err := cache.Usage(w.settings.CacheDir)
	caches := make([]api.DiskCache, len(parts))
	for i, part := range parts {
		caches[i] = api.DiskCache(part)
	}
	return caches, err
}
