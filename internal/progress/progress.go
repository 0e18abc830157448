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

// Task is one piece of long work, measured in bytes.
type Task struct {
	board *Board
	id    int
	label string
	total int64
	done  atomic.Int64
}

// State is a task at one moment.
type State struct {
	ID          int
	Label       string
	Done, Total int64
}

// Begin puts a task on the board until its End.
func (b *Board) Begin(label string, totalBytes int64) *Task {
	task := &Task{board: b, label: label, total: totalBytes}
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
		states[i] = State{ID: task.id, Label: task.label, Done: min(task.done.Load(), task.total), Total: task.total}
	}
	return states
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
