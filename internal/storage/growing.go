package storage

import (
	"context"
	"errors"
	"io"
	"os"
)

// GrowingFile is a local File to which another program may still append. Nothing here tells if its bytes are
// rewritten: its reader must know that from their content.
type GrowingFile struct {
	local *LocalFile
}

// OpenGrowing opens a regular file for reading.
func OpenGrowing(path string) (*GrowingFile, error) {
	local, err := OpenLocal(path)
	if err != nil {
		return nil, err
	}
	return &GrowingFile{local: local}, nil
}

func (f *GrowingFile) Name() string { return f.local.Name() }

// Size is the size now, or 0 once the file is closed.
func (f *GrowingFile) Size() int64 {
	now, err := f.local.file.Stat()
	if err != nil {
		return 0
	}
	return now.Size()
}

// Identity is that of the file as it was opened.
func (f *GrowingFile) Identity() string { return f.local.Identity() }

func (f *GrowingFile) Missing(Span) int64 { return 0 }

func (f *GrowingFile) Fetch(context.Context, Span) error { return nil }

func (f *GrowingFile) ReadAt(ctx context.Context, p []byte, offset int64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	switch _, err := f.local.file.ReadAt(p, offset); {
	case errors.Is(err, io.EOF):
		return f.local.changed()
	case err != nil:
		return Explain(f.Name(), err)
	}
	return nil
}

// Stale reports whether the file's path now leads to another file, or to none.
func (f *GrowingFile) Stale() bool {
	now, err := os.Stat(f.Name())
	return err != nil || !os.SameFile(now, f.local.opened)
}

// Replaced is Stale, for a reader to which a file that has only grown is the same.
func (f *GrowingFile) Replaced() bool { return f.Stale() }

// Close releases the file. Reads that come later fail.
func (f *GrowingFile) Close() error { return f.local.Close() }
