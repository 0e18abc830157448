// Package git reads commits of a repository on this machine, and their Git LFS objects in place.
//
// It runs only git's plumbing, which writes nothing, applies no filter and calls no hook.
package git

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/vcs"
)

// ErrNoRepository is wrapped by the error for a path that lies in none.
var ErrNoRepository = errors.New("not in a git repository")

// redirections would lead git to another repository than the one named, as they do when tmorph runs in a hook.
var redirections = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE", "GIT_PREFIX",
}

// Repository is a work tree or a bare repository.
type Repository struct {
	// Root is the top of the work tree, or the bare repository itself.
	Root   string
	gitDir string // the one that linked work trees share
}

// Find returns the repository that a path lies in, and the path from its top, which is "" for the top.
func Find(ctx context.Context, place string) (repo *Repository, within string, err error) {
	folder, rest, err := vcs.NearestFolder(place)
	if err != nil {
		return nil, "", storage.Explain(place, err)
	}
	repo = &Repository{Root: folder}
	out, err := repo.call("rev-parse", "--git-common-dir", "--show-prefix").Output(ctx)
	if errors.Is(err, vcs.ErrRefused) && strings.Contains(err.Error(), "not a git repository") {
		return nil, "", fault.New(place, "not in a git repository").
			WithCure("name a clone, or a file or folder in one").Wrapping(ErrNoRepository)
	}
	if err != nil {
		return nil, "", err
	}
	gitDir, prefix, _ := strings.Cut(strings.TrimSuffix(string(out), "\n"), "\n")
	repo.gitDir = absolute(folder, gitDir)
	for range strings.Count(prefix, "/") {
		repo.Root = filepath.Dir(repo.Root)
	}
	return repo, path.Join(prefix, rest), nil
}

func absolute(folder, place string) string {
	if filepath.IsAbs(place) {
		return filepath.Clean(place)
	}
	return filepath.Join(folder, place)
}

// Ref is the reference to a path from the repository's top, at a revision.
func (r *Repository) Ref(within, revision string) vcs.Ref {
	return vcs.Ref{System: vcs.Git, Path: filepath.Join(r.Root, filepath.FromSlash(within)), Revision: revision}
}

// call shuts the two doors by which plumbing could still start a program that the repository names: the file
// monitor, and the fetches of a partial clone.
func (r *Repository) call(args ...string) vcs.Call {
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(redirections, name)
	})
	env = append(env, "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "GIT_TERMINAL_PROMPT=0",
		"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	return vcs.Call{System: vcs.Git, Folder: r.Root, Env: env, Args: append([]string{"-c", "core.fsmonitor="}, args...)}
}

func (r *Repository) answer(ctx context.Context, args ...string) (string, error) {
	out, err := r.call(args...).Output(ctx)
	return strings.TrimSpace(string(out)), err
}
