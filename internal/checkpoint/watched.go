package checkpoint

import (
	"context"
	"sync/atomic"

	"tensormorph/internal/storage"
)

// watched is a remote file that remembers whether the network has failed it. To a reader that looks like damage.
type watched struct {
	storage.File
	failure atomic.Pointer[error]
}

// watch leaves a file that is all on this machine as it is.
func watch(file storage.File) storage.File {
	if file.Missing(storage.Span{Length: file.Size()}) == 0 {
		return file
	}
	return &watched{File: file}
}

// networkFailure is the first error in fetching a part of the file, or nil.
func networkFailure(file storage.File) error {
	if remote, ok := file.(*watched); ok && remote.failure.Load() != nil {
		return *remote.failure.Load()
	}
	return nil
}

// distrustFetched drops the parts that were fetched of a file which then made no sense. They may have been spoilt on the
// way, and would otherwise be believed for good.
func distrustFetched(file storage.File) {
	if remote, ok := file.(*watched); ok && remote.failure.Load() == nil {
		if cached, ok := remote.File.(interface{ DiscardRanges() }); ok {
			cached.DiscardRanges()
		}
	}
}

func (w *watched) note(span storage.Span, err error) error {
	if err != nil && span.Offset >= 0 && span.Length <= w.Size()-span.Offset && w.Missing(span) > 0 {
		w.failure.CompareAndSwap(nil, &err)
	}
	return err
}

func (w *watched) ReadAt(ctx context.Context, p []byte, offset int64) error {
	return w.note(storage.Span{Offset: offset, Length: int64(len(p))}, w.File.ReadAt(ctx, p, offset))
}

func (w *watched) Fetch(ctx context.Context, span storage.Span) error {
	return w.note(span, w.File.Fetch(ctx, span))
}

func (w *watched) Lend(ctx context.Context, span storage.Span, use func(data []byte) error) error {
	return w.note(span, storage.Borrow(ctx, w.File, span, use))
}
