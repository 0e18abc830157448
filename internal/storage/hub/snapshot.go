package hub

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/remote"
	"tensormorph/internal/storage/vcs"
)

// Snapshot is a whole repository at one commit.
type Snapshot struct {
	*listing
	client   *Client
	repo     repository
	revision string
	stale    error
	// What the revision stood for in the shared cache when it was resolved.
	sharedRef string
	allBlobs  func() map[string]string

	mu     sync.Mutex
	opened map[string]openFile // nil once closed
}

var _ storage.Tree = (*Snapshot)(nil)

type openFile interface {
	storage.File
	Close() error
}

func newSnapshot(client *Client, repo repository, revision string, files *listing, stale error) *Snapshot {
	sharedRef, _ := readRef(repo.shared.refPath(revision))
	return &Snapshot{
		listing:   files,
		client:    client,
		repo:      repo,
		revision:  revision,
		stale:     stale,
		sharedRef: sharedRef,
		allBlobs:  sync.OnceValue(repo.shared.allBlobs),
		opened:    map[string]openFile{},
	}
}

// Repo is the repository's name, as it was asked for.
func (s *Snapshot) Repo() string { return s.repo.name }

// Commit is the full hash.
func (s *Snapshot) Commit() string { return s.commit }

// Stale is nil, or a line to warn with: the Hub gave no answer, so the revision may have moved on, and List may
// hold only the files that are on disk.
func (s *Snapshot) Stale() error { return s.stale }

func (s *Snapshot) Name() string { return s.ref("").String() }

func (s *Snapshot) ref(path string) Ref {
	return Ref{Repo: s.repo.name, Revision: vcs.Short(s.commit), Path: path}
}

func (s *Snapshot) List(context.Context) ([]storage.Entry, error) {
	entries := make([]storage.Entry, 0, len(s.files))
	for _, path := range slices.Sorted(maps.Keys(s.files)) {
		entries = append(entries, storage.Entry{Path: path, Size: s.files[path].Size})
	}
	return entries, nil
}

func (s *Snapshot) Open(_ context.Context, path string) (storage.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.opened == nil {
		return nil, remote.Closed(s.Name())
	}
	if s.opened[path] == nil {
		opened, err := s.open(path)
		if err != nil {
			return nil, err
		}
		s.opened[path] = opened
	}
	return s.opened[path], nil
}

func (s *Snapshot) open(path string) (openFile, error) {
	key, listed := s.files[path]
	switch {
	case !listed && s.stale != nil:
		return nil, fault.New(remote.Printable(s.ref(path).String()), "no such file in the cached copy of this revision").
			WithCure("check the path, or try again with access to the Hub").Wrapping(fs.ErrNotExist)
	case !listed:
		return nil, noSuchFile(s.ref(path))
	case key.ID == "":
		// Learning the id would mean hashing the whole file.
		return storage.OpenLocal(s.repo.shared.snapshotPath(s.commit, path))
	}
	f := &file{snapshot: s, client: s.client, path: path, key: key}
	f.opened = s.client.remote.Open(f.ref().String(), remote.Key(key), f)
	return f.opened, nil
}

func (s *Snapshot) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	for _, opened := range s.opened {
		err = errors.Join(err, opened.Close())
	}
	s.opened = nil
	return err
}

// findWhole returns the path of a complete copy of a file in the shared cache, or "".
func (s *Snapshot) findWhole(path string) string {
	key, shared := s.files[path], s.repo.shared
	for _, place := range []string{shared.blobPath(key.ID), shared.snapshotPath(s.commit, path)} {
		if hasSize(place, key.Size) {
			return place
		}
	}
	// Where there are no symbolic links, snapshots hold the files and blobs/ is empty.
	for _, commit := range shared.commits() {
		place := shared.snapshotPath(commit, path)
		if info, err := os.Lstat(place); err != nil || !info.Mode().IsRegular() || info.Size() != key.Size {
			continue
		}
		if other := s.repo.wholeListing(commit); other != nil && other.files[path] == key {
			return place
		}
	}
	if place := s.allBlobs()[key.ID]; hasSize(place, key.Size) {
		return place
	}
	return ""
}

// advanceRef lets huggingface_hub find the snapshot by the name that it was asked for under.
func (s *Snapshot) advanceRef() {
	if s.stale == nil && !strings.HasPrefix(s.commit, s.revision) {
		s.repo.shared.advanceRef(s.revision, s.sharedRef, s.commit)
	}
}
