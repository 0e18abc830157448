package remote

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"tensormorph/internal/storage"
)

const (
	// An object store gives each connection a small share of a fast network, and charges for each request.
	bulkConnections = 8
	bulkRange       = 16 << 20
)

func (f *File) Fetch(ctx context.Context, span storage.Span) error {
	if err := f.check(span); err != nil {
		return err
	}
	lease := leaseOf(ctx)
	held := f.content.hold(span)
	if lease == nil {
		defer f.content.settle(held)
	} else {
		lease.add(func() { f.content.letGo(held) })
	}
	// A Keeper checks and shares a file only if it gets it whole.
	if span != f.content.all() || f.keeper == nil || lease != nil {
		if err := f.fetchRanges(ctx, span, lease != nil); !errors.Is(err, errRangesIgnored) {
			return err
		}
	}
	return f.download(ctx, span)
}

func (f *File) fetchRanges(ctx context.Context, span storage.Span, isLeased bool) error {
	f.content.forgetDeleted(span)
	missing := f.Missing(span)
	if missing == 0 {
		return nil
	}
	if isLeased {
		// Whoever streams shows the progress of the whole.
		return f.walkInParallel(ctx, span, Receiver{Held: ignoreHeld, Arrived: f.content.saveLeased})
	}
	task := f.client.options.Board.Begin("Fetching from "+f.origin.Path(), missing)
	defer task.End()
	into := Receiver{Held: ignoreHeld, Arrived: f.Keep, Task: task}
	if span.Length > bulkRange && f.keeper == nil {
		return f.walkInParallel(ctx, span, into)
	}
	return f.walk(ctx, span, into)
}

func ignoreHeld(storage.Span, Source) error { return nil }

// walkInParallel is for a receiver that takes bytes in any order.
func (f *File) walkInParallel(ctx context.Context, span storage.Span, to Receiver) error {
	group, running := errgroup.WithContext(ctx)
	for at := span.Offset; at < span.End() && f.client.bulk.Acquire(running, 1) == nil; at += bulkRange {
		group.Go(func() error {
			defer f.client.bulk.Release(1)
			return f.walk(running, between(at, min(at+bulkRange, span.End())), to)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// Keep puts bytes of the file in the cache of ranges.
func (f *File) Keep(offset int64, data []byte) error {
	if err := f.content.save(offset, data); err != nil {
		return CannotWrite(f.content.folder, "TMORPH_CACHE", err)
	}
	return nil
}

// download brings the whole file onto this machine. If less is wanted, the server has refused to send just that.
func (f *File) download(ctx context.Context, wanted storage.Span) error {
	select {
	case f.content.downloading <- struct{}{}:
		defer func() { <-f.content.downloading }()
	case <-ctx.Done():
		return ctx.Err()
	}
	f.content.forgetDeleted(f.content.all())
	f.LookOnDisk()
	if wanted != f.content.all() {
		if f.Missing(wanted) == 0 {
			return nil
		}
		if allow := f.client.options.AllowDownload; allow != nil {
			if err := allow(f.name, f.Size()); err != nil {
				return err
			}
		}
		f.rangesIgnored.Store(true)
	}
	defer f.rangesIgnored.Store(false)

	task := f.client.options.Board.Begin("Downloading "+f.origin.Path(), f.Size())
	defer task.End()
	if f.keeper != nil {
		return f.keeper.Download(ctx, task)
	}
	return f.downloadPlainly(ctx, f.content.all(), Receiver{Arrived: f.Keep, Task: task})
}

// ReadOn hands the receiver the file from the offset that reached returns to its end, even if the server ignores ranges.
func (f *File) ReadOn(ctx context.Context, reached func() int64, to Receiver) error {
	err := f.walk(ctx, between(reached(), f.Size()), to)
	if errors.Is(err, errRangesIgnored) {
		return f.downloadPlainly(ctx, between(reached(), f.Size()), to)
	}
	return err
}

func (f *File) downloadPlainly(ctx context.Context, span storage.Span, to Receiver) error {
	plain := transfer{file: f, left: span, to: to, attempts: &retrier{client: f.client}, plain: true}
	return plain.run(ctx)
}
