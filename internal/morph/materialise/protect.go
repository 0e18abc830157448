package materialise

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

// mostLinks ends a chain of links that goes round in a circle.
const mostLinks = 40

// checkInputsAreSafe refuses a folder that is an input, or holds one or anything that leads to one. A new folder inside an
// input's is allowed, since it changes none of the input's files.
func (d destination) checkInputsAreSafe() error {
	const cure = "choose another folder: an input is never overwritten"
	if isInHubCache(d.real) {
		return fault.New(d.named, "this folder lies in the Hub's cache").WithCure("choose another folder")
	}
	if !storage.Exists(d.real) {
		return nil
	}
	for _, input := range slices.Concat(d.job.Protected, weightPaths(d.job.Model)) {
		if storage.IsSameFile(input, d.real) {
			return fault.New(d.named, "this folder is an input").WithCure(cure)
		}
		for _, path := range withLinksInside(input) {
			if slices.ContainsFunc(followLinks(path), d.holds) {
				return fault.New(d.named, "this folder holds the input %s", path).WithCure(cure)
			}
		}
	}
	return nil
}

// holds reports whether an absolute path lies at any depth in the folder.
func (d destination) holds(path string) bool {
	for parent := filepath.Dir(path); parent != path; path, parent = parent, filepath.Dir(parent) {
		if storage.IsSameFile(parent, d.real) {
			return true
		}
	}
	return false
}

// withLinksInside lists a path and, if it is a folder, the links in it.
func withLinksInside(path string) []string {
	paths := []string{path}
	if !storage.IsFolder(path) {
		return paths
	}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink != 0 {
			paths = append(paths, filepath.Join(path, entry.Name()))
		}
	}
	return paths
}

// followLinks lists where a path really lies and, if that is a link, each place that it leads through.
func followLinks(path string) (places []string) {
	path, err := storage.Absolute(path)
	for err == nil && storage.Exists(path) && len(places) < mostLinks {
		var folder, target string
		if folder, err = filepath.EvalSymlinks(filepath.Dir(path)); err != nil {
			break
		}
		places = append(places, filepath.Join(folder, filepath.Base(path)))
		if target, err = os.Readlink(path); filepath.IsAbs(target) {
			path = target
		} else {
			path = filepath.Join(folder, target)
		}
	}
	return places
}

// isInHubCache reports whether a path lies in a repository's folder there, whose files other programs trust.
func isInHubCache(path string) bool {
	for parent := filepath.Dir(path); parent != path; path, parent = parent, filepath.Dir(parent) {
		if strings.HasPrefix(filepath.Base(path), "models--") && storage.IsFolder(filepath.Join(path, "snapshots")) {
			return true
		}
	}
	return false
}

// weightPaths lists the names of the files that a model's values come from. That of a local file is its path.
func weightPaths(m *form.Model) []string {
	names, seen := map[string]bool{}, map[*tensor.Computed]bool{}
	var visit func(t tensor.Tensor)
	visit = func(t tensor.Tensor) {
		switch t := t.(type) {
		case *tensor.Stored:
			file, _ := t.Location()
			names[file.Name()] = true
		case *tensor.View:
			visit(t.Base())
		case *tensor.Computed:
			if seen[t] {
				return
			}
			seen[t] = true
			for _, plane := range tensor.PlanesOf(t) {
				visit(plane.Tensor)
			}
		}
	}
	for _, t := range m.Tensors {
		visit(t.Tensor)
		for _, origin := range t.Origins {
			visit(origin.Values)
		}
	}
	return slices.Sorted(maps.Keys(names))
}
