package lob

// This file holds all that is assumed of the lob program. None of it has been checked against the real one.
//
//   - Its commands work in any folder of a repository, and exit with 0 only if they succeed.
//   - `lob log` and `lob log REV` print the commits up to the present one, or up to REV, the newest first. A commit
//     begins on a line that is not indented, with its id or with the word "commit" and its id. Its title is the rest of
//     that line, or else the first indented line below it.
//   - An id is a whole BLAKE3 hash: 64 hex digits, perhaps after "blake3:".
//   - `lob status` names the present branch, if there is one, as "On branch NAME" or "branch: NAME".
//   - `lob export ID --format safetensors -o DIR` makes DIR and writes the same .safetensors files into it every time.
//   - Branches are merged into "main".

import (
	"regexp"
	"strings"

	"tensormorph/internal/storage/vcs"
)

// Trunk is the branch that others are merged into.
const Trunk = "main"

const exportedExtension = ".safetensors"

var (
	fullID     = regexp.MustCompile(`^[0-9a-f]{64}$`)
	commitLine = regexp.MustCompile(`^(?i:commit:?\s+)?(?:blake3:)?([0-9a-f]{64})(?:\s+(.*))?$`)
	branchLine = regexp.MustCompile(`(?im)^(?:on branch|branch:)[ \t]+(\S+)`)
)

func statusArgs() []string { return []string{"status"} }

func logArgs(revision string) []string {
	if revision == "" {
		return []string{"log"}
	}
	return []string{"log", revision}
}

func exportArgs(commit, folder string) []string {
	return []string{"export", commit, "--format", "safetensors", "-o", folder}
}

// parseLog returns nothing unless the first line is a commit's, since it could otherwise miss the newest one.
func parseLog(output string) (commits []vcs.Commit) {
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, " \t\r\n")
		match := commitLine.FindStringSubmatch(line)
		switch {
		case line == "":
		case match != nil:
			commits = append(commits, vcs.Commit{ID: match[1], Title: match[2]})
		case len(commits) == 0:
			return nil
		case commits[len(commits)-1].Title == "" && strings.ContainsAny(line[:1], " \t"):
			commits[len(commits)-1].Title = strings.TrimSpace(line)
		}
	}
	return commits
}

func parseBranch(status string) string {
	if match := branchLine.FindStringSubmatch(status); match != nil {
		return match[1]
	}
	return ""
}
