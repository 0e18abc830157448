package workspace

import (
	"context"
	"path/filepath"
	"slices"
)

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
