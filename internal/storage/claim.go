package storage

import (
	"errors"
	"io/fs"
	"os"
)

// errClaimed says that another process has the name, or is clearing it.
var errClaimed = errors.New("the name is taken")

// claim creates a file that counts as in use until it is closed. The system closes it when its process dies, which is
// how a later one tells litter from work in progress.
func claim(path string, mode fs.FileMode) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return nil, errClaimed
	}
	if err != nil {
		return nil, err
	}
	// Until it is locked, another process may take it for litter.
	if errors.Is(tryLock(file), errClaimed) || !isAt(file, path) {
		_ = file.Close()
		return nil, errClaimed
	}
	return file, nil
}

// isAt reports whether path still names the open file.
func isAt(file *os.File, path string) bool {
	opened, openedErr := file.Stat()
	named, namedErr := os.Lstat(path)
	return openedErr == nil && namedErr == nil && os.SameFile(opened, named)
}
