package ledger

import (
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// longestWait is how long a save may be put off, and so how much work a killed process loses.
const longestWait = 250 * time.Millisecond

// sweepInterval is how many new sources pass between sweeps, so that a server's memory does not grow with each file
// that it has ever opened.
const sweepInterval = 128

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

	ledgers    sync.Map // source → *shelved[R]
	added      atomic.Int64
	writeError atomic.Pointer[error]

	holding sync.Mutex
	holds   int
	putOffs map[*Ledger[R]]bool // the ledgers with saves that wait
	// flushing makes a flush wait for one that has taken the ledgers and not yet written them.
	flushing sync.Mutex

	// closing is shared by the writes under way.
	closing sync.RWMutex
	closed  bool
}

// shelved is a ledger, and whether it was asked for since the last sweep.
type shelved[R any] struct {
	open   func() *Ledger[R]
	isUsed atomic.Bool
}

// NewShelf keeps ledgers under root.
func NewShelf[R any](root string, format Format[R]) *Shelf[R] {
	return &Shelf[R]{root: root, format: format}
}

// Of returns the ledger of what has that identity, and reads its keys the first time.
func (s *Shelf[R]) Of(source string) *Ledger[R] {
	found, ok := s.ledgers.Load(source)
	if !ok {
		if s.added.Add(1)%sweepInterval == 0 {
			s.sweep()
		}
		found, _ = s.ledgers.LoadOrStore(source, &shelved[R]{open: sync.OnceValue(func() *Ledger[R] { return s.open(source) })})
	}
	entry := found.(*shelved[R])
	if !entry.isUsed.Load() {
		entry.isUsed.Store(true)
	}
	return entry.open()
}

// sweep lets go of the ledgers that nobody has asked for since the last one, unless they hold what their files do not.
func (s *Shelf[R]) sweep() {
	for source, found := range s.ledgers.Range {
		if entry := found.(*shelved[R]); !entry.isUsed.Swap(false) && entry.open().isAllWritten() {
			s.ledgers.CompareAndDelete(source, found)
		}
	}
}

func (l *Ledger[R]) isAllWritten() bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return len(l.unwritten) == 0
}

// Hold lets saves gather into batches until release is called, which writes the rest. A pass over many small tensors
// would otherwise spend its time on locks.
func (s *Shelf[R]) Hold() (release func()) {
	s.addHolds(1)
	return func() {
		s.addHolds(-1)
		s.flush()
	}
}

func (s *Shelf[R]) addHolds(change int) {
	s.holding.Lock()
	defer s.holding.Unlock()
	s.holds += change
}

// putOff reports whether the shelf will flush a ledger later.
func (s *Shelf[R]) putOff(l *Ledger[R]) bool {
	s.holding.Lock()
	defer s.holding.Unlock()
	if s.holds == 0 {
		return false
	}
	if s.putOffs == nil {
		s.putOffs = map[*Ledger[R]]bool{}
		time.AfterFunc(longestWait, s.flush)
	}
	s.putOffs[l] = true
	return true
}

func (s *Shelf[R]) flush() {
	s.flushing.Lock()
	defer s.flushing.Unlock()
	s.holding.Lock()
	due := s.putOffs
	s.putOffs = nil
	s.holding.Unlock()
	for l := range due {
		l.flush()
	}
}

// Discard deletes the ledger of a source that nobody will ask for again.
func (s *Shelf[R]) Discard(source string) {
	s.flush()
	_ = os.RemoveAll(s.Of(source).Folder()) // what stays is pruned in time
	s.ledgers.Delete(source)
}

// Close waits for the writes under way, and keeps later records in memory. Work that was cancelled may still save one.
func (s *Shelf[R]) Close() {
	s.flush()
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
