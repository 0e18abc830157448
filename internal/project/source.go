package project

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/storage"
	objects "tensormorph/internal/storage/object"
	"tensormorph/internal/storage/vcs"
)

const (
	demoScheme  = "demo:"
	draftScheme = "morph:"
	probeScheme = "probe:"
)

var pinnedRepository = regexp.MustCompile(`^[\w.-]+(/[\w.-]+)?@[0-9a-f]{40}`)

// inRealFolder follows the links that lead to a path's folder. The last step stays, since a model is often a link.
func inRealFolder(path string) string {
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(folder, filepath.Base(path))
	}
	return path
}

// relativePath climbs as little as it can. It stays absolute without a folder, or across the drives of Windows.
func relativePath(folder, path string) string {
	best, fewest := path, -1
	for _, spelling := range []string{path, inRealFolder(path)} {
		relative, err := filepath.Rel(folder, spelling)
		if climbs := strings.Count(relative, ".."); err == nil && (fewest < 0 || climbs < fewest) {
			best, fewest = relative, climbs
		}
	}
	return filepath.ToSlash(best)
}

func absolutePath(folder, path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

// SourceOf describes one checkpoint by its resolved reference. The identity of a local one is left to the caller.
func (p *Project) SourceOf(ref string) api.ModelSource {
	if filepath.IsAbs(ref) {
		return api.ModelSource{Path: relativePath(p.Folder(), ref)}
	}
	if rest, isProbe := strings.CutPrefix(ref, probeScheme); isProbe {
		plugin, path, _ := strings.Cut(rest, ":")
		return api.ModelSource{Path: relativePath(p.Folder(), path), Probe: plugin}
	}
	if name, isDemo := strings.CutPrefix(ref, demoScheme); isDemo {
		return api.ModelSource{Demo: name}
	}
	if strings.HasPrefix(ref, draftScheme) {
		return api.ModelSource{Draft: ref}
	}
	if versioned, err := vcs.ParseRef(ref); err == nil && vcs.IsRef(ref) {
		path := relativePath(p.Folder(), versioned.Path)
		if versioned.System == vcs.Lob {
			return api.ModelSource{Lob: path, Commit: versioned.Revision}
		}
		return api.ModelSource{Git: path, Commit: versioned.Revision}
	}
	if objects.IsAddress(ref) {
		return api.ModelSource{URL: ref}
	}
	return api.ModelSource{Hub: ref}
}

// RefOf returns the reference that opens a base with its adapters. It is empty if a source is of an unknown kind.
func (p *Project) RefOf(sources ...api.ModelSource) string {
	refs := make([]string, len(sources))
	for i, source := range sources {
		switch {
		case source.Path != "" && source.Probe != "":
			refs[i] = probeScheme + source.Probe + ":" + absolutePath(p.Folder(), source.Path)
		case source.Path != "":
			refs[i] = absolutePath(p.Folder(), source.Path)
		case source.Demo != "":
			refs[i] = demoScheme + source.Demo
		case source.Draft != "":
			refs[i] = source.Draft
		case source.Hub != "":
			refs[i] = source.Hub
		case source.URL != "":
			refs[i] = source.URL
		case source.Git != "":
			refs[i] = vcs.Ref{System: vcs.Git, Path: absolutePath(p.Folder(), source.Git), Revision: source.Commit}.String()
		case source.Lob != "":
			refs[i] = vcs.Ref{System: vcs.Lob, Path: absolutePath(p.Folder(), source.Lob), Revision: source.Commit}.String()
		default:
			return ""
		}
	}
	return strings.Join(refs, "+")
}

// SameRef reports whether two references differ at most in the links that lead to their folders.
func SameRef(a, b string) bool {
	return a == b || slices.EqualFunc(SplitRef(a), SplitRef(b), func(a, b string) bool {
		return a == b || (filepath.IsAbs(a) && inRealFolder(a) == inRealFolder(b))
	})
}

// SplitRef divides the resolved reference of an open model into its base and its adapters. A path may hold a + too.
func SplitRef(ref string) []string {
	if filepath.IsAbs(ref) && storage.ExistsOrHasShards(ref) {
		return []string{ref}
	}
	for at := range len(ref) {
		if ref[at] != '+' {
			continue
		}
		first, rest := ref[:at], ref[at+1:]
		beginsSource := filepath.IsAbs(rest) || strings.HasPrefix(rest, demoScheme) || vcs.IsRef(rest) ||
			strings.HasPrefix(rest, probeScheme) || objects.IsAddress(rest) || pinnedRepository.MatchString(rest)
		if beginsSource && (!filepath.IsAbs(first) || storage.ExistsOrHasShards(first)) {
			return append([]string{first}, SplitRef(rest)...)
		}
	}
	return []string{ref}
}

// ModelID gives a new model an id that none of the others has. Two windows that add the same model agree on it.
func ModelID(ref string, others []api.ProjectModel) string {
	id := derivedID(ref)
	for slices.ContainsFunc(others, func(other api.ProjectModel) bool { return other.ID == id }) {
		id = derivedID(id)
	}
	return id
}
