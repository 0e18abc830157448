package hub

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"regexp"

	"tensormorph/internal/storage/remote"
)

var (
	sha1Pattern   = regexp.MustCompile(`^[0-9a-f]{40}$`)
	sha256Pattern = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// contentKey names the bytes of a file, wherever they lie.
type contentKey struct {
	ID   string `json:"id"` // the SHA-256 of an LFS file, else the SHA-1 of the git blob
	Size int64  `json:"size"`
}

// listing is the files of one commit, by path.
type listing struct {
	commit  string
	files   map[string]contentKey
	partial bool // only the files that are on disk
}

func isCommit(text string) bool { return sha1Pattern.MatchString(text) }

func isContentID(text string) bool {
	return sha1Pattern.MatchString(text) || sha256Pattern.MatchString(text)
}

func (k contentKey) valid() bool { return isContentID(k.ID) && k.Size >= 0 }

// newHash returns the hash that turns the content into its id.
func (k contentKey) newHash() hash.Hash {
	if sha256Pattern.MatchString(k.ID) {
		return sha256.New()
	}
	gitBlob := sha1.New()
	_, _ = fmt.Fprintf(gitBlob, "blob %d\x00", k.Size)
	return gitBlob
}

func (k contentKey) matches(data []byte) bool {
	sum := k.newHash()
	_, _ = sum.Write(data)
	return hex.EncodeToString(sum.Sum(nil)) == k.ID
}

// checkedListing returns nil unless every path and id is safe as a name in a cache folder.
func checkedListing(commit string, files map[string]contentKey) *listing {
	for path, key := range files {
		if !remote.IsPlainPath(path) || !key.valid() {
			return nil
		}
	}
	return &listing{commit: commit, files: files}
}
