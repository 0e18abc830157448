package object

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/remote"
)

// place is a folder on a server. Paths are relative to it.
type place interface {
	// name is the reference of a path, or of the folder for "". It holds no secret.
	name(path string) string
	// get makes one attempt, which requires that version unless it is zero. Any status is a reply.
	get(ctx context.Context, path, byteRange string, wanted version) (*remote.Reply, error)
	// refusal explains a reply without bytes. It wraps fs.ErrNotExist or fs.ErrPermission where they fit.
	refusal(path string, answer *remote.Reply) error
}

// extent says how much of a folder its listing covers. Any other path has to be asked for.
type extent int

const (
	listedNothing extent = iota
	listedTop
	listedAll
)

// Tree is a folder on a server, with each file at the version that it had when it was first seen.
type Tree struct {
	// Title is the folder's own name, and Named the file in it that the address led to, or "".
	Title, Named string

	client *Client
	place  place
	listed map[string]version
	extent extent

	mu     sync.Mutex
	opened map[string]*file // nil once closed
}

var _ storage.Tree = (*Tree)(nil)

type file struct {
	*remote.File
	written time.Time
}

// Modified is when the server got the file, to the second, or zero if it does not tell.
func (f *file) Modified() time.Time { return f.written }

func (c *Client) newTree(at place, title, named string, listed map[string]version, covers extent) *Tree {
	return &Tree{
		Title: remote.Printable(title), Named: named,
		client: c, place: at, listed: listed, extent: covers, opened: map[string]*file{},
	}
}

// Ref returns the reference that leads to a path, or to the whole for "". It holds no secret.
func (t *Tree) Ref(path string) string { return t.place.name(path) }

func (t *Tree) Name() string { return t.Ref("") }

// List has only the named file where the server gives no list. Open finds the others all the same.
func (t *Tree) List(context.Context) ([]storage.Entry, error) {
	entries := make([]storage.Entry, 0, len(t.listed))
	for _, path := range slices.Sorted(maps.Keys(t.listed)) {
		entries = append(entries, storage.Entry{Path: path, Size: t.listed[path].size})
	}
	return entries, nil
}

func (t *Tree) Open(ctx context.Context, path string) (storage.File, error) {
	t.mu.Lock()
	known := t.opened[path]
	t.mu.Unlock()
	if known != nil {
		return known, nil
	}
	found, err := t.find(ctx, path)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.opened == nil {
		return nil, remote.Closed(t.Name())
	}
	if t.opened[path] == nil {
		name := t.Ref(path)
		opened := t.client.remote.Open(name, found.key(name), origin{place: t.place, path: path, version: found})
		t.opened[path] = &file{File: opened, written: found.written}
	}
	return t.opened[path], nil
}

func (t *Tree) find(ctx context.Context, path string) (version, error) {
	if found, isListed := t.listed[path]; isListed {
		return found, nil
	}
	absent := fault.New(remote.Printable(t.Ref(path)), "no such file").
		WithCure("check that all of the model was uploaded").Wrapping(fs.ErrNotExist)
	if !remote.IsPlainPath(path) || t.extent == listedAll || t.extent == listedTop && !strings.Contains(path, "/") {
		return version{}, absent
	}
	found, mediaType, err := t.client.probe(ctx, t.place, path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		// A server that hides its list also hides which files are missing.
		absent.Cause += ", or you may not read it"
		return version{}, absent
	case err == nil && isPage(mediaType):
		return version{}, absent // some servers answer every address with a page
	}
	return found, err
}

func (t *Tree) Close() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	var err error
	for _, opened := range t.opened {
		err = errors.Join(err, opened.Close())
	}
	t.opened = nil
	return err
}
