package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"

	"tensormorph/internal/fault"
)

// LocalFile is a File on this machine's disks.
type LocalFile struct {
	file   *os.File
	opened fs.FileInfo
	// inode tells the file from others of its size and time, as it was when it was opened.
	inode   string
	mapping mapping
}

// OpenLocal opens a regular file for reading.
func OpenLocal(path string) (*LocalFile, error) {
	// Opening a named pipe would wait for a writer, so look first.
	info, err := os.Stat(path)
	if err != nil {
		return nil, Explain(path, err)
	}
	if !info.Mode().IsRegular() {
		return nil, fault.New(path, "not a regular file").WithCure("save the model to disk and name that file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, Explain(path, err)
	}
	if info, err = file.Stat(); err != nil {
		_ = file.Close()
		return nil, Explain(path, err)
	}
	return &LocalFile{file: file, opened: info, inode: inodeOf(file)}, nil
}

// Explain turns an error of the operating system about path into one with a cause and a cure.
func Explain(path string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if target, linkErr := os.Readlink(path); linkErr == nil {
			return fault.New(path, "a link to %s, which does not exist", target).
				WithCure("copy or download the model again, following links").Wrapping(err)
		}
		return fault.New(path, "no such file or folder").WithCure("check the path").Wrapping(err)
	case errors.Is(err, fs.ErrPermission):
		return fault.New(path, "permission denied").WithCure("ask its owner for access").Wrapping(err)
	}
	if cause := systemCause(err); cause != nil {
		err = cause
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fault.New(path, "%v", err).WithCure("free some space on its disk").Wrapping(err)
	}
	return fault.New(path, "%v", err).WithCure("check the path and its disk").Wrapping(err)
}

func (f *LocalFile) Name() string { return f.file.Name() }

func (f *LocalFile) Size() int64 { return f.opened.Size() }

func (f *LocalFile) Identity() string {
	return fmt.Sprintf("local:%d:%d:%s", f.opened.Size(), f.opened.ModTime().UnixNano(), f.inode)
}

// Modified is as it was when the file was opened.
func (f *LocalFile) Modified() time.Time { return f.opened.ModTime() }

func (f *LocalFile) Missing(Span) int64 { return 0 }

func (f *LocalFile) Fetch(context.Context, Span) error { return nil }

func (f *LocalFile) ReadAt(ctx context.Context, p []byte, offset int64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	_, err := f.file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		return f.changed()
	}
	if err != nil {
		return Explain(f.Name(), err)
	}
	return f.checkUnchanged()
}

// Close releases the file. Reads that come later fail.
func (f *LocalFile) Close() error {
	f.mapping.close()
	return f.file.Close()
}

// Stale reports whether the file's path no longer leads to what was opened. A file that was replaced can still be
// read, and holds the old bytes.
func (f *LocalFile) Stale() bool {
	now, err := os.Stat(f.Name())
	return err != nil || !os.SameFile(now, f.opened) || f.differs(now)
}

func (f *LocalFile) differs(now fs.FileInfo) bool {
	return now.Size() != f.opened.Size() || !now.ModTime().Equal(f.opened.ModTime())
}

// checkUnchanged follows every read, so that new bytes are never cached under the old identity.
func (f *LocalFile) checkUnchanged() error {
	now, err := f.file.Stat()
	if err != nil {
		return Explain(f.Name(), err)
	}
	if f.differs(now) {
		return f.changed()
	}
	return nil
}

func (f *LocalFile) changed() error {
	return fault.New(f.Name(), "the file changed after it was opened").
		WithCure("let whatever writes it finish, then open the model again")
}
