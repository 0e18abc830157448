package history

import (
	"context"
	"regexp"
)

var wholeCommit = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

// AtCommit is the reference that opens a checkpoint at a commit, and makes no request. It is ref itself for a plain
// path, which means the files that are there now, and for a reference that names a commit of its own.
func (s *Service) AtCommit(ctx context.Context, ref, commit string) string {
	if commit == "" || isPlainPath(ref) {
		return ref
	}
	provider, revision, err := s.locate(ctx, ref, false)
	if err != nil || wholeCommit.MatchString(revision) {
		return ref
	}
	return provider.Ref(commit)
}
