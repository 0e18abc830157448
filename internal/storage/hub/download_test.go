package hub_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"tensormorph/internal/storage"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/testkit"
)

func TestDownloadFetchesOnlyTheGapsBetweenCachedRanges(t *testing.T) {
	w := newWorld(t)
	file := w.open(weightsPath)
	w.read(file, weights, 0, 1000)
	w.read(file, weights, 50_000, 1000)
	w.must(w.download(file))
	w.readAll(file, weights)
	w.wantServed(len(weights))
	w.wantFile(w.blob(weights), weights)
	if left := w.pieces(file); len(left) > 0 {
		t.Errorf("the range cache still holds %q", left)
	}
}

func TestFileOfManyPieces(t *testing.T) {
	w := newWorld(t)
	large := testkit.Noise(3, 17<<20)
	w.repo.Commit(hubtest.Files{weightsPath: large})
	file := w.open(weightsPath)
	w.must(file.Fetch(t.Context(), storage.Span{Offset: 3, Length: 9 << 20}))
	w.read(w.open(weightsPath), large, 8<<20-5000, 10_000)
	w.must(w.download(file))
	w.wantServed(len(large))
	w.wantFile(w.blob(large), large)
}

func TestEmptyFile(t *testing.T) {
	w := newWorld(t)
	commit := w.repo.Commit(hubtest.Files{"empty.txt": {}})
	w.must(w.download(w.open("empty.txt")))
	w.wantFile(w.shared("snapshots", commit, "empty.txt"), nil)
	w.wantRequests(0, hubtest.Content)
}

func TestInterruptedDownloadResumesInTheNextRun(t *testing.T) {
	w := newWorld(t)
	file := w.open(weightsPath)
	w.server.Inject(hubtest.Content, 1, hubtest.StallAfter(40_000, nil))
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error)
	go func() { result <- file.Fetch(ctx, whole(file)) }()
	w.waitForProgress("Downloading "+weightsPath, 40_000, len(weights))
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	w.wantNoFile(w.blob(weights))
	w.wantNoFile(w.shared("refs", "main"))
	w.read(file, weights, 0, 40_000)

	w.must(w.download(w.open(weightsPath)))
	w.wantServed(len(weights))
	w.wantFile(w.blob(weights), weights)
	w.wantNoFile(w.blob(weights) + ".incomplete")
	w.readAll(file, weights)
	w.wantServed(0)
	if tasks := w.board.Snapshot(); len(tasks) > 0 {
		t.Errorf("tasks were left on the board: %+v", tasks)
	}
}

func TestBadLeftoversOfADownloadAreReplaced(t *testing.T) {
	for _, size := range []int{1000, len(weights), len(weights) + 1} {
		w := newWorld(t)
		w.write(w.blob(weights)+".incomplete", testkit.Noise(9, size))
		w.must(w.download(w.open(weightsPath)))
		w.wantFile(w.blob(weights), weights)
	}
}

func TestWrongHashIsRefused(t *testing.T) {
	for path, data := range (hubtest.Files{weightsPath: weights, configPath: config}) {
		for _, writable := range []bool{true, false} {
			w := newWorld(t)
			if !writable {
				w.settings.CacheDir = w.unwritable()
			}
			file := w.open(path)
			w.server.Inject(hubtest.Content, 1, hubtest.Corrupt)
			wantFault(t, w.download(file), "do not match the file's hash", "try again")
			if blobs, _ := os.ReadDir(w.shared("blobs")); len(blobs) > 0 {
				t.Errorf("wrong bytes were left in %v", blobs)
			}
			w.wantMissing(file, whole(file), len(data))
			w.must(w.download(file))
			w.readAll(file, data)
		}
	}
}

func TestWrongHashIsRefusedWhenOneReadTakesTheWholeFile(t *testing.T) {
	w := newWorld(t)
	w.server.Inject(hubtest.Content, 3, hubtest.Corrupt) // each read tries twice
	wantFault(t, w.readError(w.open(configPath), 0, len(config)), "do not match the file's hash", "try again")
	w.readAll(w.open(configPath), config)
}

func TestDownloadReplacesARangeThatArrivedWrong(t *testing.T) {
	w := newWorld(t)
	file := w.open(weightsPath)
	w.server.Inject(hubtest.Content, 1, hubtest.Corrupt)
	w.must(w.readError(file, 10, 10))
	w.must(w.download(file))
	w.readAll(file, weights)
}

func TestRunsThatDownloadAtOnceShareTheWork(t *testing.T) {
	w := newWorld(t)
	first, second := w.open(weightsPath), w.open(weightsPath)
	resume := make(chan struct{})
	w.server.Inject(hubtest.Content, 1, hubtest.StallAfter(100, resume))
	results := make(chan error)
	go func() { results <- w.download(first) }()
	w.waitForProgress("Downloading "+weightsPath, 100, len(weights))
	go func() { results <- w.download(second) }()
	w.waitForProgress("Downloading "+weightsPath, 0, len(weights))
	close(resume)
	w.must(errors.Join(<-results, <-results))
	w.readAll(second, weights)
	w.wantServed(len(weights))
}

func (w *world) plainDownloads() int {
	count := 0
	for _, request := range w.server.Requests(hubtest.Content) {
		if request.Range == "" {
			count++
		}
	}
	return count
}

func TestIgnoredRangesLeadToOneDownloadWithProgress(t *testing.T) {
	w := newWorld(t)
	w.server.Set(hubtest.Options{IgnoreRanges: true})
	resume := make(chan struct{})
	w.server.Inject(hubtest.Content, hubtest.Always, hubtest.StallAfter(60_000, resume))
	var asked []int64
	w.settings.AllowDownload = func(_ string, bytes int64) error {
		asked = append(asked, bytes)
		return nil
	}
	file := w.open(weightsPath)
	var readers sync.WaitGroup
	for i := range 4 {
		readers.Go(func() { w.read(file, weights, i*20_000+5, 100) })
	}
	w.waitForProgress("Downloading "+weightsPath, 60_000, len(weights))
	close(resume)
	readers.Wait()

	if w.plainDownloads() != 1 || len(asked) != 1 || asked[0] != int64(len(weights)) {
		t.Errorf("%d downloads after asking about %v bytes, want one of each", w.plainDownloads(), asked)
	}
	w.wantFile(w.shared("snapshots", w.commit, weightsPath), weights)
}

func TestDownloadInPlaceOfARangeCanBeDeclined(t *testing.T) {
	w := newWorld(t)
	w.server.Set(hubtest.Options{IgnoreRanges: true})
	tooLarge := errors.New("too large")
	w.settings.AllowDownload = func(string, int64) error { return tooLarge }
	file := w.open(weightsPath)
	for _, err := range []error{w.readError(file, 0, 8), file.Fetch(t.Context(), storage.Span{Length: 8})} {
		if !errors.Is(err, tooLarge) {
			t.Errorf("got %v", err)
		}
	}
	if w.plainDownloads() > 0 {
		t.Error("the file was downloaded")
	}
	w.must(w.download(file))
}

func TestPlainDownloadSurvivesDropsAndLeftovers(t *testing.T) {
	w := newWorld(t)
	w.server.Set(hubtest.Options{IgnoreRanges: true})
	w.write(w.blob(weights)+".incomplete", weights[:1000])
	w.server.Inject(hubtest.Content, 3, hubtest.DropAfter(30_000))
	w.read(w.open(weightsPath), weights, 90_000, 100)
	w.wantFile(w.blob(weights), weights)
}

func TestPageOfUnknownLengthIsNotTakenForTheFile(t *testing.T) {
	w := newWorld(t)
	page := hubtest.Respond(http.StatusOK, strings.Repeat("<p>Blocked</p>", 1000))
	w.server.Inject(hubtest.Content, hubtest.Always, page)
	file := w.open(weightsPath)
	wantFault(t, w.readError(file, 0, 8), "ends too early", "any proxy")
	w.wantMissing(file, whole(file), len(weights))
	if blobs, _ := filepath.Glob(w.blob(weights) + "*"); len(blobs) > 0 {
		t.Errorf("the page was left in %q", blobs)
	}
}
