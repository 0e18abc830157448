package storage

import (
	"context"
	"slices"
	"sync"

	"tensormorph/internal/progress"
)

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Borrow calls use with the bytes of span, uncopied where the file allows. They are read-only, and valid until
// use returns.
func Borrow(ctx context.Context, file File, span Span, use func(data []byte) error) error {
	progress.CountRead(ctx, span.Length)
	if lender, ok := file.(Lender); ok {
		return lender.Lend(ctx, span, use)
	}
	return BorrowCopy(ctx, file, span, use)
}

// BorrowCopy is Borrow by way of ReadAt, for a Lender that cannot lend this time.
func BorrowCopy(ctx context.Context, file File, span Span, use func(data []byte) error) error {
	buffer, _ := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], int(span.Length))[:span.Length]
	if err := file.ReadAt(ctx, *buffer, span.Offset); err != nil {
		return err
	}
	return use(*buffer)
}
