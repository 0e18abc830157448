package ledger

import (
	"os"
	"sync"
	"sync/atomic"
)

// Format describes one kind of ledger, whose records are of type R.
type Format[R any] struct {
	// Version rises with any change to the bytes or to what a figure means. Files of another version lie in other
	// folders, and age out.
	Version int
	// Table holds the records, and Tiles the frames that they point at.
	Table, Tiles File

	Append func(out []byte, record *R) []byte
	Decode func(d *Decoder, record *R)
}

// File is one of a ledger's two files.
type File struct {
	Name string
	// Magic begins its first line.
	Magic string
}

// Shelf holds the ledgers of one format, each in a folder of its own.
type Shelf[R any] struct {
	root   string
	format Format[R]

	ledgers    sync.Map // source → func() *Ledger[R]
	writeError atomic.Pointer[error]

	// closing is shared by the writes under way.
	closing sync.RWMutex
	closed  bool
}

// NewShelf keeps ledgers under root.
func NewShelf[R any](root string, format Format[R]) *Shelf[R] {
	return &Shelf[R]{root: root, format: format}
}

// Of returns the ledger of what has that identity, and reads its records the first time.
func (s *Shelf[R]) Of(source string) *Ledger[R] {
	open, ok := s.ledgers.Load(source)
	if !ok {
		open, _ = s.ledgers.LoadOrStore(source, sync.OnceValue(func() *Ledger[R] { return s.open(source) }))
	}
	return open.(func() *Ledger[R])()
}

// Discard deletes the ledger of a source that nobody will ask for again.
func (s *Shelf[R]) Discard(source string) {
	_ = os.RemoveAll(s.Of(source).Folder()) // what stays is pruned in time
	s.ledgers.Delete(source)
}

// Close waits for the writes under way, and keeps later records in memory. Work that was cancelled may still save one.
func (s *Shelf[R]) Close() {
	s.closing.Lock()
	defer s.closing.Unlock()
	s.closed = true
}

// WriteError is the first failure to write any of the ledgers. It costs only speed.
func (s *Shelf[R]) WriteError() error {
	if err := s.writeError.Load(); err != nil {
		return *err
	}
	return nil
}
