package cache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tensormorph/internal/storage"
)

// Part is one kind of cached data.
type Part struct {
	Name    string `json:"name"`
	Folder  string `json:"folder"`
	Entries int    `json:"entries"`
	Bytes   int64  `json:"bytes"`
}

// entry is all that one part holds of one file or repository. It can be deleted on its own.
type entry struct {
	part, path string
	bytes      int64
	used       time.Time
}

// Policy says what stays in the cache.
type Policy struct {
	UsedSince time.Time // entries last used before this go
	MostBytes int64     // then the least recently used go, until the rest fit
	RunsToo   bool      // live runs cannot be made again from the model, so they stay unless this is set
}

// Usage measures the cache under folder.
func Usage(folder string) ([]Part, error) {
	entries, err := entriesIn(folder)
	return sumParts(folder, entries), err
}

// Prune deletes what the policy does not keep, and returns what it deleted.
func Prune(folder string, keep Policy) ([]Part, error) {
	entries, err := entriesIn(folder)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b entry) int { return b.used.Compare(a.used) })
	var total int64
	var deleted []entry
	for _, one := range entries {
		if one.part == LiveRuns && !keep.RunsToo {
			continue
		}
		total += one.bytes
		if total <= keep.MostBytes && !one.used.Before(keep.UsedSince) {
			continue
		}
		if err := one.remove(); err != nil {
			return nil, storage.Explain(one.path, err)
		}
		if !storage.Exists(one.path) {
			deleted = append(deleted, one)
		}
	}
	return sumParts(folder, deleted), nil
}

// remove leaves what another process is working in.
func (e entry) remove() error {
	if storage.IsScratch(e.path) {
		storage.RemoveIfAbandoned(e.path)
		return nil
	}
	// This is what a folder gives that gets a new file while it is being emptied.
	if err := os.RemoveAll(e.path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func sumParts(folder string, entries []entry) []Part {
	var parts []Part
	for _, name := range partNames {
		part := Part{Name: name, Folder: filepath.Join(folder, name)}
		for _, one := range entries {
			if one.part == name {
				part.Entries++
				part.Bytes += one.bytes
			}
		}
		parts = append(parts, part)
	}
	return parts
}

func entriesIn(folder string) ([]entry, error) {
	var entries []entry
	for _, part := range partNames {
		children, err := os.ReadDir(filepath.Join(folder, part))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, storage.Explain(filepath.Join(folder, part), err)
		}
		for _, child := range children {
			entries = append(entries, measureEntry(part, filepath.Join(folder, part, child.Name())))
		}
	}
	return entries, nil
}

func measureEntry(part, path string) entry {
	found := entry{part: part, path: path}
	_ = filepath.WalkDir(path, func(inside string, _ fs.DirEntry, _ error) error {
		// Another process may be deleting it, which is no reason to stop.
		if info, err := os.Lstat(inside); err == nil {
			if info.ModTime().After(found.used) {
				found.used = info.ModTime()
			}
			if !info.IsDir() {
				found.bytes += info.Size()
			}
		}
		return nil
	})
	return found
}

// SizeOf is the bytes of all files at or under a path.
func SizeOf(path string) int64 { return measureEntry("", path).bytes }
