// Package ledger keeps what passes over tensors yield in cache files that only grow: a table of small records, which
// is held in memory, and for each record some larger frames, which are read when they are wanted.
package ledger

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/zeebo/xxh3"
)

// Key names one record of a ledger.
type Key = xxh3.Uint128

// entry is a frame of the table: a record, and where its frames lie in the other file.
type entry[R any] struct {
	record         R
	offset, length int64 // length is 0 if the frames could not be written
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Ledger is what is known of one source. Its files only grow, under a lock that other processes honour, and frames
// are written before the record that points at them. So interrupted work resumes, and a torn end is dropped.
type Ledger[R any] struct {
	shelf  *Shelf[R]
	folder string
	seed   uint64

	writing sync.Mutex // guards believed, and the files within this process
	// believed is the length of the table that has been read and found whole.
	believed int64

	mu      sync.RWMutex
	entries map[Key]*entry[R]
}

func (s *Shelf[R]) open(source string) *Ledger[R] {
	hash := xxh3.HashString128(fmt.Sprint(s.format.Version, " ", source))
	l := &Ledger[R]{
		shelf:   s,
		folder:  filepath.Join(s.root, fmt.Sprintf("%x", hash.Bytes())),
		seed:    hash.Lo,
		entries: map[Key]*entry[R]{},
	}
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

// Lookup returns a record, which must not be changed, or nil.
func (l *Ledger[R]) Lookup(k Key) *R {
	if found := l.entryOf(k); found != nil {
		return &found.record
	}
	return nil
}

func (l *Ledger[R]) entryOf(k Key) *entry[R] {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.entries[k]
}

func (l *Ledger[R]) remember(k Key, r *entry[R]) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries[k] = r
}

// catchUp reads the records that follow those already believed, as far as they are whole.
func (l *Ledger[R]) catchUp(table *os.File) error {
	info, err := table.Stat()
	if err != nil {
		return err
	}
	if info.Size() < l.believed {
		l.believed = 0
	}
	data := make([]byte, info.Size()-l.believed)
	if _, err := table.ReadAt(data, l.believed); err != nil {
		return err
	}
	if l.believed == 0 {
		var ok bool
		if data, ok = bytes.CutPrefix(data, l.header(l.shelf.format.Table)); !ok {
			return nil
		}
	}
	for {
		l.believed = info.Size() - int64(len(data))
		payload, rest, ok := cutFrame(data, l.seed)
		if !ok || !l.takeRecord(payload) {
			return nil
		}
		data = rest
	}
}

func (l *Ledger[R]) takeRecord(payload []byte) bool {
	d := Decoder{rest: payload}
	k := Key{Hi: binary.LittleEndian.Uint64(d.Bytes(8)), Lo: binary.LittleEndian.Uint64(d.Bytes(8))}
	r := new(entry[R])
	d.Counts(&r.offset, &r.length)
	l.shelf.format.Decode(&d, &r.record)
	if d.finish() != nil {
		return false
	}
	l.remember(k, r)
	return true
}

// Save writes a record and its frames, each of which appends its payload. It keeps the record in memory even if the
// files cannot be written.
func (l *Ledger[R]) Save(k Key, record R, frames ...func(out []byte) []byte) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = (*buffer)[:0]
	for number, fill := range frames {
		*buffer = appendFrame(*buffer, frameSeed(k, number), fill)
	}
	r := &entry[R]{record: record}
	if err := l.write(k, r, *buffer); err != nil && !errors.Is(err, os.ErrClosed) {
		l.shelf.writeError.CompareAndSwap(nil, &err)
	}
	l.remember(k, r)
}

func frameSeed(k Key, frame int) uint64 { return k.Lo + uint64(frame) }

func (l *Ledger[R]) write(k Key, r *entry[R], tiles []byte) (err error) {
	l.shelf.closing.RLock()
	defer l.shelf.closing.RUnlock()
	if l.shelf.closed {
		return os.ErrClosed
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	if err := os.MkdirAll(l.folder, 0o755); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(l.folder, "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	if r.offset, err = l.appendTiles(tiles); err != nil {
		return err
	}
	r.length = int64(len(tiles))
	return l.appendRecord(k, r)
}

func (l *Ledger[R]) appendTiles(tiles []byte) (offset int64, err error) {
	file, err := os.OpenFile(l.tilesPath(), os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if offset, err = file.Seek(0, io.SeekEnd); err != nil {
		return 0, err
	}
	if offset == 0 {
		header := l.header(l.shelf.format.Tiles)
		offset, tiles = int64(len(header)), append(header, tiles...)
	}
	_, err = file.Write(tiles)
	return offset, err
}

func (l *Ledger[R]) appendRecord(k Key, r *entry[R]) (err error) {
	table, err := os.OpenFile(l.tablePath(), os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, table.Close()) }()
	if err := l.catchUp(table); err != nil {
		return err
	}
	var out []byte
	if l.believed == 0 {
		out = l.header(l.shelf.format.Table)
	}
	out = appendFrame(out, l.seed, func(out []byte) []byte {
		out = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(out, k.Hi), k.Lo)
		return l.shelf.format.Append(AppendCounts(out, r.offset, r.length), &r.record)
	})
	if _, err := table.WriteAt(out, l.believed); err != nil {
		return err
	}
	l.believed += int64(len(out))
	return table.Truncate(l.believed)
}

// Read decodes one of the frames that were saved with a record. After any error, they should be built again.
func (l *Ledger[R]) Read(k Key, frame int, decode func(*Decoder)) error {
	r := l.entryOf(k)
	if r == nil {
		return errDamaged
	}
	file, err := os.Open(l.tilesPath())
	if err != nil {
		return err
	}
	defer file.Close()
	payload, err := readFrame(io.NewSectionReader(file, r.offset, r.length), frame, frameSeed(k, frame))
	if err != nil {
		return err
	}
	d := Decoder{rest: payload}
	decode(&d)
	return d.finish()
}
