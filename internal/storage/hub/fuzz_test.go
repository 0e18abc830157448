package hub

import (
	"io/fs"
	"net/http"
	"strings"
	"testing"

	"tensormorph/internal/storage/vcs"
	"tensormorph/internal/testkit/fuzzkit"
)

// FuzzAnswer takes one answer of the API for the answer to each question in turn.
func FuzzAnswer(f *testing.F) {
	commit, content := strings.Repeat("a", 40), strings.Repeat("b", 64)
	for _, seed := range []string{
		`[{"type":"file","path":"onnx/a.onnx","oid":"COMMIT","size":9,"lfs":{"oid":"CONTENT"}},{"type":"directory","path":"onnx"}]`,
		`[{"id":"COMMIT","title":"Add weights","date":"2024-01-02T03:04:05.000Z","authors":[{"user":"org"}]}]`,
		`{"branches":[{"name":"main","targetCommit":"COMMIT"}],"pullRequests":[{"ref":"refs/pr/1","targetCommit":"COMMIT"}]}`,
		`{"changes":{"base":"refs/heads/main"}}`,
	} {
		f.Add([]byte(strings.NewReplacer("COMMIT", commit, "CONTENT", content).Replace(seed)), "")
	}
	f.Add([]byte(`[]`), `<http://127.0.0.1:2/api/models/org/model/tree/main?cursor=2>; rel="next"`)
	ref := Ref{Repo: "org/model", Revision: "refs/pr/1"}
	f.Fuzz(func(t *testing.T, body []byte, link string) {
		fuzzkit.LimitMemory(t, len(body)+len(link))
		answered := func() asker {
			client := NewClient(Settings{Endpoint: "http://127.0.0.1:1"}, "", nil)
			client.transport = fuzzkit.Answering(http.Header{"Link": {link}}, body)
			return asker{client: client, ref: ref}
		}
		if files, err := answered().list(t.Context(), commit); !fuzzkit.Refused(t, err) {
			for path, key := range files.files {
				if !fs.ValidPath(path) || strings.Trim(key.ID, "0123456789abcdef") != "" || key.Size < 0 {
					t.Fatalf("%q, as %+v, would be kept in the cache", path, key)
				}
			}
		}
		for commit, err := range answered().client.Log(t.Context(), ref) {
			if !fuzzkit.Refused(t, err) {
				vcs.Short(commit.ID)
			}
		}
		_, err := answered().client.Branches(t.Context(), ref.Repo)
		fuzzkit.Refused(t, err)
		_, err = answered().client.Target(t.Context(), ref)
		fuzzkit.Refused(t, err)
	})
}
