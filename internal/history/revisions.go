package history

import (
	"cmp"
	"context"
	"slices"

	"tensormorph/internal/storage/vcs"
)

const (
	mostCommits  = 50
	mostBranches = 200
)

// Revisions is what a checkpoint can be compared with in its repository.
type Revisions struct {
	// Base is nil if there is none.
	Base     *Base
	Branches []vcs.Branch
	// Commits are the latest of the branch, or of the pin if the branch's do not reach it. More says that there are others.
	Commits []vcs.Commit
	More    bool
}

// Revisions lists them around the pin. For a model on the Hub, without ask, it fails with ErrUnasked.
func (t *Tracker) Revisions(ctx context.Context, pin Pin, ask bool) (found Revisions, err error) {
	provider, err := t.providerFor(ctx, ask)
	if provider == nil {
		return Revisions{}, err
	}
	if found.Branches, err = provider.Branches(ctx); err != nil {
		return Revisions{}, err
	}
	commit := pin.Commit
	if _, tree, _ := t.locate(ctx); commit == "" {
		commit = tree.commit
		found.Base = &Base{Ref: provider.Ref(commit), Commit: commit, Reason: "the commit that is checked out"}
	} else if base, err := baseOf(ctx, provider, commit, pin.Branch); err == nil {
		found.Base = &base
	}

	head := commit
	if place := slices.IndexFunc(found.Branches, func(b vcs.Branch) bool { return b.Name == pin.Branch }); place >= 0 {
		head = found.Branches[place].Commit
	}
	for _, start := range slices.Compact([]string{head, commit}) {
		found.Commits, err = firstOf(provider.Log(ctx, start), mostCommits)
		if err != nil || slices.ContainsFunc(found.Commits, func(listed vcs.Commit) bool { return listed.ID == commit }) {
			break
		}
	}
	found.More = len(found.Commits) == mostCommits
	found.Branches = found.Branches[:min(len(found.Branches), mostBranches)]
	return found, cmp.Or(ctx.Err(), err)
}

func firstOf(log vcs.Log, most int) (commits []vcs.Commit, err error) {
	for commit, err := range log {
		if err != nil {
			return commits, err
		}
		if commits = append(commits, commit); len(commits) == most {
			break
		}
	}
	return commits, nil
}
