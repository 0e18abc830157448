// Package lob reads the commits of a Lob repository by driving the lob program.
package lob

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/vcs"
)

// exportDepth is how far below its top an export's files are looked for.
const exportDepth = 4

// Repository is a folder in which lob works.
type Repository struct {
	Root string
}

// Find returns the folder to run lob in for a path, and the rest of the path, which names a file of the export.
func Find(place string) (repo *Repository, within string, err error) {
	folder, within, err := vcs.NearestFolder(place)
	if err == nil && within != "" && filepath.Ext(within) == "" {
		err = fs.ErrNotExist // a mistyped folder must not be taken for the repository around it
	}
	if err != nil {
		return nil, "", storage.Explain(place, err)
	}
	return &Repository{Root: folder}, within, nil
}

// Ref is the reference to a file of a revision's export, or for "" to all of it.
func (r *Repository) Ref(within, revision string) vcs.Ref {
	return vcs.Ref{System: vcs.Lob, Path: filepath.Join(r.Root, filepath.FromSlash(within)), Revision: revision}
}

func (r *Repository) run(ctx context.Context, args []string) (string, error) {
	call := vcs.Call{System: vcs.Lob, Folder: r.Root, Args: args, Env: append(os.Environ(), "NO_COLOR=1")}
	out, err := call.Output(ctx)
	return string(out), err
}

func (r *Repository) unexpected(command, flaw string) error {
	return fault.New(r.Root, "`lob %s` does not behave as tmorph assumes: %s", command, flaw).
		WithCure("run `lob export REV --format safetensors -o DIR` yourself, and open DIR")
}

// Commits lists a revision's commit and its ancestors. An empty revision is the present one.
func (r *Repository) Commits(ctx context.Context, revision string) ([]vcs.Commit, error) {
	if err := vcs.CheckRevision(r.Root, revision); err != nil {
		return nil, err
	}
	out, err := r.run(ctx, logArgs(revision))
	if err != nil {
		return nil, err
	}
	commits := parseLog(out)
	switch {
	case strings.TrimSpace(out) == "":
		return nil, r.unexpected("log", "it lists no commit")
	case len(commits) == 0:
		return nil, r.unexpected("log", "it begins with no id of 64 hex digits, but with “"+vcs.Excerpt(out)+"”")
	case slices.ContainsFunc(commits[1:], func(older vcs.Commit) bool { return isPrefix(revision, older.ID) }):
		return nil, r.unexpected("log", "it does not begin at the revision that it is given")
	}
	return commits, nil
}

// isPrefix reports whether a revision is the start of an id, and too long to be so by chance.
func isPrefix(revision, commit string) bool {
	const shortest = 6
	return len(revision) >= shortest && strings.HasPrefix(commit, revision)
}

// Resolve returns the commit that a revision names, and the branch that it stands for, if any.
func (r *Repository) Resolve(ctx context.Context, revision string) (commit, branch string, err error) {
	if fullID.MatchString(revision) {
		return revision, "", nil
	}
	commits, err := r.Commits(ctx, revision)
	if err != nil {
		return "", "", err
	}
	switch commit = commits[0].ID; {
	case revision == "":
		branch, err = r.Branch(ctx)
	case !strings.HasPrefix(commit, revision):
		branch = revision
	}
	return commit, branch, err
}

// Branch is the present one, or "".
func (r *Repository) Branch(ctx context.Context) (string, error) {
	status, err := r.run(ctx, statusArgs())
	return parseBranch(status), err
}

// Export returns the files of a commit. Lob writes them once, into a folder under exports that may be deleted at any
// time. That folder gets its name only when it is whole.
func (r *Repository) Export(ctx context.Context, commit, exports string) (storage.Tree, error) {
	folder, err := filepath.Abs(filepath.Join(exports, commit))
	if err == nil && !holdsWeights(ctx, folder) {
		err = r.export(ctx, commit, folder)
	}
	if err != nil {
		return nil, err
	}
	return export{Folder: storage.NewFolder(folder, exportDepth), name: r.Ref("", vcs.Short(commit)).String()}, nil
}

func (r *Repository) export(ctx context.Context, commit, folder string) error {
	staging, err := storage.NewScratch(filepath.Dir(folder))
	if err != nil {
		return cannotWrite(folder, err)
	}
	defer staging.Close()
	written := filepath.Join(staging.Path, "export")
	if _, err := r.run(ctx, exportArgs(commit, written)); err != nil {
		return err
	}
	if !holdsWeights(ctx, written) {
		return errors.Join(ctx.Err(), r.unexpected("export", "it wrote no "+exportedExtension+" file"))
	}
	if holdsWeights(ctx, folder) {
		return nil // another process was quicker
	}
	syncFiles(written)
	_ = os.RemoveAll(folder) // what an interrupted pruning has left
	if err := os.Rename(written, folder); err != nil && !holdsWeights(ctx, folder) {
		return cannotWrite(folder, err)
	}
	return nil
}

// syncFiles comes before an export gets its name, since no checksum would show what a power cut had left of it.
func syncFiles(folder string) {
	_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
		if file, err := os.Open(path); err == nil {
			_ = file.Sync() // some systems cannot
			_ = file.Close()
		}
		return nil
	})
}

func holdsWeights(ctx context.Context, folder string) bool {
	entries, _ := storage.NewFolder(folder, exportDepth).List(ctx)
	return slices.ContainsFunc(entries, func(entry storage.Entry) bool { return filepath.Ext(entry.Path) == exportedExtension })
}

func cannotWrite(folder string, err error) error {
	return fault.New(filepath.Dir(folder), "cannot keep the export: %s", fault.From(storage.Explain(folder, err)).Cause).
		WithCure("free some space, or set TMORPH_CACHE to another folder").Wrapping(err)
}

// export goes by its commit, not by its place in the cache.
type export struct {
	*storage.Folder
	name string
}

func (e export) Name() string { return e.name }
