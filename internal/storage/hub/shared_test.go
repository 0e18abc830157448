package hub_test

import (
	"os"
	"path/filepath"
	"testing"

	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/testkit"
)

// What `git hash-object` prints for config.
const configID = "7eb84e812bad01767dcf9cf8a2d84ef428949cad"

func TestDownloadsTakeTheHubsLayout(t *testing.T) {
	w := newWorld(t)
	commit := w.repo.CommitTo("refs/pr/4", hubtest.Files{"unet/" + configPath: config})
	snapshot := w.resolve(repoName + "@refs/pr/4")
	w.must(w.download(w.openIn(snapshot, "unet/"+configPath)))
	w.must(w.download(w.openIn(snapshot, weightsPath)))

	w.wantFile(w.blob(weights), weights)
	w.wantFile(w.shared("blobs", configID), config)
	w.wantFile(w.shared("refs", "refs", "pr", "4"), []byte(commit))
	target, err := os.Readlink(w.shared("snapshots", commit, "unet", configPath))
	if want := filepath.Join("..", "..", "..", "blobs", configID); err != nil || target != want {
		t.Errorf("the link leads to %q (%v), want %q", target, err, want)
	}
}

func TestBlobsAreReusedAcrossRevisionsAndRepositories(t *testing.T) {
	w := newWorld(t)
	w.must(w.download(w.open(weightsPath)))
	w.wantServed(len(weights))

	later := w.repo.Commit(hubtest.Files{"README.md": []byte("new")})
	w.server.Repo("fork/model").Commit(hubtest.Files{weightsPath: weights})
	for _, name := range []string{repoName, "fork/model"} {
		file := w.openIn(w.resolve(name), weightsPath)
		w.wantMissing(file, whole(file), 0)
		w.must(w.download(file))
		w.readAll(file, weights)
	}
	w.wantFile(w.shared("snapshots", later, weightsPath), weights)

	// The fork's copy does not depend on the original's folder.
	w.must(os.RemoveAll(w.shared()))
	w.readAll(w.openIn(w.resolve("fork/model"), weightsPath), weights)
	w.wantServed(0)
}

func TestRefAdvancesOnlyWhenOfflineReadersLoseNothing(t *testing.T) {
	w := newWorld(t)
	w.must(w.download(w.open(weightsPath)))
	later := w.repo.Commit(hubtest.Files{"README.md": []byte("new")})

	w.must(w.download(w.open(configPath)))
	w.wantFile(w.shared("refs", "main"), []byte(w.commit))
	w.must(w.download(w.open(weightsPath)))
	w.wantFile(w.shared("refs", "main"), []byte(later))
}

func TestRefThatAnotherProgramMovedIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	file := w.open(weightsPath)
	later := w.repo.Commit(hubtest.Files{"README.md": []byte("new")})
	w.write(w.shared("refs", "main"), []byte(later))
	w.must(w.download(file))
	w.wantFile(w.shared("refs", "main"), []byte(later))
}

func TestTheNewerOfTwoRefsWinsOffline(t *testing.T) {
	w := newWorld(t)
	w.must(w.download(w.open(weightsPath)))
	w.must(os.Chtimes(w.shared("refs", "main"), longAgo, longAgo))
	later := w.repo.Commit(hubtest.Files{"README.md": []byte("new")})
	w.resolve(repoName)

	w.settings.Offline = true
	if got := w.resolve(repoName).Commit(); got != later {
		t.Errorf("main is %s, want our own newer %s", got, later)
	}
	older := longAgo.AddDate(-1, 0, 0)
	w.must(os.Chtimes(filepath.Join(w.rangeDir, "models--org--model", "refs", "main"), older, older))
	if got := w.resolve(repoName).Commit(); got != w.commit {
		t.Errorf("main is %s, want the shared cache's newer %s", got, w.commit)
	}
}

func TestSharedCacheAloneOpensOffline(t *testing.T) {
	for _, noSymlinks := range []bool{false, true} {
		w := newWorld(t)
		w.settings.NoSymlinks = noSymlinks
		w.must(w.download(w.open(weightsPath)))
		if _, err := os.Readlink(w.shared("snapshots", w.commit, weightsPath)); (err != nil) != noSymlinks {
			t.Errorf("with NoSymlinks %t, reading the link gives %v", noSymlinks, err)
		}

		w.rangeDir, w.settings.Offline = t.TempDir(), true
		snapshot := w.resolve(repoName)
		w.wantPaths(snapshot, weightsPath)
		w.readAll(w.openIn(snapshot, weightsPath), weights)
		_, err := snapshot.Open(t.Context(), configPath)
		wantFault(t, err, "no such file in the cached copy", "with access to the Hub")
	}
}

func TestRealFileInAnEarlierSnapshotIsReusedOnlyIfUnchanged(t *testing.T) {
	w := newWorld(t)
	w.resolve(repoName)
	w.write(w.shared("snapshots", w.commit, weightsPath), weights)
	w.repo.Commit(hubtest.Files{"README.md": []byte("new")})
	w.readAll(w.open(weightsPath), weights)
	w.wantServed(0)

	tuned := testkit.Noise(2, len(weights))
	w.repo.Commit(hubtest.Files{weightsPath: tuned})
	w.readAll(w.open(weightsPath), tuned)
}

func TestEditedBlobIsNeitherBelievedNorOverwritten(t *testing.T) {
	w := newWorld(t)
	w.must(w.download(w.open(configPath)))
	edited := []byte(`{"model_type": "gpt2", "mine": true}`)
	w.write(w.shared("snapshots", w.commit, configPath), edited)

	file := w.open(configPath)
	w.must(w.download(file))
	w.readAll(file, config)
	w.wantFile(w.shared("snapshots", w.commit, configPath), edited)
}

func TestLinkToADeletedBlobIsMended(t *testing.T) {
	w := newWorld(t)
	w.must(w.download(w.open(weightsPath)))
	w.must(os.Remove(w.blob(weights)))
	w.must(w.download(w.open(weightsPath)))
	w.wantFile(w.shared("snapshots", w.commit, weightsPath), weights)
}

func TestWithoutASharedCacheDownloadsGoToTheRangeCache(t *testing.T) {
	w := newWorld(t)
	w.settings.CacheDir = w.unwritable()
	w.must(w.download(w.open(weightsPath)))
	w.readAll(w.open(weightsPath), weights)
	w.wantServed(len(weights))
}
