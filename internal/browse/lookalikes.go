package browse

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"tensormorph/internal/checkpoint"
)

// These keep the search short, whatever lies around the roots.
const (
	nearbyDepth   = 3
	nearbyFolders = 500
)

// Lookalikes lists the folders and files under the roots whose weights may be of the given size, the shallowest first.
func Lookalikes(roots []string, bytes int64) (found []string) {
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
