package ledger

import (
	"errors"
	"io"
	"os"
	"sync"
)

// A batch is written once it has this many records, or bytes of frames.
const batchRecords, batchBytes = 512, 1 << 20

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// batch is saves that are written under one lock.
type batch[R any] struct {
	saves []save[R]
	tiles []byte
}

type save[R any] struct {
	key    Key
	record *R
	frames extent // in the batch's tiles
}

// Save writes a record and its frames, each of which appends its payload. It keeps the record in memory if the files
// cannot be written.
func (l *Ledger[R]) Save(k Key, record R, frames ...func(out []byte) []byte) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = (*buffer)[:0]
	for number, fill := range frames {
		*buffer = appendFrame(*buffer, frameSeed(k, number), fill)
	}
	if isFull := l.add(k, &record, *buffer); isFull || !l.shelf.putOff(l) {
		l.flush()
	}
}

func (l *Ledger[R]) add(k Key, record *R, frames []byte) (isFull bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	b := &l.waiting
	if len(b.saves) == 0 {
		b.tiles = (*buffers.Get().(*[]byte))[:0]
	}
	b.saves = append(b.saves, save[R]{k, record, extent{int64(len(b.tiles)), int64(len(frames))}})
	b.tiles = append(b.tiles, frames...)
	l.unwritten[k] = record
	return len(b.saves) >= batchRecords || len(b.tiles) >= batchBytes
}

// flush returns when all that was saved before it is written, or has failed to be.
func (l *Ledger[R]) flush() {
	l.writing.Lock()
	defer l.writing.Unlock()
	l.mu.Lock()
	due := l.waiting
	l.waiting = batch[R]{}
	l.mu.Unlock()
	if len(due.saves) == 0 {
		return
	}
	defer buffers.Put(&due.tiles)
	if err := l.write(due); err != nil {
		if !errors.Is(err, os.ErrClosed) {
			l.shelf.writeError.CompareAndSwap(nil, &err)
		}
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, one := range due.saves {
		if l.unwritten[one.key] == one.record {
			delete(l.unwritten, one.key)
		}
	}
}

func (l *Ledger[R]) write(due batch[R]) error {
	l.shelf.closing.RLock()
	defer l.shelf.closing.RUnlock()
	if l.shelf.closed {
		return os.ErrClosed
	}
	if err := os.MkdirAll(l.folder, 0o755); err != nil {
		return err
	}
	unlock, err := l.lock()
	if err != nil {
		return err
	}
	defer unlock()
	offset, err := l.appendTiles(due.tiles)
	if err != nil {
		return err
	}
	return l.appendRecords(due.saves, offset)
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
	before := offset
	if offset == 0 {
		header := l.header(l.shelf.format.Tiles)
		offset, tiles = int64(len(header)), append(header, tiles...)
	}
	if _, err = file.Write(tiles); err != nil {
		_ = file.Truncate(before) // half a batch would only take the last of a full disk
	}
	return offset, err
}

func (l *Ledger[R]) appendRecords(saves []save[R], tilesOffset int64) (err error) {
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
	listing, records := l.encode(saves, tilesOffset)
	out = appendFrame(out, l.seed, func(out []byte) []byte { return append(out, listing...) })
	start := l.believed + int64(len(out))
	if _, err := table.WriteAt(append(out, records...), l.believed); err != nil {
		return err
	}
	l.table.forget() // a torn end may have been written over
	l.believed = l.takeKeys(listing, start, start+int64(len(records)))
	return table.Truncate(l.believed)
}

func (l *Ledger[R]) encode(saves []save[R], tilesOffset int64) (listing, records []byte) {
	for _, one := range saves {
		start := len(records)
		records = appendFrame(records, recordSeed(one.key), func(out []byte) []byte {
			return l.shelf.format.Append(AppendCounts(out, tilesOffset+one.frames.offset, one.frames.length), one.record)
		})
		listing = AppendCounts(AppendKey(listing, one.key), int64(len(records)-start))
	}
	return listing, records
}
