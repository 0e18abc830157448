package checkpoint

import (
	"context"
	"path/filepath"
	"strings"

	"tensormorph/internal/storage"
	"tensormorph/internal/storage/git"
	"tensormorph/internal/storage/lob"
	"tensormorph/internal/storage/vcs"
)

// ParseVersioned reads git:PATH@REV or lob:PATH@REV. A shell leaves a ~ after the colon as it is, so this expands it.
func ParseVersioned(text string) (vcs.Ref, error) {
	scheme, rest, _ := strings.Cut(text, ":")
	return vcs.ParseRef(scheme + ":" + ExpandHome(rest))
}

// isWholeVersionedRef reports whether any + of a reference belongs to the path of a repository.
func isWholeVersionedRef(text string) bool {
	if !vcs.IsRef(text) {
		return false
	}
	ref, err := ParseVersioned(text)
	return err == nil && storage.Exists(ref.Path) && !strings.Contains(ref.Revision, "+")
}

func (o Opener) versionedSource(ctx context.Context, text string) (*source, error) {
	ref, err := ParseVersioned(text)
	if err != nil {
		return nil, err
	}
	if ref.System == vcs.Lob {
		return o.lobSource(ctx, ref)
	}
	return o.gitSource(ctx, ref)
}

func (o Opener) gitSource(ctx context.Context, ref vcs.Ref) (*source, error) {
	repo, within, err := git.Find(ctx, ref.Path)
	if err != nil {
		return nil, err
	}
	commit, err := repo.Resolve(ctx, ref.Revision)
	if err != nil {
		return nil, err
	}
	snapshot, err := repo.Snapshot(ctx, commit, o.SpoolFolder)
	if err != nil {
		return nil, err
	}
	return &source{
		tree:   snapshot,
		within: within,
		title:  strings.TrimSuffix(filepath.Base(repo.Root), ".git"),
		commit: commit,
		branch: repo.BranchOf(ctx, ref.Revision),
		ref:    func(path string) string { return repo.Ref(path, commit).String() },
	}, nil
}

func (o Opener) lobSource(ctx context.Context, ref vcs.Ref) (*source, error) {
	repo, within, err := lob.Find(ref.Path)
	if err != nil {
		return nil, err
	}
	commit, branch, err := repo.Resolve(ctx, ref.Revision)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer o.Board.BeginJob("Exporting "+vcs.Short(commit)+" from Lob", 1, cancel).End()
	export, err := repo.Export(ctx, commit, o.ExportFolder)
	if err != nil {
		return nil, err
	}
	return &source{
		tree:   export,
		within: within,
		title:  filepath.Base(repo.Root),
		commit: commit,
		branch: branch,
		ref:    func(path string) string { return repo.Ref(path, commit).String() },
	}, nil
}
