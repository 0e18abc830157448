package history

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"tensormorph/internal/storage/git"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/storage/lob"
	"tensormorph/internal/storage/vcs"
)

type hubProvider struct {
	client *hub.Client
	ref    hub.Ref
	mayAsk bool
}

func (hubProvider) System() string { return "Hub" }

func (p hubProvider) at(revision string) hub.Ref {
	return hub.Ref{Repo: p.ref.Repo, Revision: revision, Path: p.ref.Path}
}

func (p hubProvider) Ref(revision string) string { return p.at(revision).String() }

func (p hubProvider) Resolve(ctx context.Context, revision string) (commit, branch string, err error) {
	if !p.mayAsk {
		if commit = p.client.LastSeen(p.at(revision)); commit == "" {
			return "", "", ErrUnasked
		}
		return commit, cmp.Or(revision, hub.DefaultBranch), nil
	}
	snapshot, err := p.client.Resolve(ctx, p.at(revision))
	if err != nil {
		return "", "", err
	}
	defer snapshot.Close()
	// A cached commit will do to open a model, but is no answer to where a branch is now.
	return snapshot.Commit(), snapshot.Branch(), errors.Unwrap(snapshot.Stale())
}

func (p hubProvider) Log(ctx context.Context, commit string) vcs.Log {
	if !p.mayAsk {
		return vcs.LogOf(nil, ErrUnasked)
	}
	return p.client.Log(ctx, p.at(commit))
}

func (p hubProvider) Branches(ctx context.Context) ([]vcs.Branch, error) {
	if !p.mayAsk {
		return nil, ErrUnasked
	}
	return p.client.Branches(ctx, p.ref.Repo)
}

func (p hubProvider) Fork(ctx context.Context, commit, branch string) (fork, trunk string, err error) {
	if !p.mayAsk {
		return "", "", ErrUnasked
	}
	if trunk, err = p.client.Target(ctx, p.at(branch)); err == nil {
		fork, err = meet(p.Log(ctx, commit), p.Log(ctx, trunk))
	}
	return fork, trunk, err
}

func (p hubProvider) Contents(_ context.Context, commit string) (map[string]string, error) {
	return p.client.Contents(p.ref.Repo, commit), nil
}

type gitProvider struct {
	*git.Repository
	within string
}

func (gitProvider) System() string { return "git" }

func (p gitProvider) Ref(revision string) string {
	return p.Repository.Ref(p.within, revision).String()
}

func (p gitProvider) Resolve(ctx context.Context, revision string) (commit, branch string, err error) {
	if commit, err = p.Repository.Resolve(ctx, revision); err != nil {
		return "", "", err
	}
	return commit, p.BranchOf(ctx, revision), nil
}

func (p gitProvider) Fork(ctx context.Context, commit, branch string) (fork, trunk string, err error) {
	trunks, err := p.Trunks(ctx)
	// The trunk's own commits that were not pushed are measured from the remote's.
	if len(trunks) > 1 && trunks[0] == branch {
		trunks = trunks[1:]
	}
	if err != nil || len(trunks) == 0 {
		return "", "the default branch", err
	}
	fork, err = p.MergeBase(ctx, commit, trunks)
	return fork, trunks[0], err
}

type lobProvider struct {
	*lob.Repository
	within string
}

func (lobProvider) System() string { return "Lob" }

func (p lobProvider) Ref(revision string) string {
	return p.Repository.Ref(p.within, revision).String()
}

func (p lobProvider) Log(ctx context.Context, commit string) vcs.Log {
	return vcs.LogOf(p.Commits(ctx, commit))
}

// Branches is the present one and the trunk, since no command is known that lists them.
func (p lobProvider) Branches(ctx context.Context) (branches []vcs.Branch, err error) {
	present, err := p.Branch(ctx)
	for _, name := range slices.Compact([]string{cmp.Or(present, lob.Trunk), lob.Trunk}) {
		if commit, _, err := p.Resolve(ctx, name); err == nil {
			branches = append(branches, vcs.Branch{Name: name, Commit: commit, Kind: vcs.PlainBranch})
		}
	}
	return branches, err
}

func (p lobProvider) Fork(ctx context.Context, commit, _ string) (fork, trunk string, err error) {
	fork, err = meet(p.Log(ctx, commit), p.Log(ctx, lob.Trunk))
	return fork, lob.Trunk, err
}

func (lobProvider) Contents(context.Context, string) (map[string]string, error) { return nil, nil }
