package arraytest

import (
	"context"
	"slices"
	"sync"

	"tensormorph/internal/storage"
)

// Remote is a file that keeps what it is sent, and counts one request for each read of bytes that it lacks.
type Remote struct {
	storage.File

	mu       sync.Mutex
	held     []bool
	requests int
	bytes    int64
	// Outage is the error of every request after the first Allowed ones, if it is not nil.
	Outage  error
	Allowed int
}

// NewRemote holds none of the file yet.
func NewRemote(name string, data []byte) *Remote {
	return &Remote{File: storage.NewMemoryFile(name, data), held: make([]bool, len(data))}
}

// Traffic is what has been asked for so far.
func (r *Remote) Traffic() (requests int, bytes int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.requests, r.bytes
}

func (r *Remote) Missing(span storage.Span) (count int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, held := range r.held[span.Offset:span.End()] {
		if !held {
			count++
		}
	}
	return count
}

func (r *Remote) Fetch(_ context.Context, span storage.Span) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	wanted := r.held[span.Offset:span.End()]
	if !slices.Contains(wanted, false) {
		return nil
	}
	if r.Outage != nil && r.requests >= r.Allowed {
		return r.Outage
	}
	r.requests++
	for i, held := range wanted {
		if !held {
			wanted[i] = true
			r.bytes++
		}
	}
	return nil
}

func (r *Remote) ReadAt(ctx context.Context, p []byte, offset int64) error {
	if err := r.Fetch(ctx, storage.Span{Offset: offset, Length: int64(len(p))}); err != nil {
		return err
	}
	return r.File.ReadAt(ctx, p, offset)
}
