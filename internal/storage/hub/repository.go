package hub

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tensormorph/internal/storage"
	"tensormorph/internal/storage/remote"
)

const (
	listingSuffix = ".v1.json.gz"
	shortestHash  = 4
	// surestHash is a length at which no branch is named like the start of its commit by chance.
	surestHash = 7
)

// repository is what the two caches remember of one repository. Failures to write cost only requests.
type repository struct {
	name   string
	own    string // our folder: refs/{revision}, and listings/{commit}, zipped for the sake of gzip's checksum
	shared sharedCache
}

func (r repository) refPath(revision string) string {
	return filepath.Join(r.own, "refs", url.PathEscape(revision))
}

func (r repository) listingPath(commit string) string {
	return filepath.Join(r.own, "listings", commit+listingSuffix)
}

func (r repository) rememberRevision(revision, commit string) {
	if revision != commit {
		_ = storage.WriteAtomic(r.refPath(revision), []byte(commit))
	}
	remote.MarkUsed(r.own)
}

func (r repository) rememberListing(files *listing) {
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	if json.NewEncoder(zipper).Encode(files.files) == nil && zipper.Close() == nil {
		_ = storage.WriteAtomic(r.listingPath(files.commit), zipped.Bytes())
	}
}

// wholeListing returns every file of commit, or nil if neither cache has the list.
func (r repository) wholeListing(commit string) *listing {
	if files := r.ownListing(commit); files != nil {
		return files
	}
	return r.shared.treeListing(commit)
}

func (r repository) ownListing(commit string) *listing {
	zipped, err := os.ReadFile(r.listingPath(commit))
	if err != nil {
		return nil
	}
	unzipper, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return nil
	}
	text, err := io.ReadAll(unzipper)
	var files map[string]contentKey
	if err != nil || json.Unmarshal(text, &files) != nil {
		return nil
	}
	return checkedListing(commit, files)
}

// recall returns the most that is known of revision without a request, or nil.
func (r repository) recall(revision string) *listing {
	for _, commit := range r.commitsOf(revision) {
		if files := r.wholeListing(commit); files != nil {
			return files
		}
		if files := r.shared.snapshotListing(commit); files != nil {
			return files
		}
	}
	return nil
}

// commitsOf returns what revision has stood for, the latest first.
func (r repository) commitsOf(revision string) []string {
	if isCommit(revision) {
		return []string{revision}
	}
	ours, ourTime := readRef(r.refPath(revision))
	theirs, theirTime := readRef(r.shared.refPath(revision))
	commits := []string{ours, theirs, r.expand(strings.ToLower(revision))}
	if theirTime.After(ourTime) {
		commits[0], commits[1] = theirs, ours
	}
	return slices.DeleteFunc(commits, func(commit string) bool { return commit == "" })
}

// isShortHashOf reports whether the Hub has taken revision for the start of commit, which it then always is.
func (r repository) isShortHashOf(revision, commit string) bool {
	resolved, _ := readRef(r.refPath(revision))
	return len(revision) >= surestHash && resolved == commit && strings.HasPrefix(commit, revision)
}

// expand returns the only cached commit that begins with prefix, or "".
func (r repository) expand(prefix string) string {
	if len(prefix) < shortestHash {
		return ""
	}
	found := ""
	for _, name := range append(namesIn(filepath.Join(r.own, "listings")), r.shared.commits()...) {
		commit := strings.TrimSuffix(name, listingSuffix)
		if !isCommit(commit) || !strings.HasPrefix(commit, prefix) || commit == found {
			continue
		}
		if found != "" {
			return ""
		}
		found = commit
	}
	return found
}

// readRef returns "" unless the file at path holds a commit.
func readRef(path string) (commit string, written time.Time) {
	text, _ := os.ReadFile(path)
	commit = strings.TrimSpace(string(text))
	info, err := os.Stat(path)
	if err != nil || !isCommit(commit) {
		return "", time.Time{}
	}
	return commit, info.ModTime()
}

// namesIn treats a folder that cannot be read as empty.
func namesIn(folder string) []string {
	entries, _ := os.ReadDir(folder)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}
