package ledger

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"sync"
)

// After its header, a table is batches. Each is one frame that lists keys with the lengths of their records, and then
// those records, a frame each. So the keys can be read without the records.

const (
	keySize = 16
	// longestListing is far more than a batch takes, and bounds what a damaged length can make us allocate.
	longestListing = 1 << 20
)

// AppendKey writes what Decoder.Key reads.
func AppendKey(out []byte, k Key) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(out, k.Hi), k.Lo)
}

// Key takes the next key.
func (d *Decoder) Key() Key {
	data := d.Bytes(keySize)
	return Key{Hi: binary.LittleEndian.Uint64(data), Lo: binary.LittleEndian.Uint64(data[8:])}
}

// catchUp reads the keys of the batches that follow those already believed, as far as they are whole.
func (l *Ledger[R]) catchUp(table *os.File) error {
	info, err := table.Stat()
	if err != nil || info.Size() == l.believed {
		return err
	}
	if l.believed > 0 {
		if l.readBatches(table, info.Size()); l.believed == info.Size() {
			return nil
		}
	}
	// Another process may have cut the table short and added to it, so that no batch begins where we stopped.
	l.believed = 0
	header := l.header(l.shelf.format.Table)
	found := make([]byte, len(header))
	if _, err := table.ReadAt(found, 0); err == nil && bytes.Equal(found, header) {
		l.believed = int64(len(header))
		l.readBatches(table, info.Size())
	}
	return nil
}

func (l *Ledger[R]) readBatches(table *os.File, size int64) {
	in := bufio.NewReader(io.NewSectionReader(table, l.believed, size-l.believed))
	var frame []byte
	for {
		start, err := in.Peek(frameLengthSize)
		if err != nil || binary.LittleEndian.Uint32(start) > longestListing {
			return
		}
		frame = append(frame[:0], make([]byte, binary.LittleEndian.Uint32(start)+frameOverhead)...)
		if _, err := io.ReadFull(in, frame); err != nil {
			return
		}
		listing, _, ok := cutFrame(frame, l.seed)
		if !ok {
			return
		}
		records := l.believed + int64(len(frame))
		end := l.takeKeys(listing, records, size)
		if end > size {
			return
		}
		if l.believed = end; end-records <= int64(in.Buffered()) {
			_, _ = in.Discard(int(end - records))
		} else {
			in.Reset(io.NewSectionReader(table, end, size-end))
		}
	}
}

// takeKeys learns where the records of a listing lie, and returns their end. If that is past size it learns none,
// since the next writer drops a torn batch whole.
func (l *Ledger[R]) takeKeys(listing []byte, offset, size int64) (end int64) {
	var keys []Key
	var places []extent
	for d := (Decoder{rest: listing}); d.More(); {
		k, place := d.Key(), extent{offset: offset}
		if d.Counts(&place.length); place.length < 0 || place.length > size-offset {
			return size + 1
		}
		keys, places, offset = append(keys, k), append(places, place), offset+place.length
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, k := range keys {
		l.records[k] = places[i]
	}
	return offset
}

// windowSize takes in about a hundred records. They are mostly asked for in the order in which they were saved.
const windowSize = 16 << 10

// windows reads a file through the few stretches of it that were last used. It holds no descriptor, since a model may
// have hundreds of shards.
type windows struct {
	path string

	mu   sync.Mutex
	held [4]window
	next int
}

type window struct {
	offset int64
	data   []byte
}

// read returns bytes that must not be changed, or nil.
func (w *windows) read(wanted extent) []byte {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, held := range w.held {
		if data := held.cut(wanted); data != nil {
			return data
		}
	}
	file, err := os.Open(w.path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start := wanted.offset - wanted.offset%windowSize
	data := make([]byte, max(windowSize, wanted.offset+wanted.length-start))
	count, _ := file.ReadAt(data, start) // the last window is short
	fresh := window{offset: start, data: data[:count]}
	w.held[w.next], w.next = fresh, (w.next+1)%len(w.held)
	return fresh.cut(wanted)
}

func (w window) cut(wanted extent) []byte {
	start := wanted.offset - w.offset
	if start < 0 || start+wanted.length > int64(len(w.data)) {
		return nil
	}
	return w.data[start:][:wanted.length]
}

func (w *windows) forget() {
	w.mu.Lock()
	defer w.mu.Unlock()
	clear(w.held[:])
}
