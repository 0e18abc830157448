package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage/vcs"
)

// Base is what a revision is measured against when nothing else is named.
type Base struct {
	Ref, Commit string
	// Reason says why it is the base: "where it left main".
	Reason string
}

// BaseOf returns the base of a pull request, the merge base of a branch, the parent of a commit of the trunk, or the
// commit that a file in a git work tree was checked out from.
func (s *Service) BaseOf(ctx context.Context, ref string) (Base, error) {
	provider, revision, err := s.locate(ctx, ref, true)
	_, onHub := provider.(hubProvider)
	switch {
	case ctx.Err() != nil:
		return Base{}, ctx.Err()
	case errors.Is(err, errUnversioned), onHub && revision == "":
		return Base{}, noBase(ref, "this is not a pull request, a branch or a commit")
	case err != nil:
		return Base{}, err
	}
	commit, branch, err := provider.Resolve(ctx, revision)
	switch {
	case err != nil:
		return Base{}, err
	case isPlainPath(ref):
		return Base{Ref: provider.Ref(commit), Commit: commit, Reason: "the commit that is checked out"}, nil
	}
	base, err := baseOf(ctx, provider, commit, cmp.Or(branch, s.memory.get(branchOfRef, ref)))
	if err == nil && base.Reason == asParent && (revision == "" || revision == branch) {
		// Its last commit alone would pass for all that the branch has changed.
		return Base{}, noBase(ref, "this has no commit that the default branch lacks")
	}
	return base, err
}

const asParent = "the commit before it"

func baseOf(ctx context.Context, provider Provider, commit, branch string) (Base, error) {
	subject := provider.Ref(vcs.Short(commit))
	fork, trunk, err := provider.Fork(ctx, commit, branch)
	switch {
	case err != nil:
		return Base{}, err
	case fork == "":
		return Base{}, noBase(subject, "this shares no commit with "+trunk)
	case fork != commit:
		return Base{Ref: provider.Ref(fork), Commit: fork, Reason: fmt.Sprintf("where it left %s", trunk)}, nil
	}
	parent, err := parentOf(ctx, provider, commit)
	if err == nil && parent == "" {
		err = noBase(subject, "this is the first commit")
	}
	return Base{Ref: provider.Ref(parent), Commit: parent, Reason: asParent}, err
}

func parentOf(ctx context.Context, provider Provider, commit string) (string, error) {
	// Of a merge's parents, git's log may list either first.
	if repo, isGit := provider.(gitProvider); isGit {
		parent, _ := repo.Repository.Resolve(ctx, commit+"~1")
		return parent, ctx.Err()
	}
	for older, err := range provider.Log(ctx, commit) {
		if err != nil || older.ID != commit {
			return older.ID, err
		}
	}
	return "", nil
}

func noBase(ref, why string) error {
	return fault.New(ref, "%s, so it has no base to be compared with", why).
		WithCure("name a second model, or a revision such as org/model@refs/pr/4 or git:PATH@BRANCH")
}

// meet returns the first commit that two logs share, or "". It reads them in step, and no further than it must.
func meet(a, b vcs.Log) (string, error) {
	nextOfA, stopA := iter.Pull2(a)
	defer stopA()
	nextOfB, stopB := iter.Pull2(b)
	defer stopB()
	seen := map[string]bool{}
	for going := true; going; {
		going = false
		for _, next := range []func() (vcs.Commit, error, bool){nextOfA, nextOfB} {
			commit, err, more := next()
			if err != nil || seen[commit.ID] {
				return commit.ID, err
			}
			if more {
				seen[commit.ID], going = true, true
			}
		}
	}
	return "", nil
}
