// Package surface holds the program to what its releases have promised, which is the lines of
// testdata/releases/*/surface.txt. Each package that offers something lists its own lines, and any may be added.
package surface

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/testkit"
	"tensormorph/internal/version"
)

var update = flag.Bool("update", false, "add what is offered now to this release's surface.txt")

// Check fails for each promised line of a section that is not among those offered. A line begins with its section.
func Check(t *testing.T, section string, offered []string) {
	t.Helper()
	lines := make([]string, len(offered))
	for i, line := range offered {
		lines[i] = section + " " + line
	}
	if *update {
		record(t, lines)
	}
	files, err := filepath.Glob(testkit.InCheckout("testdata/releases/*/surface.txt"))
	testkit.Check(t, err)
	count := 0
	for _, file := range files {
		for _, promised := range linesOf(t, file) {
			if !strings.HasPrefix(promised, section+" ") {
				continue
			}
			if count++; !slices.Contains(lines, promised) {
				t.Errorf("release %s promised this, and it is gone: %s", filepath.Base(filepath.Dir(file)), promised)
			}
		}
	}
	if count == 0 {
		t.Errorf("no release has recorded the section %q", section)
	}
}

// record only ever adds, so that updating cannot excuse a break.
func record(t *testing.T, lines []string) {
	release := version.Number[:strings.LastIndexByte(version.Number, '.')]
	file := testkit.InCheckout("testdata/releases/" + release + "/surface.txt")
	if _, err := os.Stat(file); err == nil {
		lines = slices.Concat(lines, linesOf(t, file))
	}
	all := slices.Compact(slices.Sorted(slices.Values(lines)))
	testkit.Write(t, file, []byte(strings.Join(all, "\n")+"\n"))
}

func linesOf(t *testing.T, file string) []string {
	data, err := os.ReadFile(file)
	testkit.Check(t, err)
	return strings.Split(strings.TrimSpace(string(data)), "\n")
}
