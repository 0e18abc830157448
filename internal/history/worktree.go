package history

import (
	"context"
	"path/filepath"
	"slices"

	"tensormorph/internal/storage"
	"tensormorph/internal/storage/git"
)

// workTree is the commit that was checked out, and what it has in the place of each weight file.
type workTree struct {
	repo           *git.Repository
	commit, branch string
	paths          []string
	tracked        map[string]git.Tracked
}

// findWorkTree returns nil unless the commit that is checked out has files in all these places.
func (s *Service) findWorkTree(ctx context.Context, repo gitProvider, weights []storage.File) *workTree {
	tree := &workTree{repo: repo.Repository}
	for _, file := range weights {
		folder, _ := filepath.EvalSymlinks(filepath.Dir(file.Name()))
		path, err := filepath.Rel(repo.Root, filepath.Join(folder, filepath.Base(file.Name())))
		if err != nil || !filepath.IsLocal(path) {
			return nil
		}
		tree.paths = append(tree.paths, filepath.ToSlash(path))
	}
	var err error
	if tree.commit, tree.branch, err = repo.Resolve(ctx, ""); err == nil {
		tree.tracked, err = repo.Track(ctx, tree.commit, tree.paths)
	}
	if err != nil || len(tree.tracked) != len(weights) {
		return nil
	}
	changed := anyChanged(weights) // then git has looked at other files than ours
	for i, path := range tree.paths {
		file := tree.tracked[path]
		file.Untouched = file.Untouched && !changed
		if tree.tracked[path] = file; file.Untouched && storage.IsSHA256(file.Identity) {
			s.memory.put(hashOfFile, hashKey(weights[i]), file.Identity)
		}
	}
	return tree
}

func anyChanged(files []storage.File) bool {
	return slices.ContainsFunc(files, func(file storage.File) bool {
		local, isLocal := file.(*storage.LocalFile)
		return isLocal && local.Stale()
	})
}

// holds reports whether the commit is known to have the tracker's weights, given those of their hashes that are known.
func (w *workTree) holds(ctx context.Context, t *Tracker, hashes []string) bool {
	for i, path := range w.paths {
		file := w.tracked[path]
		if file.Untouched {
			continue
		}
		if hashes[i] == "" || file.Size != t.Weights[i].Size() || hashes[i] != w.committedHash(ctx, t.service, path) {
			return false
		}
	}
	return true
}

// committedHash is "" if the commit's file cannot be read.
func (w *workTree) committedHash(ctx context.Context, s *Service, path string) string {
	identity := w.tracked[path].Identity
	if storage.IsSHA256(identity) {
		return identity
	}
	if known := s.memory.get(hashOfFile, identity); known != "" {
		return known
	}
	snapshot, err := w.repo.Snapshot(ctx, w.commit, "")
	if err != nil {
		return ""
	}
	defer snapshot.Close()
	file, err := snapshot.Open(ctx, path)
	if err != nil {
		return ""
	}
	hash, _ := s.hash(ctx, file)
	return hash
}
