package storage

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tensormorph/internal/fault"
)

// mostListed ends the descent into a folder that is plainly not one model's, such as a home folder.
const mostListed = 20_000

// Folder is a Tree on this machine's disks.
type Folder struct {
	root  string
	depth int

	mu     sync.Mutex
	opened map[string]*LocalFile
}

// NewFolder returns the tree of the files in root, and in folders at most depth levels under it.
func NewFolder(root string, depth int) *Folder {
	return &Folder{root: root, depth: depth, opened: map[string]*LocalFile{}}
}

func (f *Folder) Name() string { return f.root }

// Path is where a file of the tree lies on the disk.
func (f *Folder) Path(inTree string) string { return filepath.Join(f.root, filepath.FromSlash(inTree)) }

// List follows links, and leaves out hidden names and folders that it may not read.
func (f *Folder) List(ctx context.Context) ([]Entry, error) {
	entries, level, err := f.listOne(".")
	if err != nil {
		return nil, Explain(f.root, err)
	}
	for range f.depth {
		var deeper []string
		for _, folder := range level {
			if len(entries)+len(deeper) > mostListed || ctx.Err() != nil {
				break
			}
			files, folders, _ := f.listOne(folder)
			entries, deeper = append(entries, files...), append(deeper, folders...)
		}
		level = deeper
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return entries, ctx.Err()
}

func (f *Folder) listOne(folder string) (files []Entry, folders []string, err error) {
	children, err := os.ReadDir(f.Path(folder))
	for _, child := range children {
		if strings.HasPrefix(child.Name(), ".") {
			continue
		}
		inTree := path.Join(folder, child.Name())
		switch info, err := os.Stat(f.Path(inTree)); {
		case err != nil:
			files = append(files, Entry{Path: inTree}) // opening a broken link says what is wrong with it
		case info.IsDir():
			folders = append(folders, inTree)
		default:
			files = append(files, Entry{Path: inTree, Size: info.Size()})
		}
	}
	return files, folders, err
}

func (f *Folder) Open(_ context.Context, inTree string) (File, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.opened == nil {
		return nil, Explain(f.Path(inTree), fs.ErrClosed)
	}
	if f.opened[inTree] == nil {
		file, err := OpenLocal(f.Path(inTree))
		if err != nil {
			return nil, err
		}
		f.opened[inTree] = file
	}
	return f.opened[inTree], nil
}

// Confine refuses a file that another file names, if links lead from it out of the model's folder. A folder whose
// files all link to one other place, as a snapshot in the Hub's cache does, counts as that place too.
func (f *Folder) Confine(named, namedBy string) error {
	target, err := filepath.EvalSymlinks(f.Path(named))
	if errors.Is(err, fs.ErrNotExist) {
		return nil // nothing can be read there
	}
	if err != nil {
		return Explain(f.Path(named), err)
	}
	folder, _ := filepath.EvalSymlinks(f.Path(path.Dir(namedBy)))
	namer, _ := filepath.EvalSymlinks(f.Path(namedBy))
	if inside(folder, target) || inside(filepath.Dir(namer), target) || isHubBlob(target) {
		return nil
	}
	return fault.New(f.Path(named), "%s names this link, which leads out of the model's folder", path.Base(namedBy)).
		WithCure("copy or move the file itself into the folder")
}

func inside(folder, file string) bool {
	relative, err := filepath.Rel(folder, file)
	return err == nil && filepath.IsLocal(relative)
}

func isHubBlob(file string) bool {
	blobs := filepath.Dir(file)
	return filepath.Base(blobs) == "blobs" && strings.HasPrefix(filepath.Base(filepath.Dir(blobs)), "models--")
}

func (f *Folder) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var err error
	for _, file := range f.opened {
		err = errors.Join(err, file.Close())
	}
	f.opened = nil
	return err
}
