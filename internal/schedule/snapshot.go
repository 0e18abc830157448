package schedule

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Queue counts the steps under way.
type Queue struct {
	Waiting, Running int
}

// JobState is a job, or a burst of short ones with one name.
type JobState struct {
	ID       int
	Name     string
	Priority Priority // of its latest step
	Requests int      // how many jobs the record stands for
	// Began is when its first step began to wait. Ended is zero while it runs.
	Began, Ended time.Time
	Cancelled    bool
	Queue
	Tally
	Transfers int64
	// Backends counts the steps that reported one. The rest ran on the CPU.
	Backends map[string]int64
	Note     string
}

func (j *JobState) countBackend(backend string, steps int64) {
	if j.Backends == nil {
		j.Backends = map[string]int64{}
	}
	j.Backends[backend] += steps
}

func (j *JobState) absorb(later *JobState) {
	j.Requests++
	if later.Began.Before(j.Began) {
		j.Began = later.Began
	}
	j.Ended = later.Ended
	j.Add(later.Tally)
	j.Transfers += later.Transfers
	j.Note = cmp.Or(later.Note, j.Note)
	for backend, steps := range later.Backends {
		j.countBackend(backend, steps)
	}
}

// Snapshot is the scheduler at one moment.
type Snapshot struct {
	At        time.Time
	Queues    [Priorities]Queue
	Transfers Queue
	// History has the last whole seconds, oldest first, and Present the one that began Lag ago.
	History [Seconds]Second
	Present Second
	Lag     time.Duration
	// Jobs has those that run, oldest first, and then the finished ones, latest first.
	Jobs   []JobState
	Memory Memory
}

// Snapshot copies what the scheduler knows.
func (s *Scheduler) Snapshot() *Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := &s.activity
	shot := &Snapshot{At: time.Now(), Memory: s.memory.snapshot()}
	present := a.second(shot.At)
	shot.Present, shot.Lag = a.history[present], shot.At.Sub(a.since)%time.Second
	for i := range shot.History {
		shot.History[i] = a.history[(present+1+i)%len(a.history)]
	}

	byJob := map[*Job]Queue{}
	s.compute.count(byJob, func(priority Priority) *Queue { return &shot.Queues[priority] })
	s.network.count(byJob, func(Priority) *Queue { return &shot.Transfers })
	for _, job := range a.current {
		shot.addJob(job.record, byJob[job])
	}
	for _, record := range slices.Backward(a.finished) {
		shot.addJob(record, Queue{})
	}
	return shot
}

func (s *Snapshot) addJob(record *JobState, queue Queue) {
	copied := *record
	copied.Queue, copied.Backends = queue, maps.Clone(record.Backends)
	s.Jobs = append(s.Jobs, copied)
}

func (l *lane) count(byJob map[*Job]Queue, queueOf func(Priority) *Queue) {
	for _, t := range l.waiting {
		priority, job := t.origin.claim()
		queueOf(priority).Waiting++
		byJob[job] = Queue{Waiting: byJob[job].Waiting + 1, Running: byJob[job].Running}
	}
	for _, t := range l.running {
		queueOf(t.priority).Running++
		byJob[t.job] = Queue{Waiting: byJob[t.job].Waiting, Running: byJob[t.job].Running + 1}
	}
}
