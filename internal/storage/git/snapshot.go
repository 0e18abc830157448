package git

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/vcs"
)

const linkMode = "120000"

// entry is one file of a commit.
type entry struct {
	blob   string
	size   int64  // of the content, not of its pointer
	lfsID  string // the content's SHA-256, or "" if git holds it
	isLink bool
}

// Snapshot is a whole repository at one commit.
type Snapshot struct {
	repo    *Repository
	commit  string
	entries map[string]entry
	spool   *storage.Spool

	lifetime context.Context
	end      context.CancelFunc

	mu      sync.Mutex
	opened  map[string]storage.File // nil once closed
	objects []io.Closer
}

var _ storage.Tree = (*Snapshot)(nil)

// Snapshot lists a commit. Files that git itself holds are compressed, so each is unpacked under spoolFolder when
// it is first read.
func (r *Repository) Snapshot(ctx context.Context, commit, spoolFolder string) (*Snapshot, error) {
	entries, err := r.list(ctx, commit)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{repo: r, commit: commit, entries: entries, opened: map[string]storage.File{}}
	s.spool = storage.NewSpool(spoolFolder)
	s.lifetime, s.end = context.WithCancel(context.Background())
	return s, nil
}

// Contents gives the identity of each file of a commit, whether or not its LFS object is here.
func (r *Repository) Contents(ctx context.Context, commit string) (map[string]string, error) {
	entries, err := r.list(ctx, commit)
	contents := map[string]string{}
	for path, listed := range entries {
		contents[path] = listed.identity()
	}
	return contents, err
}

// list takes the files at the given paths, or with none all of them.
func (r *Repository) list(ctx context.Context, commit string, paths ...string) (map[string]entry, error) {
	out, err := r.call(append([]string{"ls-tree", "-r", "-l", "-z", "--full-tree", commit, "--"}, paths...)...).Output(ctx)
	if errors.Is(err, vcs.ErrRefused) {
		return nil, r.incomplete(commit, err)
	}
	if err != nil {
		return nil, err
	}
	entries, err := parseTree(string(out))
	if err != nil {
		return nil, r.incomplete(commit, err)
	}
	return entries, r.followPointers(ctx, entries)
}

// parseTree reads what `git ls-tree -l -z` prints.
func parseTree(listing string) (map[string]entry, error) {
	entries := map[string]entry{}
	for record := range strings.SplitSeq(listing, "\x00") {
		about, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(about) // mode, type, id, size
		if len(fields) != 4 || fields[1] != "blob" {
			continue
		}
		size, err := strconv.ParseInt(fields[3], 10, 64)
		if err != nil {
			return nil, err
		}
		entries[path] = entry{blob: fields[2], size: size, isLink: fields[0] == linkMode}
	}
	return entries, nil
}

func (r *Repository) incomplete(commit string, err error) error {
	return fault.New(r.Root, "the repository lacks some files of commit %s, as a partial or damaged clone does", vcs.Short(commit)).
		WithCure("run `git fetch --refetch --no-filter` there").Wrapping(err)
}

// identity is what the Hub calls the same bytes, so that the two share their caches.
func (e entry) identity() string {
	switch {
	case e.lfsID != "":
		return e.lfsID
	case storage.IsSHA256(e.blob):
		return "git-blob:" + e.blob // such an id covers a header too
	}
	return e.blob
}

func (s *Snapshot) Name() string { return s.nameOf("") }

func (s *Snapshot) nameOf(path string) string { return s.repo.Ref(path, vcs.Short(s.commit)).String() }

// List leaves out links, and hidden names as a folder's list does.
func (s *Snapshot) List(context.Context) ([]storage.Entry, error) {
	var listed []storage.Entry
	for _, path := range slices.Sorted(maps.Keys(s.entries)) {
		if found := s.entries[path]; !found.isLink && !strings.Contains("/"+path, "/.") {
			listed = append(listed, storage.Entry{Path: path, Size: found.size})
		}
	}
	return listed, nil
}

func (s *Snapshot) Open(ctx context.Context, path string) (storage.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.opened == nil {
		return nil, storage.Explain(s.nameOf(path), fs.ErrClosed)
	}
	if s.opened[path] == nil {
		file, err := s.open(ctx, path)
		if err != nil {
			return nil, err
		}
		s.opened[path] = file
	}
	return s.opened[path], nil
}

func (s *Snapshot) open(ctx context.Context, path string) (storage.File, error) {
	found, listed := s.entries[path]
	switch {
	case !listed:
		return nil, fault.New(s.nameOf(path), "no such file or folder in this revision").
			WithCure("check the path, and that it was committed").Wrapping(fs.ErrNotExist)
	case found.isLink:
		return nil, fault.New(s.nameOf(path), "the commit holds a symbolic link here").WithCure("name the file that it leads to")
	case found.lfsID != "":
		return s.openObject(ctx, path, found)
	}
	unpack := func(dst io.Writer, _ *storage.Reader) error {
		return s.repo.call("cat-file", "blob", found.blob).Stream(s.lifetime, dst)
	}
	name := s.nameOf(path)
	byID := storage.Encoded{Name: name, File: storage.NewMemoryFile(name, []byte(found.blob)), Size: found.size, Decode: unpack}
	return &file{File: s.spool.Expand(byID), name: name, identity: found.identity()}, nil
}

func (s *Snapshot) Close() error {
	s.end()
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.spool.Close()
	for _, object := range s.objects {
		err = errors.Join(err, object.Close())
	}
	s.opened, s.objects = nil, nil
	return err
}

// file goes by its place in the commit and by its content, wherever its bytes lie.
type file struct {
	storage.File
	name, identity string
}

func (f *file) Name() string { return f.name }

func (f *file) Identity() string { return f.identity }

func (f *file) Lend(ctx context.Context, span storage.Span, use func([]byte) error) error {
	return storage.Borrow(ctx, f.File, span, use)
}
