// Package ledger keeps what passes over tensors yield in cache files that only grow: a table of small records, and for
// each record some larger frames. Opening one reads its keys. Records and frames are read when they are wanted.
package ledger

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/zeebo/xxh3"
)

// Key names one record of a ledger.
type Key = xxh3.Uint128

// extent is a run of bytes in one of the two files.
type extent struct {
	offset, length int64
}

// Ledger is what is known of one source. Its files only grow, under a lock that other processes honour, and frames
// are written before the record that points at them. So interrupted work resumes, and a torn end is dropped.
type Ledger[R any] struct {
	shelf  *Shelf[R]
	folder string
	seed   uint64
	table  windows

	writing sync.Mutex // guards believed, waitedInVain, and the files within this process
	// believed is the length of the table that has been read and found whole.
	believed     int64
	waitedInVain bool

	mu      sync.RWMutex
	records map[Key]extent // in the table
	// unwritten holds the records that wait in the batch, and those that could not be written.
	unwritten map[Key]*R
	waiting   batch[R]
}

func (s *Shelf[R]) hashOf(source string) xxh3.Uint128 {
	return xxh3.HashString128(fmt.Sprint(s.format.Version, " ", source))
}

// FolderOf is where the files of a source lie, or would. It reads nothing.
func (s *Shelf[R]) FolderOf(source string) string {
	return filepath.Join(s.root, fmt.Sprintf("%x", s.hashOf(source).Bytes()))
}

func (s *Shelf[R]) open(source string) *Ledger[R] {
	l := &Ledger[R]{
		shelf:     s,
		folder:    s.FolderOf(source),
		seed:      s.hashOf(source).Lo,
		records:   map[Key]extent{},
		unwritten: map[Key]*R{},
	}
	l.table.path = l.tablePath()
	if table, err := os.Open(l.tablePath()); err == nil {
		defer table.Close()
		_ = l.catchUp(table) // what cannot be read is rebuilt
		now := time.Now()
		_ = os.Chtimes(l.folder, now, now) // pruning goes by last use
	}
	return l
}

// Folder is where the files lie.
func (l *Ledger[R]) Folder() string { return l.folder }

func (l *Ledger[R]) tablePath() string { return filepath.Join(l.folder, l.shelf.format.Table.Name) }

func (l *Ledger[R]) tilesPath() string { return filepath.Join(l.folder, l.shelf.format.Tiles.Name) }

func (l *Ledger[R]) header(file File) []byte {
	return fmt.Appendf(nil, "%s %d\n", file.Magic, l.shelf.format.Version)
}

// Lookup returns a record, which must not be changed, or nil. One that was found may be gone the next time, if the
// cache is pruned meanwhile.
func (l *Ledger[R]) Lookup(k Key) *R {
	l.mu.RLock()
	record := l.unwritten[k]
	l.mu.RUnlock()
	if record == nil {
		record, _ = l.load(k)
	}
	return record
}

// load reads a record from the table, and where its frames lie. It is nil if there is none that is whole.
func (l *Ledger[R]) load(k Key) (record *R, frames extent) {
	l.mu.RLock()
	place, found := l.records[k]
	l.mu.RUnlock()
	if !found {
		return nil, frames
	}
	payload, _, ok := cutFrame(l.table.read(place), recordSeed(k))
	if !ok {
		return nil, frames
	}
	record = new(R)
	d := Decoder{rest: payload}
	d.Counts(&frames.offset, &frames.length)
	if l.shelf.format.Decode(&d, record); d.finish() != nil {
		return nil, frames
	}
	return record, frames
}

func recordSeed(k Key) uint64 { return k.Hi }

func frameSeed(k Key, frame int) uint64 { return k.Lo + uint64(frame) }

// Read decodes one of the frames that were saved with a record. After any error, they should be built again.
func (l *Ledger[R]) Read(k Key, frame int, decode func(*Decoder)) error {
	return l.withFrames(k, func(_ *R, run *io.SectionReader) error {
		payload, err := readFrame(run, frame, frameSeed(k, frame))
		if err != nil {
			return err
		}
		return Decode(payload, decode)
	})
}

// withFrames calls use with a record and the run of its frames.
func (l *Ledger[R]) withFrames(k Key, use func(*R, *io.SectionReader) error) error {
	l.mu.RLock()
	mayBeWaiting := l.unwritten[k] != nil
	l.mu.RUnlock()
	if mayBeWaiting {
		l.flush()
	}
	record, frames := l.load(k)
	if record == nil {
		return errDamaged
	}
	file, err := os.Open(l.tilesPath())
	if err != nil {
		return err
	}
	defer file.Close()
	return use(record, io.NewSectionReader(file, frames.offset, frames.length))
}
