// Package gittest makes real git repositories, with the real Git LFS, apart from the user's settings.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/testkit"
)

// Files are contents by path. Those that end in .safetensors go to Git LFS.
type Files = map[string][]byte

// Repo is a work tree on the branch main.
type Repo struct {
	t    testing.TB
	Root string
}

// New makes a repository in a temporary folder.
func New(t testing.TB) *Repo {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	parent, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Check(t, err)
	r := &Repo{t: t, Root: filepath.Join(parent, "weights")}
	r.Write(Files{".gitattributes": []byte("*.safetensors filter=lfs diff=lfs merge=lfs -text\n")})
	r.Git("init", "--quiet", "--template=", "--initial-branch=main")
	return r
}

// Git runs a command in the work tree, and returns what it prints.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	settings := []string{
		"-c", "user.name=Ada", "-c", "user.email=ada@example.invalid", "-c", "maintenance.auto=false", "-c", "core.hooksPath=.git/unused",
		"-c", "filter.lfs.process=git-lfs filter-process", "-c", "filter.lfs.required=true",
	}
	command := exec.CommandContext(r.t.Context(), "git", append(settings, args...)...)
	command.Dir = r.Root
	out, err := command.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %q: %v: %s(scripts/setup installs Git LFS)", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Path is where a file of the work tree lies.
func (r *Repo) Path(name string) string { return filepath.Join(r.Root, filepath.FromSlash(name)) }

// Write changes the work tree alone.
func (r *Repo) Write(files Files) {
	r.t.Helper()
	for name, content := range files {
		testkit.Write(r.t, r.Path(name), content)
	}
}

// Commit writes files, commits all of the work tree, and returns the commit's hash.
func (r *Repo) Commit(title string, files Files) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--all")
	// Unlike `git commit`, these do not start the filter a second time.
	args := []string{"commit-tree", "-m", title, r.Git("write-tree")}
	if parent := r.Git("rev-list", "--ignore-missing", "--max-count=1", "HEAD"); parent != "" {
		args = append(args, "-p", parent)
	}
	commit := r.Git(args...)
	r.Git("update-ref", "HEAD", commit)
	return commit
}

// Switch makes a branch at a commit the present one. The work tree stays as it is.
func (r *Repo) Switch(branch, commit string) {
	r.t.Helper()
	r.Git("update-ref", "refs/heads/"+branch, commit)
	r.Git("symbolic-ref", "HEAD", "refs/heads/"+branch)
}
