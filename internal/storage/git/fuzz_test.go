package git

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"testing"

	"tensormorph/internal/testkit/fuzzkit"
)

// FuzzEntry takes git's list of a commit's files, and a file that may be an LFS pointer.
func FuzzEntry(f *testing.F) {
	f.Add("100644 blob 0a1b     131\ta b/model.safetensors\x00120000 blob 2c       7\tlink\x00160000 commit 3d       -\tsub\x00",
		[]byte("version https://git-lfs.github.com/spec/v1\r\noid sha256:"+strings.Repeat("ab", 32)+"\nsize 12345\n"))
	f.Fuzz(func(t *testing.T, tree string, content []byte) {
		fuzzkit.LimitMemory(t, len(tree)+len(content))
		entries, _ := parseTree(tree)
		for path, listed := range entries {
			followed := listed.following(content)
			if followed == listed {
				continue
			}
			if id, err := hex.DecodeString(followed.lfsID); err != nil || len(id) != sha256.Size || followed.size < 0 {
				t.Fatalf("%q points at %+v", path, followed)
			}
		}
	})
}
