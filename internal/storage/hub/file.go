package hub

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"tensormorph/internal/fault"
	"tensormorph/internal/progress"
	"tensormorph/internal/storage"
)

// file is one path of a snapshot.
type file struct {
	client   *Client
	snapshot *Snapshot
	path     string
	content  *content

	location      atomic.Pointer[string] // where the Hub last redirected to; signed, so never shown
	rangesIgnored atomic.Bool
	closed        atomic.Bool
}

var _ storage.Lender = (*file)(nil)

// receiver is handed the bytes of a span in order.
type receiver struct {
	held    func(span storage.Span, from source) error // bytes on this machine
	arrived func(offset int64, data []byte) error      // bytes from the network, a piece at a time
	task    *progress.Task                             // counts the latter; may be nil
}

func (f *file) ref() Ref { return f.snapshot.ref(f.path) }

func (f *file) Name() string { return f.ref().String() }

func (f *file) Size() int64 { return f.content.Size }

func (f *file) Identity() string { return f.content.ID }

func (f *file) Missing(span storage.Span) int64 { return f.content.missing(span) }

func (f *file) Close() error {
	if f.closed.Swap(true) {
		return nil
	}
	return f.client.release(f.content)
}

func (f *file) ReadAt(ctx context.Context, p []byte, offset int64) error {
	span := storage.Span{Offset: offset, Length: int64(len(p))}
	if err := f.check(span); err != nil {
		return err
	}
	fetched := false
	into := receiver{
		held: func(part storage.Span, from source) error {
			return from.ReadAt(ctx, p[part.Offset-offset:][:part.Length], part.Offset)
		},
		arrived: func(at int64, data []byte) error {
			fetched = true
			copy(p[at-offset:], data)
			_ = f.content.save(at, data) // the read is good even if it cannot be kept
			return nil
		},
	}
	err := f.walk(ctx, span, into)
	if errors.Is(err, errRangesIgnored) {
		if err = f.download(ctx, span); err == nil {
			err = f.walk(ctx, span, into)
		}
	}
	if err == nil && fetched && span == f.content.all() && !f.content.matches(p) {
		f.content.discardAll()
		return wrongHash(f.Name())
	}
	return err
}

func (f *file) Lend(ctx context.Context, span storage.Span, use func([]byte) error) error {
	if err := f.check(span); err != nil {
		return err
	}
	if whole := f.content.wholeFile(); whole != nil {
		return storage.Borrow(ctx, whole, span, use)
	}
	return storage.BorrowCopy(ctx, f, span, use)
}

func (f *file) Fetch(ctx context.Context, span storage.Span) error {
	if err := f.check(span); err != nil {
		return err
	}
	if span != f.content.all() {
		if err := f.fetchRanges(ctx, span); !errors.Is(err, errRangesIgnored) {
			return err
		}
	}
	return f.download(ctx, span)
}

func (f *file) fetchRanges(ctx context.Context, span storage.Span) error {
	f.content.forgetDeleted(span)
	missing := f.Missing(span)
	if missing == 0 {
		return nil
	}
	task := f.client.board.Begin("Fetching from "+f.path, missing)
	defer task.End()
	return f.walk(ctx, span, receiver{
		held:    func(storage.Span, source) error { return nil },
		arrived: f.keep,
		task:    task,
	})
}

func (f *file) keep(offset int64, data []byte) error {
	if err := f.content.save(offset, data); err != nil {
		return cannotWrite(f.content.folder, "TMORPH_CACHE", err)
	}
	return nil
}

func (f *file) check(span storage.Span) error {
	if f.closed.Load() {
		return closedError(f.Name())
	}
	if span.Offset < 0 || span.Length < 0 || span.Length > f.Size()-span.Offset {
		return fault.New(f.Name(), "%d bytes at offset %d lie outside its %d bytes", span.Length, span.Offset, f.Size()).
			WithCure("the file may have been cut short when it was uploaded, so try another revision").
			Wrapping(io.ErrUnexpectedEOF)
	}
	return nil
}

// walk hands span to the receiver, fetching the parts that nobody has or is fetching.
func (f *file) walk(ctx context.Context, span storage.Span, to receiver) error {
	attempts := &retrier{client: f.client}
	for span.Length > 0 {
		next, err := f.content.next(ctx, span)
		if err != nil {
			return err
		}
		if next.from == nil {
			err = f.fetchClaimed(ctx, next.Span, to, attempts)
		} else {
			err = to.held(next.Span, next.from)
		}
		if errors.Is(err, errUnusable) {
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

func (f *file) fetchClaimed(ctx context.Context, span storage.Span, to receiver, attempts *retrier) error {
	defer f.content.unclaim(span)
	if f.lookOnDisk(); f.Missing(span) < span.Length {
		return errUnusable // another process has fetched some of it since the claim was planned
	}
	if f.rangesIgnored.Load() {
		return errRangesIgnored
	}
	moving := transfer{file: f, left: span, to: to, attempts: attempts}
	return moving.run(ctx)
}

// lookOnDisk learns what the two caches hold now.
func (f *file) lookOnDisk() {
	if f.content.wholeFile() != nil {
		return
	}
	if path := f.snapshot.findWhole(f.path); path == "" || f.content.adopt(path) != nil {
		f.content.scan()
	}
}

func cannotWrite(folder, variable string, err error) error {
	return fault.New(folder, "cannot write to the cache: %s", fault.From(storage.Explain(folder, err)).Cause).
		WithCure("free some space, or set %s to another folder", variable).Wrapping(err)
}
