package recipe

import (
	"path/filepath"
	"strings"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/vcs"
)

// mostPluses bounds the search for where BASE+ADAPTER divides.
const mostPluses = 16

// Absolute returns a copy whose local paths are absolute. A relative one is sought in the folder, which is that of the
// recipe's file, and then in the working folder. Without a folder it is sought only there.
func (r *Recipe) Absolute(folder string) *Recipe {
	from := origin(realFolder(folder))
	return r.withPaths(from, from.locate)
}

// RelativeTo returns a copy for a file in the folder, which need not exist yet. It takes a recipe with absolute paths.
func (r *Recipe) RelativeTo(folder string) *Recipe {
	from := origin(realFolder(folder))
	return r.withPaths(from, from.shorten)
}

func (r *Recipe) withPaths(from origin, rewrite func(path string) string) *Recipe {
	clone := r.Clone()
	for name, input := range clone.Inputs {
		parts := from.divide(input.Model)
		for i, part := range parts {
			if before, path, after := from.pathIn(part); path != "" {
				parts[i] = before + rewrite(path) + after
			}
		}
		input.Model = strings.Join(parts, "+")
		clone.Inputs[name] = input
	}
	return clone
}

// realFolder follows links, since .. leads out of the folder that a link points at.
func realFolder(folder string) string {
	existing, rest, err := vcs.NearestFolder(folder)
	if err != nil {
		return folder
	}
	return filepath.Join(existing, filepath.FromSlash(rest))
}

// origin is the folder that relative paths start at.
type origin string

// divide finds the base and its adapters. A + may also be part of a path, so the longest path that exists wins.
func (o origin) divide(ref string) []string {
	if strings.Count(ref, "+") > mostPluses {
		return []string{ref}
	}
	for end := len(ref); end > 0; end = strings.LastIndexByte(ref[:end], '+') {
		_, path, after := o.pathIn(ref[:end])
		isFirst := !strings.Contains(ref[:end], "+")
		if !isFirst && (path == "" || strings.Contains(after, "+") || !o.hasEachPlus(path)) {
			continue
		}
		if end == len(ref) {
			break
		}
		return append([]string{ref[:end]}, o.divide(ref[end+1:])...)
	}
	return []string{ref}
}

// hasEachPlus reports whether a path exists, and so do its steps that have a +. Joining paths would cancel such a step
// against a .. after it, and so take ../../base+../../adapter for the adapter alone.
func (o origin) hasEachPlus(path string) bool {
	steps := strings.Split(filepath.ToSlash(path), "/")
	for i, step := range steps {
		if strings.Contains(step, "+") && !storage.ExistsOrHasShards(o.locate(strings.Join(steps[:i+1], "/"))) {
			return false
		}
	}
	return storage.ExistsOrHasShards(o.locate(path))
}

// pathIn divides one model's reference around its local path, which is empty if it has none.
func (o origin) pathIn(ref string) (before, path, after string) {
	if ref == "" || storage.ExistsOrHasShards(o.locate(ref)) {
		return "", ref, ""
	}
	if vcs.IsRef(ref) {
		scheme, rest, _ := strings.Cut(ref, ":")
		if storage.ExistsOrHasShards(o.locate(rest)) {
			return scheme + ":", rest, ""
		}
		// A malformed one has no path, and is refused when it is opened.
		versioned, _ := vcs.ParseRef(ref)
		return scheme + ":", versioned.Path, strings.TrimPrefix(rest, versioned.Path)
	}
	if IsDraft(ref) || !checkpoint.IsPath(checkpoint.ExpandHome(ref)) {
		return "", "", ""
	}
	return "", ref, ""
}

// locate puts a path that is nowhere beside the file, which is where the message should say that it is missing.
func (o origin) locate(path string) string {
	if path = filepath.FromSlash(checkpoint.ExpandHome(path)); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	beside := filepath.Join(string(o), path)
	if here, err := storage.Absolute(path); err == nil && !storage.ExistsOrHasShards(beside) && storage.ExistsOrHasShards(here) {
		return here
	}
	return beside
}

// shorten begins a relative path with a dot, so that it is never taken for a name on the Hub. A path that shares only
// the root with the folder stays absolute, since the two are unlikely to be moved together.
func (o origin) shorten(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	// The last step stays as it is, since a model is often a link.
	inRealFolder := filepath.Join(realFolder(filepath.Dir(path)), filepath.Base(path))
	best, fewest := path, strings.Count(string(o), string(filepath.Separator))
	for _, spelling := range []string{path, inRealFolder} {
		relative, err := filepath.Rel(string(o), spelling)
		relative = filepath.ToSlash(relative)
		climbs := strings.Count(relative+"/", "../")
		if err != nil || climbs >= fewest {
			continue
		}
		if best, fewest = relative, climbs; relative != "." && !strings.HasPrefix(relative+"/", "../") {
			best = "./" + relative
		}
	}
	return filepath.ToSlash(best)
}
