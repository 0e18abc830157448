package storage

import (
	"context"
	"io"
)

const (
	shortestRead = 8 << 10
	longestRead  = 4 << 20
)

// Reader reads a span of a File in order, for formats whose headers have no stated length. Its reads double while
// it goes straight on and start small again after a skip, so that a remote file costs few requests and few bytes.
type Reader struct {
	ctx      context.Context
	file     File
	position int64
	end      int64
	buffer   []byte // the last read
	unread   []byte // the rest of it, from position
}

// NewReader returns a Reader at the start of span, which must lie within the file.
func NewReader(ctx context.Context, file File, span Span) *Reader {
	return &Reader{ctx: ctx, file: file, position: span.Offset, end: span.End()}
}

// Position is the offset in the file of the next byte.
func (r *Reader) Position() int64 { return r.position }

// Left counts the bytes from there to the end of the span.
func (r *Reader) Left() int64 { return r.end - r.position }

// Skip passes over bytes without reading them. It fails with io.ErrUnexpectedEOF if there are not that many.
func (r *Reader) Skip(count int64) error {
	if count < 0 || count > r.Left() {
		return io.ErrUnexpectedEOF
	}
	if count > int64(len(r.unread))+shortestRead {
		r.buffer = r.buffer[:0]
	}
	r.unread = r.unread[min(count, int64(len(r.unread))):]
	r.position += count
	return nil
}

func (r *Reader) Read(p []byte) (int, error) {
	if err := r.fill(); err != nil {
		return 0, err
	}
	count := copy(p, r.unread)
	r.unread, r.position = r.unread[count:], r.position+int64(count)
	return count, nil
}

// ReadByte implements io.ByteReader.
func (r *Reader) ReadByte() (byte, error) {
	if err := r.fill(); err != nil {
		return 0, err
	}
	next := r.unread[0]
	r.unread, r.position = r.unread[1:], r.position+1
	return next, nil
}

func (r *Reader) fill() error {
	if len(r.unread) > 0 {
		return nil
	}
	if r.Left() == 0 {
		return io.EOF
	}
	length := min(max(2*int64(len(r.buffer)), shortestRead), longestRead, r.Left())
	if int64(cap(r.buffer)) < length {
		r.buffer = make([]byte, length)
	}
	r.buffer = r.buffer[:length]
	if err := r.file.ReadAt(r.ctx, r.buffer, r.position); err != nil {
		return err
	}
	r.unread = r.buffer
	return nil
}
