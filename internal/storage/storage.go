// Package storage reads ranges of bytes from wherever a model lives, and writes files atomically.
package storage

import (
	"context"
	"strings"
	"time"
)

// Span is a run of bytes in a file.
type Span struct {
	Offset, Length int64
}

// End is the offset just past the span.
func (s Span) End() int64 { return s.Offset + s.Length }

// File is a read-only run of bytes. Its methods may be called from many goroutines.
type File interface {
	// Name says which file this is, in words fit for an error message.
	Name() string
	Size() int64
	// Identity changes whenever the content may have. Caches are keyed by it. One for which IsSHA256 holds is
	// the hash of the content.
	Identity() string
	// ReadAt fills all of p or fails. A remote file fetches what it lacks, and keeps it.
	ReadAt(ctx context.Context, p []byte, offset int64) error
	// Missing counts the bytes of span that a read would take from the network. It makes no request.
	Missing(span Span) int64
	// Fetch brings span onto this machine, so that Missing(span) is 0.
	Fetch(ctx context.Context, span Span) error
}

// IsSHA256 reports whether an identity is 64 hex digits.
func IsSHA256(identity string) bool {
	return len(identity) == 64 && strings.Trim(identity, "0123456789abcdef") == ""
}

// Lender is a File that can show its bytes without copying them.
type Lender interface {
	// Lend calls use with the bytes of span, which are read-only and valid until use returns.
	Lend(ctx context.Context, span Span, use func(data []byte) error) error
}

// Dated is a File that knows when it was last written.
type Dated interface {
	Modified() time.Time
}

// Entry is one file of a Tree.
type Entry struct {
	Path string // relative to the tree, with forward slashes
	Size int64
}

// Tree is a fixed set of files: a folder, a commit of a repository, the built-in demo.
type Tree interface {
	// Name says which tree this is, in words fit for an error message.
	Name() string
	// List returns the files at every depth, sorted by path.
	List(ctx context.Context) ([]Entry, error)
	// Open reads none of the file's bytes. An absent file gives an error that wraps fs.ErrNotExist.
	Open(ctx context.Context, path string) (File, error)
	// Close releases every file that Open returned.
	Close() error
}

// Confiner is a Tree whose paths may be links to somewhere else.
type Confiner interface {
	// Confine fails if the file at named, which the file at namedBy names, lies outside the latter's folder.
	Confine(named, namedBy string) error
}
