package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/cache"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/recipefile"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/storage/vcs"
)

// This file answers a shell's completion, which must be quick and never use the network.

// ModelsAtHand lists the demos, the models of the Hub that are cached, and the recent ones that are still there.
func (s *Settings) ModelsAtHand() []api.Choice {
	models := choicesOf(checkpoint.Demos)
	cached := hub.CachedModels(s.Hub.CacheDir, filepath.Join(s.CacheDir, cache.HubRanges))
	for _, name := range cached {
		models = append(models, api.Choice{Ref: name, Detail: "Cached from the Hub"})
	}
	for _, recent := range s.recents() {
		name, _, _ := strings.Cut(recent.Ref, "@")
		_, _, isPair := CutPair(recent.Ref)
		if isGone := filepath.IsAbs(name) && !exists(name); !isGone && !isPair && !slices.Contains(cached, name) {
			models = append(models, api.Choice{Ref: recent.Ref, Detail: "Recent"})
		}
	}
	return models
}

// GraphAtHand is nil for a model that does not open from this machine's files alone.
func (s *Settings) GraphAtHand(ctx context.Context, ref string) *model.Graph {
	if !isAtHand(checkpoint.Unwrap(ref)) {
		return nil
	}
	offline := *s
	offline.Hub.Offline = true
	w := New(offline, nil)
	defer w.Close()
	m, err := w.Open(ctx, ref)
	if err != nil {
		return nil
	}
	return m.Graph
}

// isAtHand leaves out all that being offline from the Hub does not keep quiet: an address, a repository's own program,
// a pipe, and a recipe, which may name any of those.
func isAtHand(ref string) bool {
	if a, b, isPair := CutPair(ref); isPair {
		return isAtHand(a) && isAtHand(b)
	}
	if info, err := os.Stat(ref); err == nil {
		return info.IsDir() || (info.Mode().IsRegular() && !recipefile.IsRef(ref))
	}
	if run, isRun := checkpoint.CutRun(ref); isRun {
		isStored := run.File == checkpoint.DemoRun || (exists(run.File) && isAtHand(run.File))
		return isStored && (run.Weights == "" || isAtHand(run.Weights))
	}
	if parts := checkpoint.SplitAdapters(ref); len(parts) > 1 {
		return !slices.ContainsFunc(parts, func(part string) bool { return !isAtHand(part) })
	}
	return !strings.Contains(ref, "://") && !vcs.IsRef(ref) && !recipefile.IsRef(ref)
}

// MayOpen reports whether a file looks like weights, a run, a recipe or a project.
func MayOpen(path string) bool {
	name := filepath.Base(path)
	return checkpoint.IsModelFile(name) || checkpoint.IsRunFile(name) || IsProject(name) || (recipefile.HasExtension(name) && recipefile.IsListed(path))
}
