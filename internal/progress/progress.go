// Package progress lets long work report how far it is, without knowing who watches.
package progress

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Board lists the tasks under way. A nil Board accepts tasks and shows none.
type Board struct {
	mu     sync.Mutex
	tasks  []*Task
	nextID int
}

// Task is one piece of long work, measured in bytes unless it is a job.
type Task struct {
	board  *Board
	id     int
	label  string
	total  int64
	done   atomic.Int64
	cancel func()
}

// State is a task at one moment.
type State struct {
	ID          int
	Label       string
	Done, Total int64
	// IsJob says that the task can be cancelled, and that only the ratio of Done to Total means something.
	IsJob bool
}

// Begin puts a task on the board until its End.
func (b *Board) Begin(label string, totalBytes int64) *Task {
	return b.BeginJob(label, totalBytes, nil)
}

// BeginJob is Begin for work that the user may stop, and that is measured in a unit of its own.
func (b *Board) BeginJob(label string, total int64, cancel func()) *Task {
	task := &Task{board: b, label: label, total: total, cancel: cancel}
	if b == nil {
		return task
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.nextID++
	task.id = b.nextID
	b.tasks = append(b.tasks, task)
	return task
}

// Snapshot returns the tasks under way, oldest first.
func (b *Board) Snapshot() []State {
	if b == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	states := make([]State, len(b.tasks))
	for i, task := range b.tasks {
		states[i] = State{
			ID: task.id, Label: task.label, Done: min(task.done.Load(), task.total), Total: task.total,
			IsJob: task.cancel != nil,
		}
	}
	return states
}

// Cancel stops the job with that id, if there is one.
func (b *Board) Cancel(id int) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, task := range b.tasks {
		if task.id == id && task.cancel != nil {
			task.cancel()
		}
	}
}

// Add records finished bytes. A negative count takes back work that must be redone.
func (t *Task) Add(bytes int64) { t.done.Add(bytes) }

// End takes the task off the board, whether it succeeded or not.
func (t *Task) End() {
	if t.board == nil {
		return
	}
	t.board.mu.Lock()
	defer t.board.mu.Unlock()
	t.board.tasks = slices.DeleteFunc(t.board.tasks, func(other *Task) bool { return other == t })
}
