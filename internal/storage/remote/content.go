package remote

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"sync"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/storage"
)

// One request covers no more than this, so that a small read never waits long behind a large one.
const largestRequest = 64 << 20

// Source is somewhere on this machine to read a content's bytes from, at their offsets in the file.
type Source interface {
	ReadAt(ctx context.Context, p []byte, offset int64) error
}

// content knows which bytes of one content id are on this machine, and which are on their way.
type content struct {
	Key
	folder      string // in the range cache
	seed        uint64
	users       int           // guarded by the client's mutex
	downloading chan struct{} // holds a value while the whole is being downloaded

	mu      sync.Mutex
	whole   *storage.LocalFile
	pieces  []piece          // sorted; they may overlap, but none lies inside another
	stuck   map[string]bool  // damaged pieces that could not be deleted
	claims  []storage.Span   // being fetched
	holds   []*storage.Span  // being fetched, or leased
	changed chan struct{}    // closed and replaced when a waiting reader should look again
	spare   *storage.Scratch // in the temporary folder, made when the range cache cannot be written
	leased  *storage.Scratch // in the range cache, made for the first leased piece
	closed  bool
}

// step says how to get a run of bytes: from a source, or, if that is nil, by fetching them under a claim.
type step struct {
	storage.Span
	from Source
}

func newContent(key Key, rangeDir string) *content {
	return &content{
		Key:         key,
		folder:      filepath.Join(rangeDir, key.ID),
		seed:        xxh3.HashString(key.ID),
		downloading: make(chan struct{}, 1),
		stuck:       map[string]bool{},
		changed:     make(chan struct{}),
	}
}

func (c *content) all() storage.Span { return storage.Span{Length: c.Size} }

func between(offset, end int64) storage.Span {
	return storage.Span{Offset: offset, Length: end - offset}
}

func (c *content) wholeFile() *storage.LocalFile {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.whole
}

func (c *content) missing(span storage.Span) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	at, end := max(span.Offset, 0), min(span.End(), c.Size)
	if c.whole != nil || at >= end {
		return 0
	}
	var missing int64
	for _, held := range c.piecesAfter(at) {
		if held.Offset >= end {
			break
		}
		missing += max(0, held.Offset-at)
		at = held.End()
	}
	return missing + max(0, end-at)
}

// piecesAfter returns the pieces that end after offset.
func (c *content) piecesAfter(offset int64) []piece {
	return c.pieces[sort.Search(len(c.pieces), func(i int) bool { return c.pieces[i].End() > offset }):]
}

// next returns the first step through wanted, waiting while another reader fetches its first byte.
func (c *content) next(ctx context.Context, wanted storage.Span) (step, error) {
	for ctx.Err() == nil {
		first, busy := c.tryNext(wanted)
		if busy == nil {
			return first, nil
		}
		select {
		case <-busy:
		case <-ctx.Done():
		}
	}
	return step{}, ctx.Err()
}

func (c *content) tryNext(wanted storage.Span) (first step, busy <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.whole != nil {
		return step{Span: wanted, from: c.whole}, nil
	}
	at, end := wanted.Offset, min(wanted.End(), wanted.Offset+largestRequest)
	if later := c.piecesAfter(at); len(later) > 0 {
		if later[0].Offset <= at {
			return step{Span: between(at, min(end, later[0].End())), from: later[0]}, nil
		}
		end = min(end, later[0].Offset)
	}
	for _, claim := range c.claims {
		if claim.Offset > at {
			end = min(end, claim.Offset)
		} else if claim.End() > at {
			return step{}, c.changed
		}
	}
	c.claims = append(c.claims, between(at, end))
	return step{Span: between(at, end)}, nil
}

// update runs change under the lock, and wakes the waiting readers.
func (c *content) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	close(c.changed)
	c.changed = make(chan struct{})
}

func (c *content) unclaim(span storage.Span) {
	c.update(func() {
		c.claims = slices.DeleteFunc(c.claims, func(claim storage.Span) bool { return claim == span })
	})
}

func (c *content) add(found ...piece) {
	c.update(func() {
		all := slices.DeleteFunc(append(found, c.pieces...), func(p piece) bool { return c.stuck[p.path] })
		slices.SortFunc(all, func(a, b piece) int {
			return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(b.Length, a.Length))
		})
		c.pieces = all[:0]
		var reached int64
		for _, held := range all {
			if held.End() > reached {
				c.pieces = append(c.pieces, held)
				reached = held.End()
			}
		}
	})
}

// scan finds the pieces that earlier runs and other processes have saved.
func (c *content) scan() {
	var found []piece
	entries, _ := os.ReadDir(c.folder) // one that cannot be read counts as empty
	for _, entry := range entries {
		name := entry.Name()
		if span, ok := parsePieceName(name); ok {
			found = append(found, piece{Span: span, path: filepath.Join(c.folder, name), seed: c.seed})
		} else {
			storage.RemoveIfLitter(filepath.Join(c.folder, name))
		}
	}
	c.add(found...)
}

func (c *content) save(offset int64, data []byte) error {
	saved, err := writePiece(c.folder, c.seed, offset, data)
	if err != nil {
		var spareErr error
		if saved, spareErr = c.saveInScratch(&c.spare, "", offset, data); spareErr != nil {
			return err
		}
	}
	c.add(saved)
	return nil
}

// saveInScratch writes to one of the content's own folders, which it makes in parent the first time.
func (c *content) saveInScratch(scratch **storage.Scratch, parent string, offset int64, data []byte) (piece, error) {
	c.mu.Lock()
	var err error
	if c.closed {
		err = fs.ErrClosed
	} else if *scratch == nil {
		*scratch, err = storage.NewScratch(parent)
	}
	made := *scratch
	c.mu.Unlock()
	if err != nil {
		return piece{}, err
	}
	return writePiece(made.Path, c.seed, offset, data)
}

// discard forgets an unusable piece, and those that were deleted along with it.
func (c *content) discard(bad piece) {
	c.update(func() {
		c.remove(bad)
		c.pieces = slices.DeleteFunc(c.pieces, func(p piece) bool { return p == bad || !storage.Exists(p.path) })
	})
}

func (c *content) discardAll() {
	c.update(func() {
		_ = os.RemoveAll(c.folder)
		for _, held := range c.pieces {
			c.remove(held)
		}
		c.pieces = nil
	})
}

// remove makes sure that no later scan brings a piece back.
func (c *content) remove(unwanted piece) {
	if unwanted.inDownload {
		return
	}
	if err := os.Remove(unwanted.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.stuck[unwanted.path] = true
	}
}

// adopt reads from the complete copy at path from now on.
func (c *content) adopt(path string) error {
	whole, err := storage.OpenLocal(path)
	if err != nil {
		return err
	}
	c.update(func() {
		if c.whole != nil || c.closed {
			_ = whole.Close()
			return
		}
		c.whole = whole
	})
	return nil
}

func (c *content) close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.spare.Close()
	c.leased.Close()
	if c.whole == nil {
		return nil
	}
	return c.whole.Close()
}

// forgetDeleted makes missing exact for span, even if the cache was emptied a moment ago.
func (c *content) forgetDeleted(span storage.Span) {
	c.update(func() {
		c.pieces = slices.DeleteFunc(c.pieces, func(p piece) bool {
			return overlap(p.Span, span) && !storage.Exists(p.path)
		})
	})
}
