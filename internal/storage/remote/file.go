package remote

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"tensormorph/internal/fault"
	"tensormorph/internal/progress"
	"tensormorph/internal/storage"
)

// Origin is the server's side of one file.
type Origin interface {
	// Path is a short name for the file, as a progress bar shows it.
	Path() string
	// Get makes one attempt at a Range of the file, or for "" at all of it. A reply that it returns HasBytes.
	Get(ctx context.Context, byteRange string) (*Reply, error)
}

// Keeper is an Origin that knows the file's hash, and keeps whole files outside the cache of ranges.
type Keeper interface {
	// FindWhole returns the path of a complete copy, or "".
	FindWhole() string
	// Download brings all of the file onto this machine.
	Download(ctx context.Context, task *progress.Task) error
	// Verify fails unless these are all the bytes of the file.
	Verify(data []byte) error
}

// File is a storage.File on a server.
type File struct {
	client  *Client
	name    string
	origin  Origin
	keeper  Keeper // nil unless the origin is one
	content *content

	rangesIgnored atomic.Bool
	closed        atomic.Bool
}

var _ storage.Lender = (*File)(nil)

// Receiver is handed the bytes of a span in order.
type Receiver struct {
	Held    func(span storage.Span, from Source) error // bytes on this machine
	Arrived func(offset int64, data []byte) error      // bytes from the network, a piece at a time
	Task    *progress.Task                             // counts the latter; may be nil
}

func (f *File) Name() string { return f.name }

func (f *File) Size() int64 { return f.content.Size }

func (f *File) Identity() string { return f.content.ID }

func (f *File) Missing(span storage.Span) int64 { return f.content.missing(span) }

// Close makes later reads fail.
func (f *File) Close() error {
	if f.closed.Swap(true) {
		return nil
	}
	return f.client.release(f.content)
}

func (f *File) ReadAt(ctx context.Context, p []byte, offset int64) error {
	span := storage.Span{Offset: offset, Length: int64(len(p))}
	if err := f.check(span); err != nil {
		return err
	}
	// All of a file can be checked, and is fetched once more if it came wrong.
	for mayRepeat := true; ; mayRepeat = false {
		fetched, err := f.read(ctx, p, span)
		if err != nil || !fetched || span != f.content.all() || f.keeper == nil {
			return err
		}
		if err = f.keeper.Verify(p); err != nil {
			f.DiscardRanges()
		}
		if err == nil || !mayRepeat {
			return err
		}
	}
}

// read fills p with span, and tells whether any of it came from the network.
func (f *File) read(ctx context.Context, p []byte, span storage.Span) (fetched bool, err error) {
	into := Receiver{
		Held: func(part storage.Span, from Source) error {
			return from.ReadAt(ctx, p[part.Offset-span.Offset:][:part.Length], part.Offset)
		},
		Arrived: func(at int64, data []byte) error {
			fetched = true
			copy(p[at-span.Offset:], data)
			_ = f.content.save(at, data) // the read is good even if it cannot be kept
			return nil
		},
	}
	err = f.walk(ctx, span, into)
	if errors.Is(err, errRangesIgnored) {
		if err = f.download(ctx, span); err == nil {
			err = f.walk(ctx, span, into)
		}
	}
	return fetched, err
}

func (f *File) Lend(ctx context.Context, span storage.Span, use func([]byte) error) error {
	if err := f.check(span); err != nil {
		return err
	}
	if whole := f.Whole(); whole != nil {
		return storage.Borrow(ctx, whole, span, use)
	}
	return storage.BorrowCopy(ctx, f, span, use)
}

func (f *File) check(span storage.Span) error {
	if f.closed.Load() {
		return Closed(f.name)
	}
	if span.Offset < 0 || span.Length < 0 || span.Length > f.Size()-span.Offset {
		return fault.New(f.name, "%d bytes at offset %d lie outside its %d bytes", span.Length, span.Offset, f.Size()).
			WithCure("the file may have been cut short when it was uploaded, so try another revision").
			Wrapping(io.ErrUnexpectedEOF)
	}
	return nil
}

// walk hands span to the receiver, fetching the parts that nobody has or is fetching.
func (f *File) walk(ctx context.Context, span storage.Span, to Receiver) error {
	attempts := &retrier{client: f.client}
	for span.Length > 0 {
		next, err := f.content.next(ctx, span)
		if err != nil {
			return err
		}
		if next.from == nil {
			err = f.fetchClaimed(ctx, next.Span, to, attempts)
		} else {
			err = to.Held(next.Span, next.from)
		}
		if errors.Is(err, ErrUnusable) {
			if bad, isPiece := next.from.(piece); isPiece {
				f.content.discard(bad)
			}
			continue
		}
		if err != nil {
			return err
		}
		span = between(next.End(), span.End())
	}
	return nil
}

func (f *File) fetchClaimed(ctx context.Context, span storage.Span, to Receiver, attempts *retrier) error {
	defer f.content.unclaim(span)
	if f.LookOnDisk(); f.Missing(span) < span.Length {
		return ErrUnusable // another process has fetched some of it since the claim was planned
	}
	if f.rangesIgnored.Load() {
		return errRangesIgnored
	}
	moving := transfer{file: f, left: span, to: to, attempts: attempts}
	return moving.run(ctx)
}

// LookOnDisk learns what the caches hold now.
func (f *File) LookOnDisk() {
	if f.Whole() != nil {
		return
	}
	if f.keeper != nil {
		if path := f.keeper.FindWhole(); path != "" && f.Adopt(path) == nil {
			return
		}
	}
	f.content.scan()
}

// Whole is the complete copy that is being read, or nil.
func (f *File) Whole() *storage.LocalFile { return f.content.wholeFile() }

// Adopt reads from the complete copy at path from now on.
func (f *File) Adopt(path string) error { return f.content.adopt(path) }

// AdoptPart lets readers use a span of a download in progress, which lies at its own offset in the file at path.
func (f *File) AdoptPart(path string, span storage.Span) {
	f.content.add(piece{Span: span, path: path, inDownload: true})
}

// DiscardRanges deletes what the cache of ranges has of the file.
func (f *File) DiscardRanges() { f.content.discardAll() }
