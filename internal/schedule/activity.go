package schedule

import (
	"slices"
	"time"
)

const (
	// Seconds is how far back a Snapshot's history goes.
	Seconds = 60
	// keptJobs is how many finished jobs are remembered.
	keptJobs = 200
	// Jobs of one name that are shorter than burstGap and follow each other within it, as tiles do, share a record.
	burstGap = time.Second
)

// Tally sums up finished steps.
type Tally struct {
	Steps       int64
	Bytes       int64 // read from files
	Busy        time.Duration
	Waited      time.Duration
	LongestWait time.Duration
}

// Add includes other's steps.
func (t *Tally) Add(other Tally) {
	t.Steps += other.Steps
	t.Bytes += other.Bytes
	t.Busy += other.Busy
	t.Waited += other.Waited
	t.LongestWait = max(t.LongestWait, other.LongestWait)
}

// Second is the steps that ended within one second, by priority.
type Second [Priorities]Tally

// activity is what the scheduler remembers of its work. The scheduler's lock guards it.
type activity struct {
	since    time.Time
	latest   int64 // the newest second in history, counted from since
	history  [Seconds + 1]Second
	lastID   int
	current  []*Job
	finished []*JobState // by their ends, oldest first
}

// second returns the present second's place in the ring, having cleared those that passed without work.
func (a *activity) second(now time.Time) int {
	present, size := int64(now.Sub(a.since)/time.Second), int64(len(a.history))
	for passed := max(a.latest, present-size) + 1; passed <= present; passed++ {
		a.history[passed%size] = Second{}
	}
	a.latest = present
	return int(present % size)
}

// list shows the job of a step that begins to wait.
func (a *activity) list(of origin, now time.Time) {
	priority, job := of.claim()
	if record := a.recordOf(job, now); record != nil {
		record.Priority = priority
	}
}

// recordOf is nil for no job, and for one that ended before it took a step.
func (a *activity) recordOf(job *Job, now time.Time) *JobState {
	if job == nil {
		return nil
	}
	if job.record == nil && !job.isOver {
		a.lastID++
		job.record = &JobState{ID: a.lastID, Name: job.name, Priority: Selection, Requests: 1, Began: now}
		a.current = append(a.current, job)
	}
	return job.record
}

// book records a step that has ended.
func (a *activity) book(t *ticket, now time.Time) {
	record := a.recordOf(t.job, t.startedAt)
	if t.lane.isNetwork {
		if record != nil {
			record.Transfers++
		}
		return
	}
	waited := t.startedAt.Sub(t.queuedAt)
	step := Tally{Steps: 1, Busy: now.Sub(t.startedAt), Waited: waited, LongestWait: waited}
	if record != nil {
		step.Bytes = t.job.unbooked.Swap(0)
		record.Priority = t.priority
		record.Add(step)
	}
	a.history[a.second(now)][t.priority].Add(step)
}

func (a *activity) retire(job *Job, now time.Time) {
	job.isOver = true
	place := slices.Index(a.current, job)
	if place < 0 {
		return
	}
	a.current = slices.Delete(a.current, place, place+1)
	job.record.Ended = now
	if place := a.burstOf(job.record); place >= 0 {
		burst := a.finished[place]
		burst.absorb(job.record)
		job.record = burst
		a.finished = slices.Delete(a.finished, place, place+1)
	} else if len(a.finished) == keptJobs {
		a.finished = slices.Delete(a.finished, 0, 1)
	}
	a.finished = append(a.finished, job.record)
}

// burstOf finds the finished record that a job continues, or is −1.
func (a *activity) burstOf(job *JobState) int {
	if job.Cancelled || job.Ended.Sub(job.Began) > burstGap {
		return -1
	}
	for place, earlier := range slices.Backward(a.finished) {
		if job.Began.Sub(earlier.Ended) > burstGap {
			break
		}
		if earlier.Name == job.Name && earlier.Priority == job.Priority && !earlier.Cancelled {
			return place
		}
	}
	return -1
}
