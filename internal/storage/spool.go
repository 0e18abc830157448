package storage

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"tensormorph/internal/fault"
)

// Spool is a temporary file for bytes that cannot be read in place, such as those of a deflated archive.
type Spool struct {
	folder string

	mu     sync.Mutex
	file   *os.File // nil until it is needed
	used   int64
	closed bool
}

// NewSpool returns a Spool that lies in folder, or for "" in the system's temporary one.
func NewSpool(folder string) *Spool { return &Spool{folder: folder} }

// Encoded is bytes that a file holds in some encoding without random access.
type Encoded struct {
	Name string // for messages: "weights.npz, member w.npy"
	File File
	Span Span
	Size int64 // once decoded
	// Decode must write exactly Size bytes.
	Decode func(dst io.Writer, src *Reader) error
}

// Expand returns the decoded bytes as a File. Nothing is decoded until it is first read.
func (s *Spool) Expand(encoded Encoded) File {
	return &expanded{encoded: encoded, spool: s, offset: -1}
}

// Close deletes the temporary file.
func (s *Spool) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed = true; s.file == nil {
		return nil
	}
	defer os.Remove(s.file.Name())
	return s.file.Close()
}

func (s *Spool) reserve(size int64) (offset int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return 0, fs.ErrClosed
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp(s.folder, ".tmorph-spool-"); err != nil {
			return 0, err
		}
		// Where an open file can be deleted, even a killed process leaves nothing behind.
		_ = os.Remove(s.file.Name())
	}
	s.used += size
	return s.used - size, nil
}

type expanded struct {
	encoded Encoded
	spool   *Spool

	mu      sync.Mutex
	offset  int64 // in the spool, or -1
	decoded bool
}

func (e *expanded) Name() string { return e.encoded.Name }

func (e *expanded) Size() int64 { return e.encoded.Size }

func (e *expanded) Identity() string {
	return fmt.Sprintf("%s:expanded:%d", e.encoded.File.Identity(), e.encoded.Span.Offset)
}

func (e *expanded) Missing(Span) int64 { return e.encoded.File.Missing(e.encoded.Span) }

func (e *expanded) Fetch(ctx context.Context, _ Span) error {
	return e.encoded.File.Fetch(ctx, e.encoded.Span)
}

func (e *expanded) ReadAt(ctx context.Context, p []byte, offset int64) error {
	if offset < 0 || int64(len(p)) > e.Size()-offset {
		return Explain(e.Name(), io.ErrUnexpectedEOF)
	}
	if err := e.decodeOnce(ctx); err != nil {
		return err
	}
	if _, err := e.spool.file.ReadAt(p, e.offset+offset); err != nil {
		return Explain(e.Name(), err)
	}
	return ctx.Err()
}

func (e *expanded) decodeOnce(ctx context.Context) (err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.decoded {
		return nil
	}
	if e.offset < 0 {
		offset, err := e.spool.reserve(e.Size())
		if err != nil {
			return e.cannotSpool(err)
		}
		e.offset = offset
	}
	room := &boundedWriter{to: io.NewOffsetWriter(e.spool.file, e.offset), left: e.Size()}
	out := bufio.NewWriterSize(room, int(min(e.Size()+1, 256<<10)))
	if err = e.encoded.Decode(out, NewReader(ctx, e.encoded.File, e.encoded.Span)); err == nil {
		err = out.Flush()
	}
	if err == nil && room.left > 0 {
		err = io.ErrUnexpectedEOF
	}
	e.decoded = err == nil
	var explained *fault.Error
	switch {
	case err == nil || ctx.Err() != nil || errors.As(err, &explained):
		return err
	case room.err != nil:
		return e.cannotSpool(room.err)
	}
	return fault.New(e.Name(), "the data is damaged (%v)", err).WithCure("download or copy the file again").Wrapping(err)
}

func (e *expanded) cannotSpool(err error) error {
	return fault.New(e.Name(), "cannot be unpacked into a temporary file: %s", fault.From(Explain("", err)).Cause).
		WithCure("free some space, or set TMORPH_CACHE to another folder").Wrapping(err)
}

// boundedWriter keeps one tensor's bytes out of the next one's room.
type boundedWriter struct {
	to   io.Writer
	left int64
	err  error // of the disk
}

func (w *boundedWriter) Write(p []byte) (count int, err error) {
	if int64(len(p)) > w.left {
		return 0, errors.New("it is longer than its header says")
	}
	count, w.err = w.to.Write(p)
	w.left -= int64(count)
	return count, w.err
}
