package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	licenceName = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying)([-_]\w+)?(\.txt|\.md)?$`)
	noticeName  = regexp.MustCompile(`(?i)^(notice|patents)(\.txt|\.md)?$`)
	// bundledHeading begins each package's licence in the file that web/build.mjs writes.
	bundledHeading = regexp.MustCompile(`(?m)^== (\S+ \S+) ==\r?$`)
)

const (
	goFonts         = "golang.org/x/image/font/gofont/"
	bundledLicences = "dist/assets/vendor/LICENSES.txt"
)

// terms is one text, and what it covers.
type terms struct{ covers, text string }

// termsOf finds all that applies to one linked package.
func termsOf(tools *toolchain, linked linkedPackage) ([]terms, error) {
	switch {
	case linked.Module == nil && strings.HasPrefix(linked.ImportPath, "vendor/"):
		return termsUpTo(filepath.Join(tools.goRoot, "src", "vendor"), linked.Dir, "Go's copy of ")
	case linked.ImportPath == "runtime":
		return termsOfGo(tools)
	case linked.Module == nil:
		return nil, nil
	case linked.ImportPath == linked.Module.Path+"/web" && linked.Module.Main:
		return termsOfBundle(linked)
	case linked.Module.Main:
		// A package of ours that holds others' data has a NOTICE beside it.
		return termsIn(linked.Dir, "Data in "+linked.ImportPath, noticeName)
	}
	return termsOfModule(linked)
}

func termsOfGo(tools *toolchain) ([]terms, error) {
	covers := "The runtime and standard library of " + tools.goVersion
	// Homebrew keeps the licence one folder up.
	for _, folder := range []string{tools.goRoot, filepath.Dir(tools.goRoot)} {
		if found, _ := termsIn(folder, covers, licenceName); len(found) > 0 {
			return termsIn(folder, covers, licenceName, noticeName)
		}
	}
	return nil, fmt.Errorf("%s holds no licence; use a Go from the project's own archives", tools.goRoot)
}

func termsOfModule(linked linkedPackage) ([]terms, error) {
	name := linked.Module.Path + " " + linked.Module.Version
	if own, _ := termsIn(linked.Module.Dir, name, licenceName); len(own) == 0 {
		return nil, fmt.Errorf("%s has no licence in %s; do without it, or teach scripts/release its file's name", name, linked.Module.Dir)
	}
	found, err := termsIn(linked.Module.Dir, name, licenceName, noticeName)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(linked.ImportPath, goFonts) {
		text, err := os.ReadFile(filepath.Join(linked.Dir, "..", "ttfs", "README"))
		if err != nil {
			return nil, fmt.Errorf("the licence of the Go fonts is not found: %w", err)
		}
		found = append(found, terms{"The Go fonts, from " + name, string(text)})
	}
	within, err := termsUpTo(linked.Module.Dir, linked.Dir, name+", in ")
	return append(found, within...), err
}

// termsUpTo looks in a folder and in those above it, short of the root. Code that was copied in keeps its licence there.
func termsUpTo(root, folder, prefix string) (found []terms, err error) {
	for ; len(folder) > len(root); folder = filepath.Dir(folder) {
		here, err := termsIn(folder, prefix+filepath.ToSlash(folder[len(root)+1:]), licenceName, noticeName)
		if err != nil {
			return nil, err
		}
		found = append(found, here...)
	}
	return found, nil
}

func termsIn(folder, covers string, names ...*regexp.Regexp) (found []terms, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.IsDir() || !slices.ContainsFunc(names, func(name *regexp.Regexp) bool { return name.MatchString(entry.Name()) }) {
			continue
		}
		text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		found = append(found, terms{covers, string(text)})
	}
	return found, nil
}

// termsOfBundle needs no node_modules: the bundle carries its packages' licences, and the lock file says which to expect.
func termsOfBundle(web linkedPackage) (found []terms, err error) {
	const cure = "run `npm run --prefix web build`"
	content, err := os.ReadFile(filepath.Join(web.Dir, bundledLicences))
	if err != nil {
		return nil, fmt.Errorf("the workbench's licences are not found: %w; %s", err, cure)
	}
	texts := bundledHeading.Split(string(content), -1)[1:]
	isCovered := map[string]bool{}
	for i, heading := range bundledHeading.FindAllStringSubmatch(string(content), -1) {
		isCovered[heading[1]] = strings.TrimSpace(texts[i]) != ""
		found = append(found, terms{heading[1] + ", in the workbench", texts[i]})
	}
	expected, err := bundledPackages(filepath.Join(web.Dir, "package-lock.json"))
	for _, name := range expected {
		if !isCovered[name] {
			return nil, fmt.Errorf("web/%s has no licence for %s; %s", bundledLicences, name, cure)
		}
	}
	return found, err
}

func bundledPackages(lockFile string) (names []string, err error) {
	content, err := os.ReadFile(lockFile)
	if err != nil {
		return nil, err
	}
	var lock struct {
		Packages map[string]struct {
			Version string
			Dev     bool
		}
	}
	if err := json.Unmarshal(content, &lock); err != nil {
		return nil, fmt.Errorf("%s: %w", lockFile, err)
	}
	for folder, entry := range lock.Packages {
		if name, isInstalled := strings.CutPrefix(folder, "node_modules/"); isInstalled && !entry.Dev {
			names = append(names, name+" "+entry.Version)
		}
	}
	return names, nil
}
