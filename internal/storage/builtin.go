package storage

import (
	"context"
	"fmt"
	"io"
	"io/fs"

	"github.com/zeebo/xxh3"
)

// Builtin is a Tree of small files that the program carries.
type Builtin struct {
	Label string
	Files fs.FS
}

func (b Builtin) Name() string { return b.Label }

func (b Builtin) List(context.Context) ([]Entry, error) {
	var entries []Entry
	err := fs.WalkDir(b.Files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			entries = append(entries, Entry{Path: path, Size: info.Size()})
		}
		return err
	})
	return entries, err
}

func (b Builtin) Open(_ context.Context, path string) (File, error) {
	name := b.Label + "/" + path
	data, err := fs.ReadFile(b.Files, path)
	if err != nil {
		return nil, Explain(name, err)
	}
	return NewMemoryFile(name, data), nil
}

func (b Builtin) Close() error { return nil }

type memoryFile struct {
	name, identity string
	data           []byte
}

// NewMemoryFile returns a File of bytes that never change.
func NewMemoryFile(name string, data []byte) File {
	return &memoryFile{name: name, identity: fmt.Sprintf("memory:%x", xxh3.Hash128(data).Bytes()), data: data}
}

func (f *memoryFile) Name() string { return f.name }

func (f *memoryFile) Size() int64 { return int64(len(f.data)) }

func (f *memoryFile) Identity() string { return f.identity }

func (f *memoryFile) Missing(Span) int64 { return 0 }

func (f *memoryFile) Fetch(context.Context, Span) error { return nil }

func (f *memoryFile) ReadAt(ctx context.Context, p []byte, offset int64) error {
	if offset < 0 || int64(len(p)) > f.Size()-offset {
		return Explain(f.name, io.ErrUnexpectedEOF)
	}
	copy(p, f.data[offset:])
	return ctx.Err()
}
