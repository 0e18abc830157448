// Package vcs holds what the version-control systems share: references, commits, and running their programs.
package vcs

import (
	"iter"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

// System is the scheme of a reference, and the name of the program that serves it.
type System string

const (
	Git System = "git"
	Lob System = "lob"
)

// Commit is one state of a repository. Only its ID is always known.
type Commit struct {
	ID, Title, Author string
	Time              time.Time
}

// Log yields commits, the newest first. An error ends it.
type Log = iter.Seq2[Commit, error]

// Kind says what sort of name a Branch is.
type Kind string

const (
	PlainBranch Kind = "branch"
	Tag         Kind = "tag"
	PullRequest Kind = "pull request"
)

// Branch is a name for a commit, which may come to stand for another.
type Branch struct {
	Name, Commit string
	Kind         Kind
}

// Ref is git:PATH@REV or lob:PATH@REV.
type Ref struct {
	System System
	// Path is a repository, or a file or folder in one. It need exist only in the revision.
	Path string
	// Revision is empty for the one that is checked out.
	Revision string
}

// IsRef reports whether a reference has the scheme of a System.
func IsRef(ref string) bool {
	scheme, rest, found := strings.Cut(ref, ":")
	return found && (System(scheme) == Git || System(scheme) == Lob) && !strings.HasPrefix(rest, "//")
}

// ParseRef reads a reference for which IsRef holds.
func ParseRef(ref string) (Ref, error) {
	scheme, rest, _ := strings.Cut(ref, ":")
	parsed := Ref{System: System(scheme), Path: rest}
	at := revisionMark(rest)
	if at >= 0 {
		parsed.Path, parsed.Revision = rest[:at], rest[at+1:]
	}
	subject := text.Printable(ref)
	switch {
	case parsed.Path == "":
		return Ref{}, fault.New(subject, "no path is named").WithCure("write %s:PATH@REV, with . for this folder", scheme)
	case strings.Contains(parsed.Path, "://"):
		// No subject, since an address may hold a secret.
		return Ref{}, fault.New("", "%s: takes a repository on this machine, not an address", scheme).
			WithCure("clone it, and write %s:PATH@REV", scheme)
	case at >= 0 && parsed.Revision == "":
		return Ref{}, fault.New(subject, "nothing follows the @").WithCure("add a branch, a tag or a commit")
	}
	return parsed, CheckRevision(subject, parsed.Revision)
}

// revisionMark finds the @ before the revision, or is -1. A path may hold an @, and so may git's main@{1}.
func revisionMark(rest string) int {
	if storage.Exists(rest) {
		return -1
	}
	at := strings.LastIndexByte(rest, '@')
	for at >= 0 && strings.HasPrefix(rest[at:], "@{") {
		at = strings.LastIndexByte(rest[:at], '@')
	}
	return at
}

// CheckRevision refuses what a program would take for an option, a range or a path.
func CheckRevision(subject, revision string) error {
	if strings.HasPrefix(revision, "-") || strings.HasPrefix(revision, "^") || strings.Contains(revision, "..") ||
		strings.ContainsFunc(revision, unicode.IsControl) {
		return fault.New(subject, "%q is not the name of one revision", revision).
			WithCure("write a branch, a tag or a commit after the @, and compare two models as `A .. B`")
	}
	return nil
}

// String returns the text that ParseRef reads back as r.
func (r Ref) String() string {
	if r.Revision == "" {
		return string(r.System) + ":" + r.Path
	}
	return string(r.System) + ":" + r.Path + "@" + r.Revision
}

// NearestFolder divides a path into the deepest folder that exists, with its links followed, and the rest with
// forward slashes.
func NearestFolder(path string) (folder, rest string, err error) {
	if path, err = storage.Absolute(path); err != nil {
		return "", "", err
	}
	for folder = path; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if info, err := os.Stat(folder); err == nil && info.IsDir() {
			break
		}
	}
	rest = strings.TrimPrefix(filepath.ToSlash(path[len(folder):]), "/")
	folder, err = filepath.EvalSymlinks(folder)
	return folder, rest, err
}

// Short is a commit's id as it is shown.
func Short(commit string) string { return commit[:min(len(commit), 7)] }

// LogOf is the Log of a list that was read whole.
func LogOf(commits []Commit, err error) Log {
	return func(yield func(Commit, error) bool) {
		if err != nil {
			yield(Commit{}, err)
			return
		}
		for _, commit := range commits {
			if !yield(commit, nil) {
				return
			}
		}
	}
}
