package materialise

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
)

const (
	stagingSuffix = ".tmorph-partial"
	lockName      = ".lock"
)

// stage is the hidden folder that files are written to, under hidden names that say nothing. Whoever writes holds its
// lock, so one that can be locked was left by a process that died.
type stage struct {
	destination
	folder string
	lock   *flock.Flock
	// names are those of the checkpoint's files, sorted.
	names []string
	// above is the nearest folder that existed before.
	above string
}

// stagingFolders gives both places where a stage may lie. A new folder is made beside its place and renamed. One that
// exists is filled from inside, since it may be a mount point, or have other files and permissions to keep.
func (d destination) stagingFolders() (beside, inside string) {
	return filepath.Join(filepath.Dir(d.real), "."+filepath.Base(d.real)+stagingSuffix), filepath.Join(d.real, stagingSuffix)
}

func (d destination) newStage(names []string) (*stage, error) {
	folder, inside := d.stagingFolders()
	if storage.Exists(d.real) {
		folder = inside
	}
	s := &stage{destination: d, folder: folder, names: names, above: nearestExisting(filepath.Dir(folder))}
	err := os.MkdirAll(filepath.Dir(folder), 0o777)
	if err == nil {
		err = os.Mkdir(folder, 0o777)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil, d.busy()
	}
	if err != nil {
		s.removeNewParents()
		return nil, explainWrite(d.named, err)
	}
	// Where the file system has no locks, having made the folder must do.
	if locked, err := s.tryLock(); !locked && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		return nil, d.busy()
	}
	return s, nil
}

func (d destination) busy() error {
	return fault.New(d.named, "another morph is being written there").WithCure("wait for it, or choose another folder")
}

func (s *stage) tryLock() (bool, error) {
	s.lock = flock.New(filepath.Join(s.folder, lockName), flock.SetPermissions(0o666))
	locked, err := s.lock.TryLock()
	if !locked {
		return false, err
	}
	// Its last holder may have removed the file between our opening and locking it.
	held, _ := s.lock.Stat()
	if now, _ := os.Stat(s.lock.Path()); !os.SameFile(held, now) {
		return false, s.lock.Unlock()
	}
	return true, nil
}

// sweep removes what a process that died has left.
func (d destination) sweep() error {
	beside, inside := d.stagingFolders()
	for _, folder := range []string{beside, inside} {
		info, err := os.Lstat(folder)
		if err != nil {
			continue
		}
		if !info.IsDir() {
			return fault.New(folder, "this is in the way of the unfinished files").WithCure("move it, or choose another folder")
		}
		left := &stage{destination: d, folder: folder, above: filepath.Dir(folder)}
		locked, err := left.tryLock()
		if err == nil && !locked {
			return d.busy()
		}
		if locked {
			left.discard()
		}
		if storage.Exists(folder) {
			return fault.New(folder, "an unfinished morph is there, and cannot be locked or removed").
				WithCure("delete the folder, unless it is still being written").Wrapping(err)
		}
	}
	return nil
}

// part is where the checkpoint's file of a name is written.
func (s *stage) part(name string) string {
	number, _ := slices.BinarySearch(s.names, name)
	return filepath.Join(s.folder, fmt.Sprintf(".%d.part", number))
}

// discard takes back a swap that is unfinished, and removes the stage. If that fails it leaves all for the next sweep.
func (s *stage) discard() {
	if s.undoSwap() != nil {
		_ = s.lock.Unlock()
		return
	}
	entries, _ := os.ReadDir(s.folder)
	for _, entry := range entries {
		if entry.Name() != lockName {
			_ = os.RemoveAll(filepath.Join(s.folder, entry.Name()))
		}
	}
	err := os.Remove(s.lock.Path())
	_ = s.lock.Unlock()
	if err != nil {
		_ = os.Remove(s.lock.Path()) // Windows removes no file that is open
	}
	_ = os.Remove(s.folder)
	s.removeNewParents()
}

// removeNewParents removes only empty folders, so none after a success.
func (s *stage) removeNewParents() {
	for parent := filepath.Dir(s.folder); parent != s.above; parent = filepath.Dir(parent) {
		_ = os.Remove(parent)
	}
}
