package workspace

import (
	"path/filepath"
	"strings"

	"tensormorph/internal/storage/vcs"
)

// tellApart lengthens the labels of two models that have the same: two commits of one repository, or the same
// checkpoint's folder in two runs.
func tellApart(a, b *Model) {
	switch {
	case a.Label != b.Label || a.Ref == b.Ref:
	case a.Commit != b.Commit:
		a.Label, b.Label = atCommit(a), atCommit(b)
	default:
		a.Label, b.Label = distinctEnds(filepath.ToSlash(a.Ref), filepath.ToSlash(b.Ref))
	}
}

func atCommit(m *Model) string {
	if m.Commit == "" {
		return m.Label
	}
	return m.Label + "@" + vcs.Short(m.Commit)
}

// distinctEnds drops the folders that two paths begin with alike.
func distinctEnds(a, b string) (endA, endB string) {
	for {
		folderA, restA, isDeepA := strings.Cut(a, "/")
		folderB, restB, isDeepB := strings.Cut(b, "/")
		if !isDeepA || !isDeepB || folderA != folderB {
			return a, b
		}
		a, b = restA, restB
	}
}
