package lob

import (
	"strings"
	"testing"

	"tensormorph/internal/testkit/fuzzkit"
)

func FuzzOutput(f *testing.F) {
	f.Add("commit " + strings.Repeat("0a", 32) + "\r\nDate: today\n\n    Tune the head\nblake3:" + strings.Repeat("1b", 32) + " First\n")
	f.Add("On branch main\n")
	f.Fuzz(func(t *testing.T, output string) {
		fuzzkit.LimitMemory(t, len(output))
		// An id becomes an argument of the program, and the name of a folder.
		for _, commit := range parseLog(output) {
			if commit.ID == "" || strings.Trim(commit.ID, "0123456789abcdef") != "" {
				t.Fatalf("a commit has the id %q", commit.ID)
			}
		}
		if branch := parseBranch(output); strings.Contains(branch, "\n") {
			t.Fatalf("a branch is called %q", branch)
		}
	})
}
