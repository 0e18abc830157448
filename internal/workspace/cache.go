package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
)

// Pruning touches only these folders, and no other program uses their names, so TMORPH_CACHE may be a shared place.
const (
	indexFolder     = "tile-index"
	rangesFolder    = "hub-ranges"
	analysisFolder  = "analysis-results"
	pinsFolder      = "commit-pins"
	lobFolder       = "lob-exports"
	pairFolder      = "pair-figures"
	costsFolder     = "backend-costs"
	runsFolder      = "live-runs"
	compiledFolder  = "compiled-plugins"
	convertedFolder = "converted-runs"
)

var cacheParts = []string{
	indexFolder, rangesFolder, analysisFolder, pairFolder, pinsFolder, lobFolder, costsFolder, runsFolder, compiledFolder,
	convertedFolder,
}

// CostsFolder is where the measurements of devices are remembered.
func (s *Settings) CostsFolder() string { return filepath.Join(s.CacheDir, costsFolder) }

// cacheFolder gives fetched ranges somewhere to lie, even if the cache cannot be written.
type cacheFolder struct {
	writable  string
	temporary *storage.Scratch // nil unless it stands in for the cache
}

func openCacheFolder(wanted string) *cacheFolder {
	if storage.CheckWritable(filepath.Join(wanted, rangesFolder)) != nil {
		if scratch, err := storage.NewScratch(""); err == nil {
			return &cacheFolder{writable: scratch.Path, temporary: scratch}
		}
	}
	return &cacheFolder{writable: wanted}
}

func unwritableCache(folder string, err error) error {
	return fault.New(folder, "the index cannot be saved (%s), so it will be built again next time",
		fault.From(storage.Explain(folder, err)).Cause).WithCure("set TMORPH_CACHE to a folder that you can write")
}

// CachePart is one kind of cached data.
type CachePart struct {
	Name    string `json:"name"`
	Folder  string `json:"folder"`
	Entries int    `json:"entries"`
	Bytes   int64  `json:"bytes"`
}

// cacheEntry is all that one part holds of one file or repository. It can be deleted on its own.
type cacheEntry struct {
	part, path string
	bytes      int64
	used       time.Time
}

// PrunePolicy says what stays in the cache.
type PrunePolicy struct {
	UsedSince time.Time // entries last used before this go
	MostBytes int64     // then the least recently used go, until the rest fit
	RunsToo   bool      // live runs cannot be made again from the model, so they stay unless this is set
}

// CacheUsage measures the cache under folder.
func CacheUsage(folder string) ([]CachePart, error) {
	entries, err := listCache(folder)
	return sumParts(folder, entries), err
}

// PruneCache deletes what the policy does not keep, and returns what it deleted.
func PruneCache(folder string, keep PrunePolicy) ([]CachePart, error) {
	entries, err := listCache(folder)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b cacheEntry) int { return b.used.Compare(a.used) })
	var total int64
	var deleted []cacheEntry
	for _, entry := range entries {
		if entry.part == runsFolder && !keep.RunsToo {
			continue
		}
		total += entry.bytes
		if total <= keep.MostBytes && !entry.used.Before(keep.UsedSince) {
			continue
		}
		if err := entry.remove(); err != nil {
			return nil, storage.Explain(entry.path, err)
		}
		if !storage.Exists(entry.path) {
			deleted = append(deleted, entry)
		}
	}
	return sumParts(folder, deleted), nil
}

// remove leaves what another process is working in.
func (e cacheEntry) remove() error {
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

func sumParts(folder string, entries []cacheEntry) []CachePart {
	var parts []CachePart
	for _, name := range cacheParts {
		part := CachePart{Name: name, Folder: filepath.Join(folder, name)}
		for _, entry := range entries {
			if entry.part == name {
				part.Entries++
				part.Bytes += entry.bytes
			}
		}
		parts = append(parts, part)
	}
	return parts
}

func listCache(folder string) ([]cacheEntry, error) {
	var entries []cacheEntry
	for _, part := range cacheParts {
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

func measureEntry(part, path string) cacheEntry {
	entry := cacheEntry{part: part, path: path}
	_ = filepath.WalkDir(path, func(inside string, _ fs.DirEntry, _ error) error {
		// Another process may be deleting it, which is no reason to stop.
		if info, err := os.Lstat(inside); err == nil {
			if info.ModTime().After(entry.used) {
				entry.used = info.ModTime()
			}
			if !info.IsDir() {
				entry.bytes += info.Size()
			}
		}
		return nil
	})
	return entry
}
