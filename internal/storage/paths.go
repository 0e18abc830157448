package storage

import (
	"io/fs"
	"os"
)

var lstat, stat = os.Lstat, os.Stat

// HideDisk makes Stat, Exists and IsFolder find nothing, until restore is called. It is for tests that parse
// references which may name any path.
func HideDisk() (restore func()) {
	absent := func(string) (fs.FileInfo, error) { return nil, fs.ErrNotExist }
	lstat, stat = absent, absent
	return func() { lstat, stat = os.Lstat, os.Stat }
}

// Stat is os.Stat for a text that may or may not be a path.
func Stat(path string) (fs.FileInfo, error) { return stat(path) }

// Exists reports whether a local path names anything, even a link that leads nowhere.
func Exists(path string) bool {
	_, err := lstat(path)
	return err == nil
}

// IsFolder reports whether a local path leads to a folder.
func IsFolder(path string) bool {
	info, err := stat(path)
	return err == nil && info.IsDir()
}

// IsSameFile sees through links, bind mounts and names that differ only in case. Either path may be a folder.
func IsSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
