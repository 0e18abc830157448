package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"tensormorph/internal/cache"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/morph/materialise"
	"tensormorph/internal/morph/recipefile"
)

func (w *Workspace) opener() checkpoint.Opener {
	return checkpoint.Opener{
		Hub: w.hub, Objects: w.objects, Scheduler: w.scheduler, Board: w.board, OnBranch: w.history.RememberBranch,
		SpoolFolder: w.cache.Writable, ExportFolder: filepath.Join(w.cache.Writable, cache.LobExports), Adapters: w.adapters(),
	}
}

// Open reads a model's headers. If the same model is open and its files have not changed, it returns that one.
// A..B is the comparison of two.
func (w *Workspace) Open(ctx context.Context, ref string) (*Model, error) {
	if m := w.alreadyOpen(ref); m != nil {
		return m, nil
	}
	if refA, refB, isPair := w.cutPair(ref); isPair {
		return w.reopenPair(ctx, refA, refB)
	}
	if m := w.unchanged(ctx, ref); m != nil {
		return m, nil
	}
	fresh, err := w.load(ctx, ref)
	if err != nil {
		return nil, err
	}
	m, unwanted := w.adopt(fresh)
	if unwanted != nil {
		_ = unwanted.release()
	}
	return m, nil
}

// unchanged is the local checkpoint that is open under a reference, if opening that again would give the same. Every load
// of the page opens its model again.
func (w *Workspace) unchanged(ctx context.Context, ref string) *Model {
	for _, m := range w.openModels() {
		isCheckpoint := m.pair == nil && m.morphing == nil && m.tracing == nil
		if m.Ref != ref || !isCheckpoint || !filepath.IsAbs(ref) || m.Stale() {
			continue
		}
		if w.opener().WouldRepeat(ctx, m.Checkpoint) && slices.Contains(w.openModels(), m) {
			return m
		}
	}
	return nil
}

// Conceal takes any signature off the addresses in a model's reference, which then opens only in this workspace.
func (w *Workspace) Conceal(ref string) string { return w.opener().Conceal(ref) }

// loadAny is load for a reference that may be opened.
func (w *Workspace) loadAny(ctx context.Context, ref string) (*Model, error) {
	if info, err := os.Stat(ref); err == nil && !info.IsDir() && IsProject(ref) {
		return nil, fault.New(ref, "this is a project, not a model").WithCure("name one of its models, or use `tmorph open`")
	}
	ref = w.Conceal(checkpoint.Unwrap(ref))
	if run, isRun := checkpoint.CutRun(ref); isRun {
		return w.loadRun(ctx, run)
	}
	if recipefile.IsRef(ref) {
		source, err := recipefile.Read(ctx, ref)
		if err != nil {
			return nil, err
		}
		return w.loadMorph(ctx, source)
	}
	if err := recipefile.RefuseAdapter(ref); err != nil {
		return nil, err
	}
	if err := materialise.CheckSettled(checkpoint.ExpandHome(ref)); err != nil {
		return nil, err
	}
	opened, err := w.opener().Open(ctx, ref)
	if err != nil {
		return nil, err
	}
	m := newModel(w, opened)
	m.consultPublished(ctx)
	m.reportTakenOnSamples()
	return m, nil
}

// adopt returns the model that now stands for fresh's reference, and the one that no longer does, if any.
func (w *Workspace) adopt(fresh *Model) (kept, unwanted *Model) {
	defer func() { w.closeForgotten(kept) }()
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, other := range w.models {
		fresh.shareChoices(other)
	}
	place := slices.IndexFunc(w.models, func(other *Model) bool { return other.Ref == fresh.Ref })
	switch {
	case place < 0:
		w.models = append(w.models, fresh)
		return fresh, nil
	case w.models[place].ID() == fresh.ID() && len(w.models[place].Choices) >= len(fresh.Choices):
		return w.models[place], fresh
	}
	unwanted, w.models[place] = w.models[place], fresh
	return fresh, unwanted
}

// Browse opens a model for the workbench: it joins the recent ones, and what is local is indexed in the background.
func (w *Workspace) Browse(ctx context.Context, ref string) (*Model, error) {
	m, err := w.Open(ctx, ref)
	if err != nil {
		return nil, err
	}
	switch {
	case m.tracing != nil:
		w.addRecent(m.runAsChoice())
	case !m.hasDraft():
		w.addRecent(m.asChoice())
	}
	m.indexInBackground()
	return m, nil
}
