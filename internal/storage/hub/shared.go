package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"tensormorph/internal/storage"
	"tensormorph/internal/storage/remote"
)

const (
	// The umask narrows these, so that a team can share a cache.
	sharedFolderMode = 0o777
	sharedFileMode   = 0o666

	lockPollInterval = 50 * time.Millisecond
	cacheTag         = "Signature: 8a477f597d28d172789f06886806bc55\n# Backup tools may skip this cache of downloads.\n"
)

// sharedCache is one repository's part of the cache of huggingface_hub, which trusts whatever it finds there.
// So a blob appears only whole and checked, a snapshot's file only after its blob, and a ref only after its snapshot.
type sharedCache struct {
	root, folder string
	noSymlinks   bool
}

func (s sharedCache) path(parts ...string) string {
	return filepath.Join(s.root, s.folder, filepath.Join(parts...))
}

// localPath returns "" for a name that this system cannot hold, such as one with a backslash on Windows.
func (s sharedCache) localPath(folder, name string) string {
	local, err := filepath.Localize(name)
	if err != nil {
		return ""
	}
	return s.path(folder, local)
}

func (s sharedCache) blobPath(id string) string { return s.path("blobs", id) }

func (s sharedCache) refPath(revision string) string { return s.localPath("refs", revision) }

func (s sharedCache) snapshotPath(commit, path string) string {
	return s.localPath("snapshots", commit+"/"+path)
}

func (s sharedCache) commits() []string { return namesIn(s.path("snapshots")) }

// treeListing reads the list that newer versions of huggingface_hub keep, or returns nil.
func (s sharedCache) treeListing(commit string) *listing {
	var tree struct {
		Version int `json:"format_version"`
		Files   map[string]struct {
			Size   int64  `json:"size"`
			BlobID string `json:"blob_id"`
			SHA256 string `json:"lfs_sha256"`
		} `json:"files"`
	}
	text, err := os.ReadFile(s.path("trees", commit+".json"))
	if err != nil || json.Unmarshal(text, &tree) != nil || tree.Version != 1 || len(tree.Files) == 0 {
		return nil
	}
	files := map[string]contentKey{}
	for path, entry := range tree.Files {
		files[path] = contentKey{ID: cmp.Or(entry.SHA256, entry.BlobID), Size: entry.Size}
	}
	return checkedListing(commit, files)
}

// snapshotListing returns those files of commit that are on disk, or nil if none is.
// A real file in place of a link has no id.
func (s sharedCache) snapshotListing(commit string) *listing {
	files := map[string]contentKey{}
	_ = fs.WalkDir(os.DirFS(s.path("snapshots", commit)), ".", func(path string, _ fs.DirEntry, _ error) error {
		pointer := s.snapshotPath(commit, path)
		if info, err := os.Stat(pointer); err == nil && info.Mode().IsRegular() && remote.IsPlainPath(path) {
			key := contentKey{Size: info.Size()}
			if target, _ := os.Readlink(pointer); isContentID(filepath.Base(target)) {
				key.ID = filepath.Base(target)
			}
			files[path] = key
		}
		return nil
	})
	if len(files) == 0 {
		return nil
	}
	return &listing{commit: commit, files: files, partial: true}
}

// allBlobs returns the paths of the blobs of every model, by id.
func (s sharedCache) allBlobs() map[string]string {
	blobs := map[string]string{}
	for _, folder := range namesIn(s.root) {
		if !strings.HasPrefix(folder, "models--") {
			continue
		}
		for _, id := range namesIn(filepath.Join(s.root, folder, "blobs")) {
			blobs[id] = filepath.Join(s.root, folder, "blobs", id)
		}
	}
	return blobs
}

// lockBlob makes the repository's folders, and waits until no other process downloads the blob. It fails if that
// process adds nothing to it for as long as patience, as a suspended one does not.
func (s sharedCache) lockBlob(ctx context.Context, id string, patience time.Duration) (unlock func(), err error) {
	locks := filepath.Join(s.root, ".locks", s.folder)
	// A repository without a snapshots folder counts as corrupt.
	for _, folder := range []string{locks, s.path("snapshots"), s.path("blobs")} {
		if err := os.MkdirAll(folder, sharedFolderMode); err != nil {
			return nil, err
		}
	}
	if tag := filepath.Join(s.root, "CACHEDIR.TAG"); !exists(tag) {
		_ = storage.WriteAtomic(tag, []byte(cacheTag))
	}
	lock := flock.New(filepath.Join(locks, id+".lock"), flock.SetPermissions(sharedFileMode))
	for {
		before := s.progressOf(id)
		waiting, cancel := context.WithTimeout(ctx, patience)
		_, err := lock.TryLockContext(waiting, lockPollInterval)
		cancel()
		// Some network file systems have no locks. Without one, the worst case is a download done twice.
		if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return func() { _ = lock.Unlock() }, nil //nolint:nilerr // the download itself reports a cancellation
		}
		if s.progressOf(id) == before {
			return nil, err
		}
	}
}

// progressOf changes while any program downloads the blob.
func (s sharedCache) progressOf(id string) (mark int64) {
	for _, name := range namesIn(s.path("blobs")) {
		if !strings.HasPrefix(name, id) {
			continue
		}
		if info, err := os.Stat(s.blobPath(name)); err == nil {
			mark += info.Size() + info.ModTime().UnixMilli()
		}
	}
	return mark
}

// addToSnapshot gives a blob its name in a commit, and returns a path at which its bytes lie afterwards.
func (s sharedCache) addToSnapshot(commit, path, id string) string {
	blob, pointer := s.blobPath(id), s.snapshotPath(commit, path)
	if pointer == "" || exists(pointer) || os.MkdirAll(filepath.Dir(pointer), sharedFolderMode) != nil {
		return blob
	}
	_ = os.Remove(pointer) // a link to nothing
	if relative, err := filepath.Rel(filepath.Dir(pointer), blob); err == nil && !s.noSymlinks {
		if err := os.Symlink(relative, pointer); err == nil || errors.Is(err, fs.ErrExist) {
			return blob
		}
	}
	// Links in other snapshots may need the blob, so move it only where the disk has no links of either kind.
	if os.Link(blob, pointer) != nil && os.Rename(blob, pointer) == nil {
		return pointer
	}
	return blob
}

// advanceRef points revision at commit, unless an offline reader would lose a file by that, or the ref no longer
// holds what it did when commit was resolved.
func (s sharedCache) advanceRef(revision, before, commit string) {
	path := s.refPath(revision)
	if now, _ := readRef(path); path == "" || now == commit || now != before {
		return
	}
	if before != "" && !s.covers(commit, before) {
		return
	}
	_ = storage.WriteAtomic(path, []byte(commit))
}

// covers reports whether the snapshot of commit has a file for each one in that of earlier.
func (s sharedCache) covers(commit, earlier string) bool {
	held := s.snapshotListing(earlier)
	if held == nil {
		return true
	}
	for path := range held.files {
		if !exists(s.snapshotPath(commit, path)) {
			return false
		}
	}
	return true
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func hasSize(path string, size int64) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() == size
}
