package hub_test

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/storage/hub"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/testkit"
)

func (w *world) wantPaths(snapshot *hub.Snapshot, want ...string) {
	w.Helper()
	entries, err := snapshot.List(w.Context())
	w.must(err)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Path)
	}
	if !slices.Equal(got, want) {
		w.Errorf("the files are %q, want %q", got, want)
	}
}

func TestEveryKindOfRevisionResolvesToItsCommit(t *testing.T) {
	w := newWorld(t)
	w.repo.Tag("v1.0", w.commit)
	branch := w.repo.CommitTo("team/dev", hubtest.Files{configPath: []byte("branch")})
	pull := w.repo.CommitTo("refs/pr/4", hubtest.Files{configPath: []byte("pull")})
	head := w.repo.Commit(hubtest.Files{configPath: []byte("head")})
	configs := map[string][]byte{w.commit: config, branch: []byte("branch"), pull: []byte("pull"), head: []byte("head")}

	for text, want := range map[string]string{
		repoName:                                 head,
		repoName + "@v1.0":                       w.commit,
		repoName + "@team/dev":                   branch,
		repoName + "@refs/pr/4:" + configPath:    pull,
		repoName + "@" + branch:                  branch,
		repoName + "@" + pull[:7]:                pull,
		repoName + "@" + strings.ToUpper(branch): branch,
		"hf.co/org/model/tree/refs%2Fpr%2F4":     pull,
	} {
		snapshot := w.resolve(text)
		if snapshot.Commit() != want || snapshot.Stale() != nil {
			t.Errorf("%s is %s (%v), want %s", text, snapshot.Commit(), snapshot.Stale(), want)
		}
		w.readAll(w.openIn(snapshot, configPath), configs[want])
	}
}

func TestSnapshotStaysAtItsCommitWhenTheBranchMoves(t *testing.T) {
	w := newWorld(t)
	before := w.resolve(repoName)
	tuned := testkit.Noise(2, 5000)
	w.repo.Commit(hubtest.Files{weightsPath: tuned})
	w.readAll(w.openIn(before, weightsPath), weights)
	w.readAll(w.open(weightsPath), tuned)
}

func TestListingFollowsPages(t *testing.T) {
	w := newWorld(t)
	w.repo.Commit(hubtest.Files{"unet/deep/a.bin": weights, "vae/b.bin": weights})
	w.server.Set(hubtest.Options{PageSize: 2})
	w.wantPaths(w.resolve(repoName), configPath, weightsPath, "unet/deep/a.bin", "vae/b.bin")
	w.wantRequests(0, hubtest.Content, hubtest.Redirect)
}

func TestNextPageOnAnotherOriginIsAskedOfTheEndpoint(t *testing.T) {
	w, upstream := newWorld(t), hubtest.New(t)
	link := "<" + upstream.URL + `/tree?recursive=true&cursor=1>; rel="next"`
	w.server.Inject(hubtest.API, 1, hubtest.Respond(http.StatusOK, "[]", "Link", link))
	w.wantPaths(w.resolve(repoName+"@"+w.commit), weightsPath)
	if requests := upstream.Requests(); len(requests) > 0 {
		t.Errorf("the other origin got %+v", requests)
	}
}

func TestAnswersThatAreNotTheHubs(t *testing.T) {
	for cause, answer := range map[string]hubtest.Fault{
		"not the Hub's JSON": hubtest.Respond(http.StatusOK, "<html>Sign in to the network</html>"),
		"never ends":         hubtest.Respond(http.StatusOK, "[]", "Link", `<?cursor=1>; rel="next"`),
		"impossible size":    hubtest.Respond(http.StatusOK, `[{"type":"file","path":"a","size":1,"oid":"../../x"}]`),
		"redirects without":  hubtest.Respond(http.StatusFound, "", "Location", "?again"),
		"unusable address":   hubtest.Respond(http.StatusFound, "", "Location", "file:///model"),
		"HTTP 418":           hubtest.Respond(http.StatusTeapot, ""),
	} {
		w := newWorld(t)
		w.server.Inject(hubtest.API, hubtest.Always, answer)
		wantFault(t, w.resolveError(repoName+"@"+w.commit), cause, "HF_ENDPOINT")
	}
}

func TestRevisionThatIsNoCommitIsRefused(t *testing.T) {
	w := newWorld(t)
	w.server.Inject(hubtest.API, 1, hubtest.Respond(http.StatusOK, `{"sha": "../../outside"}`))
	wantFault(t, w.resolveError(repoName), "names no commit", "HF_ENDPOINT")
}

func TestHostileNamesAreLeftOutOfTheListing(t *testing.T) {
	w := newWorld(t)
	hostile := []string{"../../../up.bin", "/root.bin", "a/../b.bin", "a//b.bin", "Icon\r", "\x1b[2J.bin", "nul\x00", "."}
	for _, name := range hostile {
		w.repo.Commit(hubtest.Files{name: weights})
	}
	snapshot := w.resolve(repoName)
	w.wantPaths(snapshot, configPath, weightsPath)
	for _, name := range hostile {
		_, err := snapshot.Open(t.Context(), name)
		wantFault(t, err, "no such file", "check the path")
		if !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%v is not fs.ErrNotExist", err)
		}
	}
}

func TestAwkwardNamesAreEscaped(t *testing.T) {
	w := newWorld(t)
	for i, name := range []string{"a b/#1 100%.bin", "模型+é&.json", "%2e%2e/x.bin"} {
		data := testkit.Noise(byte(i), 50)
		commit := w.repo.Commit(hubtest.Files{name: data})
		w.must(w.download(w.open(name)))
		w.wantFile(w.shared("snapshots", commit, name), data)
	}
}

func TestRenamedRepositoryIsFollowed(t *testing.T) {
	w := newWorld(t)
	w.settings.Token = token
	w.repo.MakePrivate(token)
	w.repo.Rename("new-org/model")
	w.readAll(w.open(weightsPath), weights)
}

func TestPinnedCommitReopensWithNoRequest(t *testing.T) {
	w := newWorld(t)
	w.read(w.open(weightsPath), weights, 0, 1000)
	w.server.ClearLog()

	pinned := w.resolve(repoName + "@" + w.commit)
	w.read(w.openIn(pinned, weightsPath), weights, 0, 1000)
	w.wantRequests(0)

	w.resolve(repoName)
	w.wantRequests(1)
}

func TestShortHashIsResolvedOnce(t *testing.T) {
	w := newWorld(t)
	w.resolve(repoName)
	w.server.ClearLog()
	for range 3 {
		w.wantPaths(w.resolve(repoName+"@"+w.commit[:7]), configPath, weightsPath)
	}
	w.wantRequests(1)
}

func TestDamagedListingIsAskedForAgain(t *testing.T) {
	w := newWorld(t)
	w.resolve(repoName)
	for _, path := range w.filesUnder(w.rangeDir) {
		w.flipByte(path, 30)
	}
	w.server.ClearLog()
	w.wantPaths(w.resolve(repoName+"@"+w.commit), configPath, weightsPath)
	w.wantRequests(1)
}

func TestMistypedNames(t *testing.T) {
	w := newWorld(t)
	wantFault(t, w.resolveError("org/modle"), "no such repository, or it is private", "check the spelling")
	wantFault(t, w.resolveError(repoName+"@mian"), "no revision mian", "after the @")
	wantFault(t, w.resolveError(repoName+"@"+strings.Repeat("0", 40)), "no revision 0000", "after the @")

	w.server.Set(hubtest.Options{Mirror: true})
	wantFault(t, w.resolveError("org/modle"), "does not have it, or does not let you read it", "check the spelling")
	w.wantWaits()
	if litter := append(w.filesUnder(w.rangeDir), w.filesUnder(w.settings.CacheDir)...); len(litter) > 0 {
		t.Errorf("failures left %q", litter)
	}
}

func TestDeletedBranchIsNotServedFromTheCache(t *testing.T) {
	w := newWorld(t)
	w.resolve(repoName)
	w.server.Inject(hubtest.API, 1, hubtest.Respond(http.StatusNotFound, "", "X-Error-Code", "RevisionNotFound"))
	wantFault(t, w.resolveError(repoName), "no revision main", "after the @")
}

func TestBadEndpoint(t *testing.T) {
	w := newWorld(t)
	for _, endpoint := range []string{"", "mirror.invalid", "ftp://mirror.invalid", "http://"} {
		w.settings.Endpoint = endpoint
		wantFault(t, w.resolveError(repoName), "HF_ENDPOINT is not an http or https address", "unset it")
	}
}

func TestNoNetworkFailsAtOnce(t *testing.T) {
	w := newWorld(t)
	w.server.Close()
	wantFault(t, w.resolveError(repoName), "cannot reach 127.0.0.1", "check your network")
	w.wantWaits()
}

func TestNoNetworkFallsBackOnTheCache(t *testing.T) {
	w := newWorld(t)
	w.read(w.open(weightsPath), weights, 0, 1000)
	w.server.Close()

	snapshot := w.resolve(repoName)
	wantFault(t, snapshot.Stale(), "using the cached commit "+w.commit[:7]+": cannot reach", "check your network")
	file := w.openIn(snapshot, weightsPath)
	w.read(file, weights, 0, 1000)
	wantFault(t, w.readError(file, 1000, 1), "cannot reach", "check your network")
	w.wantWaits()
}

func TestFailingHubIsWaitedForUnlessTheWholeListIsCached(t *testing.T) {
	w := newWorld(t)
	w.must(w.download(w.open(configPath)))
	busy := hubtest.Respond(http.StatusServiceUnavailable, "")

	w.server.Inject(hubtest.API, 1, busy)
	wantFault(t, w.resolve(repoName).Stale(), "is failing", "try again")
	w.wantWaits()

	w.must(os.RemoveAll(filepath.Join(w.rangeDir, "models--org--model")))
	w.server.Inject(hubtest.API, 1, busy)
	w.wantPaths(w.resolve(repoName), configPath, weightsPath)
	w.wantWaits(1)
}

func TestOfflineMakesNoRequest(t *testing.T) {
	w := newWorld(t)
	w.read(w.open(weightsPath), weights, 0, 1000)
	w.server.ClearLog()
	w.settings.Offline = true

	for _, revision := range []string{"main", w.commit, w.commit[:7]} {
		file := w.openIn(w.resolve(repoName+"@"+revision), weightsPath)
		w.read(file, weights, 0, 1000)
		wantFault(t, w.readError(file, 999, 2), "these bytes are not cached", "unset HF_HUB_OFFLINE")
		wantFault(t, w.download(file), "these bytes are not cached", "unset HF_HUB_OFFLINE")
	}
	wantFault(t, w.resolveError(repoName+"@dev"), "this revision is not cached", "unset HF_HUB_OFFLINE")
	w.wantRequests(0)
}
