package storage

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	scratchPrefix = "tmorph-scratch-"
	scratchClaim  = ".in-use"
)

// Scratch is a private folder that lasts until it is closed. One whose process was killed goes when the next is made
// beside it.
type Scratch struct {
	Path  string
	claim *os.File
}

// NewScratch makes one in parent, or for "" in the system's temporary folder.
func NewScratch(parent string) (*Scratch, error) {
	parent = cmp.Or(parent, os.TempDir())
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(parent) // one that cannot be listed may still take a folder
	for _, entry := range entries {
		if entry.IsDir() && IsScratch(entry.Name()) {
			RemoveIfAbandoned(filepath.Join(parent, entry.Name()))
		}
	}
	for {
		path, err := os.MkdirTemp(parent, scratchPrefix)
		if err != nil {
			return nil, err
		}
		file, err := claim(filepath.Join(path, scratchClaim), privateMode)
		if err == nil {
			return &Scratch{Path: path, claim: file}, nil
		}
		_ = os.Remove(path)
		if wasSwept := errors.Is(err, errClaimed) || errors.Is(err, fs.ErrNotExist); !wasSwept {
			return nil, err
		}
	}
}

// IsScratch goes by the folder's name.
func IsScratch(path string) bool { return strings.HasPrefix(filepath.Base(path), scratchPrefix) }

// RemoveIfAbandoned deletes a scratch folder unless a process is using it.
func RemoveIfAbandoned(scratch string) {
	ifAbandoned(filepath.Join(scratch, scratchClaim), func() error {
		return errors.Join(emptyScratch(scratch), os.RemoveAll(scratch))
	})
	_ = os.Remove(scratch) // it is empty if its process died before the claim
}

// emptyScratch leaves the claim, without which a removal that is cut short could not be finished.
func emptyScratch(path string) error {
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if entry.Name() != scratchClaim {
			err = errors.Join(err, os.RemoveAll(filepath.Join(path, entry.Name())))
		}
	}
	return err
}

// Close deletes the folder. It does nothing to nil.
func (s *Scratch) Close() {
	if s == nil {
		return
	}
	err := emptyScratch(s.Path)
	_ = s.claim.Close()
	if err == nil {
		_ = os.RemoveAll(s.Path) // what stays goes with the next sweep
	}
}
