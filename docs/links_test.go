// Package docs_test keeps the manual's links, its table of contents and the source's mentions of its pages true.
package docs_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const contents = "docs/README.md"

var (
	checkout = os.DirFS("..")

	// Installed tools, built files and hidden folders are not ours to check.
	foreignFolder = regexp.MustCompile(`^(\..*|node_modules|dist|build|__pycache__|.*\.egg-info)$`)
	// Scripts have no extension.
	sourceExtensions = []string{"", ".go", ".py", ".ts", ".tsx", ".mjs", ".sh", ".c", ".h", ".toml", ".txtar", ".md"}

	fencedCode  = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode  = regexp.MustCompile("`[^`]*`")
	linkTarget  = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN_ -]`)
	docsPath    = regexp.MustCompile(`docs/[\w/-]+\.(?:md|png|json)(?:#[\w-]+)?`)
)

func TestEveryLinkAndPictureLeadsSomewhere(t *testing.T) {
	for _, page := range filesUnder(t, ".", ".md") {
		for _, target := range linksOf(t, page) {
			if !exists(t, target) {
				t.Errorf("%s links to %s, which does not exist", page, target)
			}
		}
	}
}

func TestTheContentsListEveryPage(t *testing.T) {
	listed := linksOf(t, contents)
	for _, page := range filesUnder(t, "docs", ".md") {
		if page != contents && !slices.Contains(listed, page) {
			t.Errorf("%s has no link to %s", contents, page)
		}
	}
}

func TestEveryPageThatTheSourceNamesExists(t *testing.T) {
	for _, file := range append(filesUnder(t, ".", sourceExtensions...), "docs/openapi.json") {
		for _, target := range docsPath.FindAllString(read(t, file), -1) {
			if !exists(t, target) {
				t.Errorf("%s names %s, which does not exist", file, target)
			}
		}
	}
}

func filesUnder(t *testing.T, folder string, extensions ...string) (files []string) {
	t.Helper()
	err := fs.WalkDir(checkout, folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == folder:
			return err
		case entry.IsDir() && foreignFolder.MatchString(entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular() && slices.Contains(extensions, path.Ext(name)):
			files = append(files, name)
		}
		return nil
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files under %s: %v", len(files), folder, err)
	}
	return files
}

func read(t *testing.T, file string) string {
	t.Helper()
	content, err := fs.ReadFile(checkout, file)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// linksOf gives a page's relative links as paths from the top of the checkout, each with any anchor.
func linksOf(t *testing.T, page string) (targets []string) {
	t.Helper()
	prose := inlineCode.ReplaceAllString(fencedCode.ReplaceAllString(read(t, page), ""), "")
	for _, link := range linkTarget.FindAllStringSubmatch(prose, -1) {
		switch target := link[1]; {
		case strings.HasPrefix(target, "#"):
			targets = append(targets, page+target)
		case !strings.Contains(target, ":"):
			targets = append(targets, path.Join(path.Dir(page), target))
		}
	}
	return targets
}

func exists(t *testing.T, target string) bool {
	t.Helper()
	file, anchor, hasAnchor := strings.Cut(target, "#")
	if _, err := fs.Stat(checkout, file); err != nil {
		return false
	}
	return !hasAnchor || slices.Contains(anchorsOf(read(t, file)), anchor)
}

// anchorsOf names headings as GitHub does: a repeated one gets -1, -2 and so on.
func anchorsOf(page string) (anchors []string) {
	repeats := map[string]int{}
	for _, title := range heading.FindAllStringSubmatch(fencedCode.ReplaceAllString(page, ""), -1) {
		words := punctuation.ReplaceAllString(linkTarget.ReplaceAllString(title[1], ""), "")
		anchor := strings.ReplaceAll(strings.ToLower(words), " ", "-")
		earlier := repeats[anchor]
		repeats[anchor]++
		if earlier > 0 {
			anchor += "-" + strconv.Itoa(earlier)
		}
		anchors = append(anchors, anchor)
	}
	return anchors
}
