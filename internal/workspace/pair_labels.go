package workspace

import (
	"tensormorph/internal/storage/vcs"
	"tensormorph/internal/text"
)

// tellApart lengthens the labels of two models that have the same: two commits of one repository, or the same
// checkpoint's folder in two runs.
func tellApart(a, b *Model) {
	switch {
	case a.Label != b.Label || a.Ref == b.Ref:
	case a.Commit != b.Commit:
		a.Label, b.Label = atCommit(a), atCommit(b)
	default:
		ends := text.DistinctEnds(a.Ref, b.Ref)
		a.Label, b.Label = ends[0], ends[1]
	}
}

func atCommit(m *Model) string {
	if m.Commit == "" {
		return m.Label
	}
	return m.Label + "@" + vcs.Short(m.Commit)
}
