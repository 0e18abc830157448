package storage

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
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

// ExistsOrHasShards also takes the name of a group of shards, which has a * for their number. Their folder stands for them.
func ExistsOrHasShards(path string) bool {
	if strings.Contains(filepath.Base(path), "*") {
		path = filepath.Dir(path)
	}
	_, err := os.Lstat(path)
	return err == nil
}

// IsFolder reports whether a local path leads to a folder.
func IsFolder(path string) bool {
	info, err := stat(path)
	return err == nil && info.IsDir()
}

// Absolute is filepath.Abs, except that .. leads where the system takes it: out of the folder that a link points at.
// The working folder may have been reached through one too.
func Absolute(path string) (string, error) {
	const separator, up = string(filepath.Separator), "/../"
	last := strings.LastIndex("/"+filepath.ToSlash(path)+"/", up)
	if last < 0 {
		return filepath.Abs(path)
	}
	climb, rest := path[:last+len("..")], path[last+len(".."):]
	if bySpelling, err := filepath.Abs(climb); err != nil || !Exists(climb) || IsSameFile(climb, bySpelling) {
		return filepath.Abs(path)
	}
	if !filepath.IsAbs(climb) {
		working, err := os.Getwd()
		if err != nil {
			return "", err
		}
		climb = working + separator + climb
	}
	folder, err := filepath.EvalSymlinks(climb)
	return filepath.Join(folder, rest), err
}

// FollowLink is the absolute path of the file that a link stands for, even if that does not exist yet. Saving there
// leaves the link a link. A link into the Hub's cache stands for itself, since the files there are named by their content.
func FollowLink(path string) string {
	const mostLinks = 40
	named, err := Absolute(path)
	if err != nil {
		return path
	}
	path = named
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Dir(path) + string(filepath.Separator) + target
		}
		if path, err = Absolute(target); err != nil || isHubBlob(path) {
			return named
		}
	}
	return path
}

// IsSameFile sees through links, bind mounts and names that differ only in case. Either path may be a folder.
func IsSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Peek is the content of a small regular file, and nil for anything else.
func Peek(path string, largest int64) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return nil
	}
	data, _ := os.ReadFile(path)
	return data
}
