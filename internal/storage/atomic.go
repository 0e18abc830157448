package storage

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// WriteAtomic replaces the file at path, creating its folder if need be. A reader sees the old content or the
// new, even if the process dies on the way.
func WriteAtomic(path string, data []byte) error {
	return StreamAtomic(path, func(out io.Writer) error {
		_, err := out.Write(data)
		return err
	})
}

// WriteDisposable is WriteAtomic without the wait for the disk, which is long while anything else is being written. A
// power cut may leave the file damaged, so it suits a cache whose files have checksums.
func WriteDisposable(path string, data []byte) error {
	return replace(path, func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
}

// StreamAtomic is WriteAtomic for content that is too large to hold. If write fails, the file stays as it was.
func StreamAtomic(path string, write func(io.Writer) error) error {
	return replace(path, func(file *os.File) error {
		if err := write(file); err != nil {
			return err
		}
		return file.Sync()
	})
}

func replace(path string, write func(*os.File) error) (err error) {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(folder, "."+filepath.Base(path)+".*.tmp")
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = os.Remove(temporary.Name())
		}
	}()
	err = write(temporary)
	if err := errors.Join(err, temporary.Chmod(0o644), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), path)
}
