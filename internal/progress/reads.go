package progress

import "context"

// ReadCounter is told of the bytes that are read under a context. It must be quick, and safe for many goroutines.
type ReadCounter interface {
	CountRead(bytes int64)
}

type readCounterKey struct{}

// WithReadCounter sends the reads under the returned context to counter.
func WithReadCounter(ctx context.Context, counter ReadCounter) context.Context {
	return context.WithValue(ctx, readCounterKey{}, counter)
}

// CountRead reports bytes that were read from a file, if anyone counts them.
func CountRead(ctx context.Context, bytes int64) {
	if counter, ok := ctx.Value(readCounterKey{}).(ReadCounter); ok {
		counter.CountRead(bytes)
	}
}
