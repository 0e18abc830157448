package checkpoint

import (
	"context"
	"strings"

	"tensormorph/internal/storage"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/storage/object"
	"tensormorph/internal/storage/vcs"
)

// IsAddress reports whether a reference leads to S3, or to a web server other than the Hub.
func IsAddress(ref string) bool { return object.IsAddress(ref) && !hub.IsURL(ref) }

func (o Opener) addressSource(ctx context.Context, ref string) (*source, error) {
	tree, err := o.Objects.Resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	return &source{tree: tree, within: tree.Named, title: tree.Title, ref: tree.Ref}, nil
}

// Conceal takes any signature off the addresses in a reference, which may then be shown and saved. Until the program
// ends it opens the same files.
func (o Opener) Conceal(ref string) string {
	if !strings.Contains(ref, "?") {
		return ref
	}
	if a, b, isPair := CutPair(ref); isPair {
		return JoinPair(o.Conceal(a), o.Conceal(b))
	}
	parts := SplitAdapters(ref)
	for i, part := range parts {
		if IsAddress(part) {
			parts[i] = o.Objects.Conceal(part)
		}
	}
	return strings.Join(parts, "+")
}

// continuesAddress reports whether the + or .. between two texts is part of an address. Nothing short of a request
// could tell, so it is unless what follows can only be a model, or is org/model and outside a query.
func (known divisions) continuesAddress(left, right string) bool {
	if !strings.Contains(left, "://") {
		return false
	}
	last := left
	if _, adapter, merged := known.cut(left); merged {
		last = adapter
	}
	if !IsAddress(last) {
		return false
	}
	if right == "/" {
		return true // the end of a folder's name, as in c++/
	}
	if storage.Exists(right) || IsDemo(right) || vcs.IsRef(right) || object.IsAddress(right) || hub.IsURL(right) {
		return false
	}
	if base, _, merged := known.cut(right); merged {
		return known.continuesAddress(left, base)
	}
	repo, err := hub.ParseRef(right)
	isRepo := err == nil && strings.Contains(repo.Repo, "/") && !looksLikePath(right) && !strings.HasSuffix(right, "/")
	return !isRepo || strings.Contains(left, "?")
}
