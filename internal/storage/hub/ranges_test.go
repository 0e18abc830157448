package hub_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/storage"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/testkit"
)

func (w *world) flipByte(path string, offset int) {
	w.Helper()
	data, err := os.ReadFile(path)
	w.must(err)
	data[offset%len(data)] ^= 1
	w.write(path, data)
}

func (w *world) pieces(file storage.File) []string {
	paths, _ := filepath.Glob(filepath.Join(w.rangeDir, file.Identity(), "*"))
	return paths
}

func (w *world) wantMissing(file storage.File, span storage.Span, want int) {
	w.Helper()
	if got := file.Missing(span); got != int64(want) {
		w.Errorf("%d bytes of %v are missing, want %d", got, span, want)
	}
}

func TestReadsFetchOnlyWhatIsMissing(t *testing.T) {
	for _, options := range []hubtest.Options{{}, {Mirror: true}} {
		w := newWorld(t)
		w.server.Set(options)
		file := w.open(weightsPath)
		w.wantMissing(file, whole(file), len(weights))
		w.read(file, weights, 500, 0)
		w.wantRequests(0, hubtest.Redirect, hubtest.Content)

		w.read(file, weights, 1000, 500)
		w.read(file, weights, len(weights)-1, 1)
		w.wantServed(501)
		w.wantMissing(file, storage.Span{Offset: 900, Length: 1000}, 500)
		w.read(file, weights, 900, 1000)
		w.wantServed(500)

		w.read(w.open(weightsPath), weights, 950, 900)
		w.wantServed(0)
		if files := w.filesUnder(w.settings.CacheDir); len(files) > 0 {
			t.Errorf("parts of a file went to the shared cache: %q", files)
		}
	}
}

func TestBytesFetchedAgreesWithTheServer(t *testing.T) {
	w := newWorld(t)
	client := w.client()
	snapshot, err := w.resolveWith(client, repoName)
	w.must(err)
	w.read(w.openIn(snapshot, weightsPath), weights, 10, 30_000)
	w.must(w.download(w.openIn(snapshot, configPath)))
	if client.BytesFetched() != w.server.BytesServed() {
		t.Errorf("counted %d bytes, but %d were served", client.BytesFetched(), w.server.BytesServed())
	}
}

func TestRangesShareOneRedirectAndOneConnection(t *testing.T) {
	w := newWorld(t)
	var connections sync.Map
	note := func(out http.ResponseWriter, r *http.Request, normal http.HandlerFunc) {
		connections.Store(r.RemoteAddr, true)
		normal(out, r)
	}
	w.server.Inject(hubtest.Content, hubtest.Always, note)
	file := w.open(weightsPath)
	for i := range 5 {
		w.read(file, weights, i*20_000, 20_000)
	}
	w.wantRequests(1, hubtest.Redirect)
	count := 0
	for range connections.Range {
		count++
	}
	if count != 1 {
		t.Errorf("five ranges took %d connections", count)
	}
}

func TestRangesAreKeyedByContent(t *testing.T) {
	w := newWorld(t)
	w.read(w.open(weightsPath), weights, 0, 1000)
	w.wantServed(1000)

	w.repo.Commit(hubtest.Files{"README.md": []byte("new")})
	w.read(w.open(weightsPath), weights, 0, 1000)
	w.server.Repo("fork/model").Commit(hubtest.Files{weightsPath: weights})
	w.read(w.openIn(w.resolve("fork/model"), weightsPath), weights, 0, 1000)
	w.wantServed(0)

	tuned := testkit.Noise(2, len(weights))
	w.repo.Commit(hubtest.Files{weightsPath: tuned})
	w.read(w.open(weightsPath), tuned, 0, 1000)
	w.wantServed(1000)
}

func TestDamagedPiecesAreFetchedAgain(t *testing.T) {
	const length = 10_000
	for name, damage := range map[string]func(w *world, path, other string){
		"data":      func(w *world, path, _ string) { w.flipByte(path, length-1) },
		"checksum":  func(w *world, path, _ string) { w.flipByte(path, length) },
		"cut short": func(w *world, path, _ string) { w.must(os.Truncate(path, length)) },
		"zeroed":    func(w *world, path, _ string) { w.write(path, make([]byte, 2*length)) },
		"misplaced": func(w *world, path, other string) { w.must(os.Rename(other, path)) },
		"undeletable": func(w *world, path, _ string) {
			w.must(os.Remove(path))
			w.write(filepath.Join(path, "inside"), nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			file := w.open(weightsPath)
			w.read(file, weights, 0, length)
			w.read(file, weights, 2*length, length)
			w.wantServed(2 * length)
			damage(w, w.pieces(file)[0], w.pieces(file)[1])

			file = w.open(weightsPath)
			w.read(file, weights, 0, length)
			w.read(file, weights, 0, length)
			w.wantServed(length)
		})
	}
}

func TestUnwritableCachesChangeOnlySpeed(t *testing.T) {
	w := newWorld(t)
	temporary := t.TempDir()
	w.rangeDir, w.settings.CacheDir = w.unwritable(), w.unwritable()
	t.Setenv("TMPDIR", temporary)
	snapshot := w.resolve(repoName)
	file := w.openIn(snapshot, weightsPath)
	w.read(file, weights, 5, 1000)
	w.must(w.download(file))
	w.wantMissing(file, whole(file), 0)
	w.readAll(file, weights)
	w.wantServed(len(weights))

	w.must(snapshot.Close())
	if left := w.filesUnder(temporary); len(left) > 0 {
		t.Errorf("closing left %q", left)
	}
}

func TestWithNowhereToWriteReadsStillWork(t *testing.T) {
	w := newWorld(t)
	w.rangeDir, w.settings.CacheDir = w.unwritable(), ""
	for _, variable := range []string{"TMPDIR", "TMP"} {
		t.Setenv(variable, w.rangeDir)
	}
	file := w.open(weightsPath)
	w.readAll(file, weights)
	wantFault(t, w.download(file), "cannot write to the cache", "TMORPH_CACHE")
}

func TestEachChildOfTheRangeCacheCanBeDeletedAlone(t *testing.T) {
	for child := range 3 {
		w := newWorld(t)
		running := w.open(weightsPath)
		w.read(running, weights, 0, 1000)
		w.readAll(w.open(configPath), config)
		children, err := os.ReadDir(w.rangeDir)
		if err != nil || len(children) != 3 {
			t.Fatalf("the cache holds %v (%v), want two contents and a repository", children, err)
		}
		w.must(os.RemoveAll(filepath.Join(w.rangeDir, children[child].Name())))
		w.server.ClearLog()

		w.must(running.Fetch(t.Context(), storage.Span{Length: 1000}))
		pinned := w.resolve(repoName + "@" + w.commit)
		w.read(w.openIn(pinned, weightsPath), weights, 0, 1000)
		w.readAll(w.openIn(pinned, configPath), config)
		w.wantRequests(1, hubtest.API, hubtest.Content)
	}
}

func TestUseRenewsTheTimesThatPruningGoesBy(t *testing.T) {
	w := newWorld(t)
	w.read(w.open(weightsPath), weights, 0, 1000)
	children, _ := filepath.Glob(filepath.Join(w.rangeDir, "*"))
	for _, child := range children {
		w.must(os.Chtimes(child, longAgo, longAgo))
	}
	w.openIn(w.resolve(repoName+"@"+w.commit), weightsPath)
	for _, child := range children {
		if info, err := os.Stat(child); err != nil || !info.ModTime().After(longAgo) {
			t.Errorf("%s still looks unused (%v)", child, err)
		}
	}
}

func TestConcurrentReadersFetchEachByteOnce(t *testing.T) {
	w := newWorld(t)
	file := w.open(weightsPath)
	var readers sync.WaitGroup
	for i := range 16 {
		readers.Go(func() { w.read(file, weights, i*5000, 25_000) })
	}
	readers.Go(func() {
		if err := w.download(file); err != nil {
			t.Error(err)
		}
	})
	readers.Wait()
	w.wantServed(len(weights))
}

func TestCancelledReaderHandsOverToTheNext(t *testing.T) {
	w := newWorld(t)
	file := w.open(weightsPath)
	w.server.Inject(hubtest.Content, 1, hubtest.StallAfter(300, nil))
	ctx, cancel := context.WithCancel(t.Context())
	var readers sync.WaitGroup
	readers.Go(func() {
		if err := file.Fetch(ctx, storage.Span{Length: 1000}); !errors.Is(err, context.Canceled) {
			t.Errorf("the cancelled reader got %v", err)
		}
	})
	w.waitForProgress("Fetching from "+weightsPath, 300, 1000)
	readers.Go(func() { w.read(file, weights, 0, 1000) })
	cancel()
	readers.Wait()
	w.wantServed(1000)
}

func TestReadsOutsideTheFileOrAfterClose(t *testing.T) {
	w := newWorld(t)
	snapshot := w.resolve(repoName)
	file := w.openIn(snapshot, weightsPath)
	for _, offset := range []int{-1, len(weights) - 1} {
		err := w.readError(file, offset, 2)
		wantFault(t, err, "lie outside", "another revision")
		if !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%v is not io.ErrUnexpectedEOF", err)
		}
	}
	w.must(snapshot.Close())
	wantFault(t, w.readError(file, 0, 1), "was closed", "open it again")
	_, err := snapshot.Open(t.Context(), configPath)
	wantFault(t, err, "was closed", "open it again")
	w.wantServed(0)
}

func TestBorrowedBytesAreRightBeforeAndAfterADownload(t *testing.T) {
	w := newWorld(t)
	file := w.open(weightsPath)
	for range 2 {
		var got []byte
		w.must(storage.Borrow(t.Context(), file, storage.Span{Offset: 7, Length: 9000}, func(data []byte) error {
			got = bytes.Clone(data)
			return nil
		}))
		if !bytes.Equal(got, weights[7:9007]) {
			t.Error("the borrowed bytes are wrong")
		}
		w.must(w.download(file))
	}
}

// The model of the cache is one flag for each byte.
func TestAnySequenceOfReadsFetchesExactlyTheNewBytes(t *testing.T) {
	w := newWorld(t)
	data := weights[:20_000]
	w.repo.Commit(hubtest.Files{weightsPath: data})
	runs := []storage.File{w.open(weightsPath), w.open(weightsPath)}
	rapid.Check(t, func(r *rapid.T) {
		w.must(os.RemoveAll(filepath.Join(w.rangeDir, runs[0].Identity())))
		held := make([]byte, len(data))
		for range 6 {
			offset := rapid.IntRange(0, len(data)).Draw(r, "offset")
			got := make([]byte, rapid.IntRange(0, len(data)-offset).Draw(r, "length"))
			fresh := bytes.Count(held[offset:][:len(got)], []byte{0})
			copy(held[offset:], bytes.Repeat([]byte{1}, len(got)))

			w.server.ClearLog()
			w.server.Heal()
			if rapid.Bool().Draw(r, "drop") {
				w.server.Inject(hubtest.Content, 1, hubtest.DropAfter(rapid.IntRange(0, fresh).Draw(r, "after")))
			}
			err := runs[rapid.IntRange(0, 1).Draw(r, "run")].ReadAt(t.Context(), got, int64(offset))
			if err != nil || !bytes.Equal(got, data[offset:][:len(got)]) {
				r.Fatalf("wrong bytes (%v)", err)
			}
			if served := w.server.BytesOf(weightsPath); served != int64(fresh) {
				r.Fatalf("%d bytes were served, but %d were new", served, fresh)
			}
		}
	})
}
