package workspace

import (
	"context"
	"path/filepath"

	"tensormorph/internal/api"
	"tensormorph/internal/browse"
	"tensormorph/internal/project"
)

// nearbyTries keeps the search for a moved model short, however many look like it.
const nearbyTries = 24

// findNearby returns a place that has a source's recorded content, or "". It looks around the project, and around
// where the source was.
func (d *Desk) findNearby(ctx context.Context, source api.ModelSource) string {
	if !project.Checkable(source.Identity) || source.Probe != "" {
		return ""
	}
	old := d.project.RefOf(source)
	roots := []string{filepath.Dir(old), filepath.Dir(filepath.Dir(old))}
	if folder := d.project.Folder(); folder != "" {
		roots = []string{roots[0], folder, roots[1], filepath.Dir(folder)}
	}
	candidates := browse.Lookalikes(roots, source.Bytes)
	for _, candidate := range candidates[:min(len(candidates), nearbyTries)] {
		if found, err := d.describeSource(ctx, candidate); err == nil && found.Identity == source.Identity {
			return candidate
		}
	}
	return ""
}
