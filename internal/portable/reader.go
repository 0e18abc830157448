package portable

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"sync"

	"tensormorph/internal/ledger"
	"tensormorph/internal/storage"
)

const (
	// remoteStride is how much of the pages one request brings, since an overview soon wants them all.
	remoteStride = 2 << 20
	mostFrames   = 64
)

// ErrAbsent says that a file is whole and has no entry under a key.
var ErrAbsent = errors.New("it lacks a tensor")

// Reader serves the entries of a file by range. The file may hold anything at all.
type Reader struct {
	Manifest
	file  storage.File
	pages []page
}

// page is read when it is first needed. Damage is remembered, and a failure of the network is not.
type page struct {
	span storage.Span

	mu        sync.Mutex
	lines     map[ledger.Key][]byte
	isDamaged bool
}

// Open reads the version and the manifest. Its error is ErrDamaged, ErrVersion, or that of a read.
func Open(ctx context.Context, file storage.File) (*Reader, error) {
	r, line := &Reader{file: file}, versionLine()
	head, err := r.read(ctx, storage.Span{Length: int64(len(line))}, largestPage)
	switch {
	case err != nil:
		return nil, err
	case !bytes.HasPrefix(head, []byte(magic)):
		return nil, ErrDamaged
	case !bytes.Equal(head, line):
		return nil, ErrVersion
	}
	end := file.Size() - trailerSize
	trailer, err := r.read(ctx, storage.Span{Offset: end, Length: trailerSize}, trailerSize)
	if err != nil {
		return nil, err
	}
	length := int64(binary.LittleEndian.Uint32(trailer))
	payload, err := r.readSealed(ctx, storage.Span{Offset: end - length, Length: length}, largestManifest, manifestSeed)
	if err != nil {
		return nil, err
	}
	var spans []storage.Span
	if ledger.Decode(payload, func(d *ledger.Decoder) { spans = r.decode(d) }) != nil {
		return nil, ErrDamaged
	}
	return r, r.placePages(spans)
}

// placePages wants them in order and apart, so that all of them together hold no more than the file does.
func (r *Reader) placePages(spans []storage.Span) error {
	r.pages = make([]page, len(spans))
	var end int64
	for i, span := range spans {
		if span.Offset < end || !r.holds(span) {
			return ErrDamaged
		}
		r.pages[i].span, end = span, span.End()
	}
	return nil
}

func (r *Reader) holds(span storage.Span) bool {
	return span.Offset >= 0 && span.Length >= 0 && span.Length <= r.file.Size()-span.Offset
}

func (r *Reader) read(ctx context.Context, span storage.Span, most int64) ([]byte, error) {
	if !r.holds(span) || span.Length > most {
		return nil, ErrDamaged
	}
	data := make([]byte, span.Length)
	return data, r.file.ReadAt(ctx, data, span.Offset)
}

func (r *Reader) readSealed(ctx context.Context, span storage.Span, most int64, seed uint64) ([]byte, error) {
	sealed, err := r.read(ctx, span, most)
	if err != nil {
		return nil, err
	}
	return unseal(sealed, seed)
}

// entry is a line of a page.
type entry struct {
	record []byte
	frames []storage.Span
}

func (r *Reader) find(ctx context.Context, k ledger.Key) (found entry, err error) {
	lines, err := r.linesOf(ctx, pageOf(k, len(r.pages)))
	if err != nil {
		return found, err
	}
	line, isListed := lines[k]
	if !isListed {
		return found, ErrAbsent
	}
	err = ledger.Decode(line, func(d *ledger.Decoder) {
		var span storage.Span
		found.record = d.Run()
		d.Counts(&span.Offset)
		for range d.Repeat(mostFrames) {
			span.Offset = span.End()
			if d.Counts(&span.Length); !r.holds(span) {
				d.Reject()
			}
			found.frames = append(found.frames, span)
		}
	})
	if err != nil {
		return found, ErrDamaged
	}
	return found, nil
}

func (r *Reader) linesOf(ctx context.Context, number int) (_ map[ledger.Key][]byte, err error) {
	p := &r.pages[number]
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isDamaged {
		return nil, ErrDamaged
	}
	if p.lines == nil {
		p.lines, err = r.readPage(ctx, number)
		p.isDamaged = errors.Is(err, ErrDamaged)
	}
	return p.lines, err
}

func (r *Reader) readPage(ctx context.Context, number int) (map[ledger.Key][]byte, error) {
	span := r.pages[number].span
	if r.file.Missing(span) > 0 {
		first, end := r.pages[0].span.Offset, r.pages[len(r.pages)-1].span.End()
		start := span.Offset - (span.Offset-first)%remoteStride
		_ = r.file.Fetch(ctx, storage.Span{Offset: start, Length: min(remoteStride, end-start)}) // the read tries again
	}
	payload, err := r.readSealed(ctx, span, largestPage, pageSeed(number))
	if err != nil {
		return nil, err
	}
	lines := make(map[ledger.Key][]byte, pageEntries)
	err = ledger.Decode(payload, func(d *ledger.Decoder) {
		for d.More() {
			k := d.Key()
			lines[k] = d.Run()
		}
	})
	if err != nil {
		return nil, ErrDamaged
	}
	return lines, nil
}

// Record returns the record under a key, which must not be changed.
func (r *Reader) Record(ctx context.Context, k ledger.Key) ([]byte, error) {
	found, err := r.find(ctx, k)
	return found.record, err
}

// Frame returns one frame of an entry. One that is longer than room counts as damaged.
func (r *Reader) Frame(ctx context.Context, k ledger.Key, number int, room int64) ([]byte, error) {
	found, err := r.find(ctx, k)
	if err != nil {
		return nil, err
	}
	if number >= len(found.frames) {
		return nil, ErrDamaged
	}
	return r.readSealed(ctx, found.frames[number], room, frameSeed(k, number))
}

// Parcel returns all of an entry, in one read of no more than room.
func (r *Reader) Parcel(ctx context.Context, k ledger.Key, room int64) (ledger.Parcel, error) {
	found, err := r.find(ctx, k)
	parcel := ledger.Parcel{Record: found.record}
	if err != nil || len(found.frames) == 0 {
		return parcel, err
	}
	start, end := found.frames[0].Offset, found.frames[len(found.frames)-1].End()
	run, err := r.read(ctx, storage.Span{Offset: start, Length: end - start}, room)
	if err != nil {
		return parcel, err
	}
	for number, span := range found.frames {
		frame, err := unseal(run[span.Offset-start:][:span.Length], frameSeed(k, number))
		if err != nil {
			return parcel, err
		}
		parcel.Frames = append(parcel.Frames, frame)
	}
	return parcel, nil
}
