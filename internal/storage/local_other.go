//go:build !unix

package storage

import (
	"os"
	"path/filepath"
)

// Without inodes, the absolute path tells apart two files of one size and time.
func inodeOf(file *os.File) string {
	path, err := filepath.Abs(file.Name())
	if err != nil {
		return file.Name()
	}
	return path
}

// mapping is unused here: every read is a copy.
type mapping struct{}

func (*mapping) close() {}
