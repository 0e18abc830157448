package git

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage/vcs"
)

const (
	head       = "HEAD"
	longestLog = 2000
)

// Resolve returns the commit that a revision names. An empty one is HEAD.
func (r *Repository) Resolve(ctx context.Context, revision string) (string, error) {
	revision = cmp.Or(revision, head)
	if err := vcs.CheckRevision(r.Root, revision); err != nil {
		return "", err
	}
	commit, err := r.answer(ctx, "rev-parse", "--verify", "--quiet", revision+"^{commit}")
	if errors.Is(err, vcs.ErrRefused) {
		return "", fault.New(r.Root, "the repository has no revision %s", revision).
			WithCure("check the branch, tag or commit after the @, or run `git fetch` there")
	}
	return commit, err
}

// BranchOf returns the branch or tag that a revision stands for, or "" if it is a commit or an expression.
func (r *Repository) BranchOf(ctx context.Context, revision string) string {
	if vcs.CheckRevision(r.Root, revision) != nil {
		return ""
	}
	name, _ := r.answer(ctx, "rev-parse", "--verify", "--quiet", "--abbrev-ref", cmp.Or(revision, head))
	if name == head {
		return ""
	}
	return name
}

// Log lists a commit and its ancestors.
func (r *Repository) Log(ctx context.Context, commit string) vcs.Log {
	out, err := r.answer(ctx, "rev-list", "--topo-order", "--encoding=UTF-8", "--max-count="+strconv.Itoa(longestLog),
		"--format=%H%x00%ct%x00%an%x00%s", commit, "--")
	var commits []vcs.Commit
	for line := range strings.SplitSeq(out, "\n") {
		if fields := strings.SplitN(line, "\x00", 4); len(fields) == 4 {
			seconds, _ := strconv.ParseInt(fields[1], 10, 64)
			commits = append(commits, vcs.Commit{ID: fields[0], Time: time.Unix(seconds, 0), Author: fields[2], Title: fields[3]})
		}
	}
	return vcs.LogOf(commits, err)
}

// Branches lists the branches, those of remotes too, and the tags, the most recently changed first.
func (r *Repository) Branches(ctx context.Context) ([]vcs.Branch, error) {
	out, err := r.answer(ctx, "for-each-ref", "--sort=-creatordate",
		"--format=%(refname)%00%(refname:short)%00%(objectname)%00%(*objectname)%00%(symref)",
		"refs/heads", "refs/remotes", "refs/tags", "refs/pr", "refs/pull")
	var branches []vcs.Branch
	for line := range strings.SplitSeq(out, "\n") {
		fields := strings.Split(line, "\x00")
		if len(fields) != 5 || fields[4] != "" {
			continue
		}
		branch := vcs.Branch{Name: fields[1], Commit: cmp.Or(fields[3], fields[2]), Kind: vcs.PlainBranch}
		if strings.HasPrefix(fields[0], "refs/tags/") {
			branch.Kind = vcs.Tag
		} else if strings.HasPrefix(fields[0], "refs/p") {
			branch.Kind = vcs.PullRequest
		}
		branches = append(branches, branch)
	}
	return branches, err
}

// Trunks returns the names of the default branch: the local one and the remote's, of which either may be ahead.
func (r *Repository) Trunks(ctx context.Context) ([]string, error) {
	branches, err := r.Branches(ctx)
	remote, _ := r.answer(ctx, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
	for _, name := range []string{strings.TrimPrefix(remote, "origin/"), "main", "master", r.BranchOf(ctx, head)} {
		trunks := slices.DeleteFunc([]string{name, "origin/" + name}, func(name string) bool {
			return !slices.ContainsFunc(branches, func(branch vcs.Branch) bool { return branch.Name == name })
		})
		if len(trunks) > 0 {
			return trunks, nil
		}
	}
	return nil, err
}

// MergeBase returns where a commit left the history of some others, even if it has been merged since. It is "" if
// they share no history.
func (r *Repository) MergeBase(ctx context.Context, commit string, others []string) (string, error) {
	base, err := r.answer(ctx, append([]string{"merge-base", commit}, others...)...)
	if errors.Is(err, vcs.ErrRefused) {
		return "", nil
	}
	if err != nil || base != commit {
		return base, err
	}
	// The trunk's own line, unlike what was merged into it, meets the commit's ancestors where it branched off.
	line, err := r.answer(ctx, "rev-list", "--first-parent", "--parents", others[0], "^"+commit, "--")
	if oldest := strings.Fields(line[strings.LastIndexByte(line, '\n')+1:]); len(oldest) > 1 {
		return oldest[1], err
	}
	return commit, err
}
