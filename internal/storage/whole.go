package storage

import (
	"context"
	"io"
	"os"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
	"tensormorph/internal/text"
)

// Limit bounds a kind of file that is read whole.
type Limit struct {
	Of    string // the kind, for messages: "a project"
	Bytes int64
	// Values is for CheckJSON.
	Values int
}

// Check refuses a size that is past the limit.
func (l Limit) Check(name string, size int64) error {
	if size <= l.Bytes {
		return nil
	}
	return l.refusal(name, humanize.IBytesN(uint64(l.Bytes), 1))
}

// CheckJSON refuses JSON in UTF-8 that has too many values to be decoded.
func (l Limit) CheckJSON(name string, data []byte) error {
	if !text.HasMoreValues(data, l.Values) {
		return nil
	}
	return l.refusal(name, humanize.Comma(int64(l.Values))+" values")
}

func (l Limit) refusal(name, limit string) error {
	return fault.New(name, "too large for %s (the limit is %s)", l.Of, limit).WithCure("check that it is the file that you meant")
}

// Read reads none of a file that is too large.
func (l Limit) Read(ctx context.Context, file File) ([]byte, error) {
	if err := l.Check(file.Name(), file.Size()); err != nil {
		return nil, err
	}
	data := make([]byte, file.Size())
	return data, file.ReadAt(ctx, data, 0)
}

// ReadPath is Read for a local file, or for a pipe such as a shell's <(…), of which it reads up to the limit.
func (l Limit) ReadPath(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Explain(path, err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > l.Bytes {
		return nil, l.Check(path, info.Size())
	}
	data, err := io.ReadAll(io.LimitReader(file, l.Bytes+1))
	if err != nil {
		return nil, Explain(path, err)
	}
	if err := l.Check(path, int64(len(data))); err != nil {
		return nil, err
	}
	return data, nil
}
