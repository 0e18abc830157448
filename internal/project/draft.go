package project

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
)

const (
	lockPatience = 5 * time.Second
	lockRetry    = 10 * time.Millisecond
)

// Drafts is the folder that keeps unsaved work. Processes share it.
type Drafts string

// NoDrafts is for a project that is only read. It touches no folder.
const NoDrafts Drafts = ""

// draft is unsaved work, and the content of the file that it began from.
type draft struct {
	base, work *value
	// merged says that the file's changes have been taken in since the work began.
	merged bool
}

type draftFile struct {
	Project string          `json:"project"`
	Merged  bool            `json:"merged"`
	Base    json.RawMessage `json:"base"`
	Work    json.RawMessage `json:"work"`
}

func (d Drafts) pathFor(project string) string {
	if project == "" {
		return filepath.Join(string(d), "untitled.json")
	}
	return filepath.Join(string(d), derivedID(project)+".json")
}

// lock orders the changes of all processes. Where the folder cannot be locked, they go ahead unordered.
func (d Drafts) lock() (unlock func()) {
	if d == NoDrafts {
		return func() {}
	}
	_ = os.MkdirAll(string(d), 0o700)
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	lock := flock.New(filepath.Join(string(d), "lock"))
	_, _ = lock.TryLockContext(ctx, lockRetry)
	return func() { _ = lock.Close() }
}

// read returns nil if there is no draft. One that makes no sense is set aside, so that the next does not replace it.
func (d Drafts) read(project string) (*draft, error) {
	path := d.pathFor(project)
	if _, err := os.Stat(path); err != nil || d == NoDrafts {
		return nil, nil //nolint:nilerr // a folder that cannot be reached is reported when it is written
	}
	found, err := readDraft(path)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return found, nil
	}
	aside := path + time.Now().Format(".20060102-150405")
	if os.Rename(path, aside) != nil {
		aside = path
	}
	return nil, fault.New(aside, "this draft of unsaved work cannot be read: %s", fault.From(err).Cause).
		WithCure("copy what you need from it in a text editor")
}

func readDraft(path string) (*draft, error) {
	data, err := readFile(path, 3*largestFile)
	if err != nil {
		return nil, err
	}
	var file draftFile
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	found := &draft{merged: file.Merged}
	if found.base, err = parseDocument(path, file.Base); err != nil {
		return nil, err
	}
	if found.work, err = parseDocument(path, file.Work); err != nil {
		return nil, err
	}
	return found, nil
}

// write removes the draft for nil.
func (d Drafts) write(project string, unsaved *draft) error {
	if d == NoDrafts {
		return fs.ErrPermission
	}
	path := d.pathFor(project)
	if unsaved == nil {
		if _, err := os.Stat(path); err == nil {
			return os.Remove(path)
		}
		return nil
	}
	data, err := marshal(draftFile{project, unsaved.merged, unsaved.base.format(), unsaved.work.format()})
	if err != nil {
		return err
	}
	return storage.WritePrivate(path, data)
}
