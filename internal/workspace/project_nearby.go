package workspace

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/project"
)

// These keep the search for a moved model short, whatever lies around it.
const (
	nearbyDepth   = 3
	nearbyFolders = 500
	nearbyTries   = 24
)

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
	candidates := lookalikes(roots, source.Bytes)
	for _, candidate := range candidates[:min(len(candidates), nearbyTries)] {
		if found, err := d.describeSource(ctx, candidate); err == nil && found.Identity == source.Identity {
			return candidate
		}
	}
	return ""
}

// lookalikes lists the folders and files under the roots whose weights may be of the given size, the shallowest first.
func lookalikes(roots []string, bytes int64) (found []string) {
	seen := map[string]bool{}
	for level, depth := roots, 0; depth <= nearbyDepth; depth++ {
		var next []string
		for _, folder := range level {
			// The top of a file system is near nothing.
			if seen[folder] || len(seen) >= nearbyFolders || filepath.Dir(folder) == folder {
				continue
			}
			seen[folder] = true
			children, _ := readFolder(folder, mostPeeked)
			children = slices.DeleteFunc(children, func(child fs.DirEntry) bool { return strings.HasPrefix(child.Name(), ".") })
			for _, child := range children {
				if child.IsDir() {
					next = append(next, filepath.Join(folder, child.Name()))
				}
			}
			found = append(found, lookalikesIn(folder, children, bytes)...)
		}
		level = next
	}
	return found
}

func lookalikesIn(folder string, children []fs.DirEntry, bytes int64) (found []string) {
	byExtension := map[string]int64{}
	for _, child := range children {
		if child.IsDir() || !checkpoint.IsModelFile(child.Name()) {
			continue
		}
		entry, _ := folderEntry(folder, child, false)
		byExtension[filepath.Ext(entry.Name)] += entry.Bytes
		if entry.Bytes == bytes {
			found = append(found, entry.Path)
		}
	}
	for _, total := range byExtension {
		if total == bytes {
			return append([]string{folder}, found...)
		}
	}
	return found
}
