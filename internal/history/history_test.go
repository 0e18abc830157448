package history_test

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/history"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/git/gittest"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/storage/lob/lobtest"
	"tensormorph/internal/testkit"
)

const weightsFile = "model.safetensors"

type files = map[string][]byte

func content(value float32) []byte { return testkit.Safetensors(testkit.F32("w", []int64{1}, value)) }

func weights(value float32) files { return files{weightsFile: content(value)} }

func hashOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// machine is one user's caches, and the Hub that they reach.
type machine struct {
	*testing.T
	*history.Service
	hub    *hubtest.Server
	opener checkpoint.Opener
	// memory and hubCache are folders.
	memory, hubCache string
}

func newMachine(t *testing.T) *machine {
	m := &machine{T: t, hub: hubtest.New(t), memory: t.TempDir(), hubCache: t.TempDir()}
	client := hub.NewClient(hub.Settings{Endpoint: m.hub.URL, CacheDir: m.hubCache}, t.TempDir(), nil)
	m.Service = history.New(client, m.memory, nil)
	m.opener = checkpoint.Opener{Hub: client, Scheduler: schedule.New(1, 1<<20), ExportFolder: t.TempDir(), OnBranch: m.RememberBranch}
	return m
}

func (m *machine) open(ref string) *history.Tracker {
	m.Helper()
	opened, err := m.opener.Open(m.Context(), ref)
	testkit.Check(m, err)
	m.Cleanup(func() { _ = opened.Close() })
	return m.Track(opened.Parts[0])
}

func (m *machine) wantPin(tracker *history.Tracker, budget int64, want history.Pin) {
	m.Helper()
	if got, err := tracker.Pin(m.Context(), budget); err != nil || got != want {
		m.Errorf("%s has the pin %+v, not %+v (%v)", tracker.Ref, got, want, err)
	}
}

func (m *machine) wantBase(ref, want string) {
	m.Helper()
	if got, err := m.BaseOf(m.Context(), ref); err != nil || got.Ref != want {
		m.Errorf("%s has the base %s, not %s (%v)", ref, got.Ref, want, err)
	}
}

func (m *machine) wantNoBase(ref, why string) {
	m.Helper()
	_, err := m.BaseOf(m.Context(), ref)
	testkit.WantError(m, err, why, "name a second model")
}

func (m *machine) wantMove(tracker *history.Tracker, ask bool, want history.Move) {
	m.Helper()
	got, err := tracker.Moved(m.Context(), "", ask)
	if got == nil {
		got = &history.Move{}
	}
	if err != nil || *got != want {
		m.Errorf("the move is %+v, not %+v (%v)", *got, want, err)
	}
}

func TestEveryProviderPinsMovesAndFindsBases(t *testing.T) {
	// Each returns the start of its references, and a way to commit. A new branch starts from main.
	providers := map[string]func(*machine) (string, func(branch string, changed files) string){
		"Hub": func(m *machine) (string, func(string, files) string) {
			m.hub.Set(hubtest.Options{PageSize: 1})
			return "org/model@", func(branch string, changed files) string { return m.hub.Repo("org/model").CommitTo(branch, changed) }
		},
		"git": func(m *machine) (string, func(string, files) string) {
			r, heads := gittest.New(m), map[string]string{}
			return "git:" + r.Root + "@", func(branch string, changed files) string {
				if from := cmp.Or(heads[branch], heads["main"]); from != "" {
					r.Switch(branch, from)
				}
				heads[branch] = r.Commit("Change "+branch, changed)
				return heads[branch]
			}
		},
		"Lob": func(m *machine) (string, func(string, files) string) {
			r := lobtest.New(m)
			return "lob:" + r.Root + "@", func(branch string, changed files) string { return r.Commit(branch, "Change "+branch, changed) }
		},
	}
	for system, start := range providers {
		t.Run(system, func(t *testing.T) {
			m := newMachine(t)
			at, commit := start(m)
			first := commit("main", weights(1))
			model := m.open(at + "main")
			if model.Ref != at+first || model.System(t.Context()) != system {
				t.Errorf("it opened as %s of %s", model.Ref, model.System(t.Context()))
			}
			m.wantPin(model, history.Whatever, history.Pin{Commit: first, Branch: "main", Content: "sha256:" + hashOf(content(1))})
			m.wantMove(model, true, history.Move{})

			commit("tune", weights(2))
			commit("tune", weights(3))
			second := commit("main", weights(4))
			m.wantMove(m.open(at+first), true,
				history.Move{Branch: "main", Head: second, Ref: at + second, Descends: true, OtherWeights: system != "Lob"})
			m.wantBase(at+"tune", at+first)
			m.wantBase(at+second, at+first)
			m.wantNoBase(at+"main", "no commit that the default branch lacks")
			m.wantNoBase(at+first, "the first commit")

			found, err := model.Revisions(t.Context(), history.Pin{Commit: first, Branch: "main"}, true)
			if err != nil || len(found.Commits) != 2 || found.Commits[0].ID != second || len(found.Branches) == 0 {
				t.Errorf("the revisions are %+v, %v", found, err)
			}
		})
	}
}

func TestTheHubIsAskedOnlyOnRequest(t *testing.T) {
	m := newMachine(t)
	repo := m.hub.Repo("org/model")
	first := repo.Commit(weights(1))
	m.open("org/model")
	second := repo.Commit(files{"README.md": []byte("card")})

	m.hub.ClearLog()
	model := m.open("org/model@" + first)
	m.wantPin(model, 0, history.Pin{Commit: first, Branch: "main", Content: "sha256:" + hashOf(content(1))})
	m.wantMove(model, false, history.Move{})
	_, err := model.Revisions(t.Context(), history.Pin{Commit: first}, false)
	if !errors.Is(err, history.ErrUnasked) || len(m.hub.Requests()) > 0 {
		t.Errorf("%v, after the requests %v", err, m.hub.Requests())
	}

	m.open("org/model") // which shows this machine where the branch is now
	m.hub.ClearLog()
	m.wantMove(model, false, history.Move{Branch: "main", Head: second, Ref: "org/model@" + second, SameWeights: true})
	if len(m.hub.Requests()) > 0 {
		t.Errorf("requests: %v", m.hub.Requests())
	}

	// What was last seen of the branch is older than this pin, and must not pass for newer.
	newest := m.open("org/model@" + repo.Commit(weights(2)))
	if move, err := newest.Moved(t.Context(), "main", false); move != nil || err != nil {
		t.Errorf("the newest commit has moved: %+v, %v", move, err)
	}
	m.hub.Inject(hubtest.API, hubtest.Always, hubtest.Respond(http.StatusServiceUnavailable, ""))
	_, err = model.Moved(t.Context(), "", true)
	testkit.WantError(t, err, "is failing (HTTP 503)")
}

func TestASnapshotInTheHubsCacheHasItsCommit(t *testing.T) {
	m := newMachine(t)
	repo := m.hub.Repo("org/model")
	first := repo.Commit(weights(1))
	file := m.open("org/model").Weights[0]
	testkit.Check(t, file.Fetch(t.Context(), storage.Span{Length: file.Size()}))
	second := repo.Commit(weights(2))

	model := m.open(filepath.Join(m.hubCache, "models--org--model", "snapshots", first))
	m.wantPin(model, 0, history.Pin{Commit: first, Content: "sha256:" + hashOf(content(1))})
	m.wantMove(model, true, history.Move{Branch: "main", Head: second, Ref: "org/model@" + second, Descends: true, OtherWeights: true})
}

func TestAPullRequestIsMeasuredFromWhereItLeftItsTarget(t *testing.T) {
	m := newMachine(t)
	repo := m.hub.Repo("org/model")
	repo.Commit(weights(1))
	fork := repo.CommitTo("dev", weights(2))
	repo.CommitTo(repo.OpenPullRequest(4, "dev"), weights(3))
	repo.CommitTo("dev", weights(4))

	m.wantBase("org/model@refs/pr/4:"+weightsFile, "org/model@"+fork+":"+weightsFile)
	m.wantBase(m.open("org/model@refs/pr/4").Ref, "org/model@"+fork)
	for _, ref := range []string{"org/model", "demo:base", testkit.Folder(t, weights(1))} {
		m.wantNoBase(ref, "not a pull request, a branch or a commit")
	}
	_, err := m.BaseOf(t.Context(), "org/model@refs/pr/5")
	testkit.WantError(t, err, "no revision refs/pr/5")
}

func TestMergedAndRewrittenGitBranches(t *testing.T) {
	m, r := newMachine(t), gittest.New(t)
	at := "git:" + r.Root + "@"
	fork := r.Commit("First", weights(1))
	beside := r.Commit("Card", files{"README.md": nil})
	r.Switch("tune", fork)
	r.Commit("Notes", files{"notes": nil})
	tuned := r.Commit("More notes", files{"more": nil})
	merge := r.Git("commit-tree", "-m", "Merge", "-p", beside, "-p", tuned, tuned+"^{tree}")
	r.Switch("main", merge)
	m.wantBase(at+"tune", at+fork)
	m.wantBase(at+"HEAD", at+beside)

	model := m.open(at + "tune")
	r.Git("update-ref", "refs/heads/tune", beside)
	m.wantMove(model, false, history.Move{Branch: "tune", Head: beside, Ref: at + beside, Diverged: true, SameWeights: true})
	m.wantNoBase(at+r.Git("commit-tree", "-m", "Orphan", tuned+"^{tree}"), "shares no commit with main")
}

func TestAPathInAWorkTreeHasItsCommitOnlyWhileItHasThoseWeights(t *testing.T) {
	m, r := newMachine(t), gittest.New(t)
	commit := r.Commit("First", files{weightsFile: content(1), "plain/weights.dat": content(1)})
	size := int64(len(content(1)))
	clean := history.Pin{Commit: commit, Branch: "main", Content: "sha256:" + hashOf(content(1))}
	m.wantPin(m.open(r.Path(weightsFile)), 0, clean)
	m.wantBase(r.Path(weightsFile), "git:"+r.Path(weightsFile)+"@"+commit)

	for _, name := range []string{weightsFile, "plain/weights.dat"} {
		testkit.Check(t, os.Chtimes(r.Path(name), time.Time{}, time.Now().Add(-time.Hour)))
		touched := m.open(r.Path(name))
		m.wantPin(touched, size-1, history.Pin{Unhashed: size})
		m.wantPin(touched, size, clean)

		r.Write(files{name: content(2)})
		m.wantPin(m.open(r.Path(name)), size, history.Pin{Content: "sha256:" + hashOf(content(2))})
	}
}

func TestHashesAreRememberedAndCoverEveryShard(t *testing.T) {
	m := newMachine(t)
	other := testkit.Safetensors(testkit.F32("v", []int64{1}, 2))
	folder := testkit.Folder(t, files{"model-00001-of-00002.safetensors": content(1), "model-00002-of-00002.safetensors": other})
	hashes := []string{hashOf(content(1)), hashOf(other)}
	slices.Sort(hashes)
	hashed := history.Pin{Content: "sha256:" + hashOf([]byte(hashes[0]+"\n"+hashes[1]+"\n"))}
	unhashed := history.Pin{Unhashed: int64(len(content(1)) + len(other))}

	m.wantPin(m.open(folder), 0, unhashed)
	m.wantPin(m.open(folder), history.Whatever, hashed)
	m.wantPin(m.open(folder), 0, hashed)
	records, _ := filepath.Glob(filepath.Join(m.memory, "*"))
	for _, record := range records {
		testkit.Write(t, record, []byte(hashOf(nil)+"\n0\n"))
	}
	m.wantPin(m.open(folder), 0, unhashed)
}

func TestLobExportsACommitOnce(t *testing.T) {
	m, r := newMachine(t), lobtest.New(t)
	commit := r.Commit("main", "First", weights(1))
	m.open("lob:" + r.Root)
	asked := r.Calls("log")
	m.open("lob:" + r.Root + "/" + weightsFile + "@" + commit)
	if r.Calls("export") != 1 || r.Calls("log") != asked {
		t.Errorf("%d exports, and %d logs after %d", r.Calls("export"), r.Calls("log"), asked)
	}
}
