package storage

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"tensormorph/internal/fault"
)

const (
	usualMode   = 0o666 // the umask narrows it
	privateMode = 0o600
)

// WriteAtomic replaces the file at path, creating its folder if need be. A reader sees the old content or the
// new, even if the process dies or the power fails on the way. A file that is replaced keeps its permissions.
func WriteAtomic(path string, data []byte) error { return StreamAtomic(path, writing(data)) }

// StreamAtomic is WriteAtomic for content that is too large to hold. If write fails, the file stays as it was.
func StreamAtomic(path string, write func(io.Writer) error) error {
	return replaceDurably(path, usualMode, write)
}

// WritePrivate is WriteAtomic for a file that, if it is new, only its owner may read.
func WritePrivate(path string, data []byte) error {
	return replaceDurably(path, privateMode, writing(data))
}

// WriteDisposable is WriteAtomic without the wait for the disk, which is long while anything else is being written. A
// power cut may leave the file damaged, so it suits a cache whose files have checksums.
func WriteDisposable(path string, data []byte) error {
	return replace(path, usualMode, func(file *os.File) error { return writing(data)(file) })
}

// WritePrivateDisposable is WriteDisposable for the owner alone, of content that comes in parts.
func WritePrivateDisposable(path string, parts ...[]byte) error {
	return replace(path, privateMode, func(file *os.File) error { return writing(parts...)(file) })
}

func writing(parts ...[]byte) func(io.Writer) error {
	return func(out io.Writer) error {
		for _, part := range parts {
			if _, err := out.Write(part); err != nil {
				return err
			}
		}
		return nil
	}
}

func replaceDurably(path string, mode fs.FileMode, write func(io.Writer) error) error {
	err := replace(path, mode, func(file *os.File) error {
		if err := write(file); err != nil {
			return err
		}
		return file.Sync()
	})
	if err == nil {
		SyncFolder(filepath.Dir(path))
	}
	return err
}

func replace(path string, mode fs.FileMode, write func(*os.File) error) error {
	old, err := os.Stat(path)
	isThere := err == nil
	if isThere {
		// A rename would put a file in the place of a device or a pipe.
		if !old.Mode().IsRegular() {
			return &fs.PathError{Op: "replace", Path: path, Err: errors.New("it is not a regular file")}
		}
		mode = old.Mode().Perm()
	}
	unfinished, err := newPartial(path, mode)
	if err != nil {
		return err
	}
	if isThere {
		_ = unfinished.Chmod(mode) // undoes the umask; some file systems have no modes
	}
	if err := write(unfinished.File); err != nil {
		unfinished.discard()
		return err
	}
	return unfinished.commit()
}

// SyncFolder makes the renames in a folder outlast a power cut. Windows and some file systems cannot, which is no
// reason to fail.
func SyncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

// CannotWrite words the system's refusal to write an output. Any other error, or nil, is returned as it is.
func CannotWrite(path string, err error) error {
	cause := systemCause(err)
	if cause == nil || errors.As(err, new(*fault.Error)) {
		return err
	}
	return fault.New(path, "cannot be written: %v", cause).
		WithCure("choose a folder that you may write to, and that has room").Wrapping(err)
}

// systemCause is what the system said of a file, less the names of our temporary ones, or nil.
func systemCause(err error) error {
	if onPath, is := errors.AsType[*fs.PathError](err); is {
		return onPath.Err
	}
	if onPaths, is := errors.AsType[*os.LinkError](err); is {
		return onPaths.Err
	}
	return nil
}
